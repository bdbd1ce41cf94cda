package catalog

import (
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Type describes what a Go type accepts from a config.
type Type struct {
	Kind   Kind
	Go     reflect.Type
	Elem   *Type    // of a List, Map or Pointer
	Fields []*Field // of a Struct
	Open   bool     // the Struct lets unknown keys pass
	// Declared names the registry of a Component that has no Go type to tell it by.
	Declared string

	// Only declared types have the fields below.

	// Takes names the registries whose blocks a Component takes, beside Declared. If it is not nil, Declared may be "".
	Takes []string

	Members []*Field     // of a tuple, which is a List, or of a union, which is an Any
	Choices []*tree.Node // the only values that a scalar may have
	Others  *Field       // describes the keys of a Struct that are no fields, if it admits any
	Given   []string     // keys of a Struct that the program passes, and a config may not set
}

// FilePath is the content of a registry.Path.
type FilePath struct {
	name, label string
	fsys        fs.FS
}

// NewFilePath returns the path of name in fsys, or in the operating system's files if fsys is nil.
func NewFilePath(fsys fs.FS, name, label string) FilePath { return FilePath{name, label, fsys} }

// Parts is the reverse of [NewFilePath].
func (p FilePath) Parts() (fsys fs.FS, name, label string) { return p.fsys, p.name, p.label }

// Target returns t without its pointers.
func (t *Type) Target() *Type {
	for t.Kind == Pointer {
		t = t.Elem
	}
	return t
}

// Leaf returns t without its pointers, lists and maps.
// A type that holds only itself, such as a list of such lists, has no leaf and is returned as it is.
func (t *Type) Leaf() *Type {
	seen := make([]*Type, 0, 4)
	for t.Elem != nil && !slices.Contains(seen, t) {
		seen = append(seen, t)
		t = t.Elem
	}
	return t
}

// Field returns a struct's field for a key, or nil.
func (t *Type) Field(key string) *Field {
	if i := slices.IndexFunc(t.Fields, func(f *Field) bool { return f.Key == key }); i >= 0 {
		return t.Fields[i]
	}
	return nil
}

// FieldOn reads a parameter's key, or a key path into one. It returns the field, or nil, and the segments of the path.
func (t *Type) FieldOn(keyOrPath string) (*Field, []string) {
	if field := t.Field(keyOrPath); field != nil {
		return field, []string{keyOrPath}
	}
	path, _ := tree.ParsePath(keyOrPath)
	if len(path) == 0 {
		return nil, nil
	}
	return t.Field(path[0]), path
}

// Keys returns the keys of a struct's fields.
func (t *Type) Keys() []string {
	keys := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		keys[i] = f.Key
	}
	return keys
}

// Child returns the type of what key names inside a value of type t. It is nil where that is unknown, as t may be.
func (t *Type) Child(key string) *Type {
	if t == nil {
		return nil
	}
	if _, isIndex := tree.ParseIndex(key); !isIndex {
		t = t.AsTable()
	}
	if f := t.Target().Field(key); f != nil {
		return f.Type.settled()
	}
	if others := t.Target().Others; others != nil && !strings.HasPrefix(key, "@") {
		return others.Type
	}
	return t.Target().Elem.settled()
}

// Registry returns the name of the registry whose components t takes. Of several registries
// that have its Go type, it is the first that has a shorthand. It is "" if none stands out.
func (t *Type) Registry() string {
	if t.namesRegistries() {
		return t.Declared
	}
	registries := registriesOf(t.Go)
	for _, r := range registries {
		if len(registries) == 1 || r.ShorthandName != "" {
			return r.Name
		}
	}
	return ""
}

// namesRegistries reports whether t is a declared Component, which knows its registries by name and not by Go type.
func (t *Type) namesRegistries() bool { return t.Declared != "" || t.Takes != nil }

func (t *Type) takesAnyBlock() bool { return slices.Contains(t.Takes, Anywhere) }

// Accepts reports whether a block of r can stand where t is wanted.
func (t *Type) Accepts(r *Registry) bool {
	switch {
	case t.Declared == r.Name, slices.Contains(t.Takes, r.Name), t.takesAnyBlock(), slices.Contains(r.Serves, Anywhere):
		return true
	case t.Declared != "":
		return slices.Contains(r.Serves, t.Declared)
	case r.Type == nil:
		return t.acceptsDeclared(r)
	case t.namesRegistries():
		return false
	}
	return r.BuildsAnything() || r.Type.AssignableTo(t.Go)
}

// acceptsDeclared is [Type.Accepts] for a registry that has no Go type. It refuses only what is sure to be wrong.
func (t *Type) acceptsDeclared(r *Registry) bool {
	isOfPlugin := r.Site.Plugin != ""
	switch {
	case t.Kind != Component:
		return t.Kind == Any || !isOfPlugin
	case t.namesRegistries():
		return !isOfPlugin
	}
	return t.Registry() == "" || slices.Contains(r.Serves, t.Registry())
}

// BuildsAnything reports whether the Go type of r's components is any.
func (r *Registry) BuildsAnything() bool {
	return r.Type != nil && r.Type.Kind() == reflect.Interface && r.Type.NumMethod() == 0
}

// String returns the type's name, as `describe` shows it and declarations spell it.
func (t *Type) String() string {
	t = t.Target()
	switch {
	case t.Choices != nil:
		return strings.Join(t.choiceTexts(), " or ")
	case t.IsUnion():
		return strings.Join(t.memberTexts((*Type).String), " or ")
	case t.IsTuple():
		return "[" + strings.Join(t.memberTexts((*Type).String), ", ") + "]"
	case t.Kind == List && t.Leaf().Elem == nil:
		return "[]" + t.Elem.String()
	case t.Kind == Component && t.Registry() != "":
		return "@" + t.Registry()
	}
	return kindWords[t.Kind].name
}

// Wanted says in words what t accepts.
func (t *Type) Wanted() string {
	t = t.Target()
	switch {
	case t.Choices != nil, t.IsUnion():
		return wording.List(t.alternativeTexts(), "or")
	case t.Kind == Component && t.Registry() != "":
		return "a block of @" + t.Registry()
	}
	return kindWords[t.Kind].wanted
}
