// Package catalog describes registries, components and parameters. The builder,
// the linter, the schema and the docs all read these descriptions.
package catalog

import (
	"cmp"
	"encoding"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"sync"
	"time"
)

// Kind says what a parameter accepts.
type Kind uint8

// The kinds of parameter.
const (
	Bool Kind = iota
	Int
	Float
	String
	Duration
	Time
	Text // an encoding.TextUnmarshaler
	Path
	List
	Map
	Struct
	Pointer
	Component
	Any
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

var (
	typesMu sync.Mutex
	types   = map[reflect.Type]*Type{}
)

// TypeOf describes a Go type. It fails if no config can fill the type, or a tag in it is wrong.
func TypeOf(goType reflect.Type) (*Type, error) {
	typesMu.Lock()
	defer typesMu.Unlock()
	if t, ok := types[goType]; ok {
		return t, nil
	}
	// Types may contain themselves, so they are published only once all are complete.
	pending := describer{}
	var t *Type
	if err := pending.describe(goType, &t); err != nil {
		return nil, err
	}
	for goType, t := range pending {
		types[goType] = t
	}
	return t, nil
}

type describer map[reflect.Type]*Type

// describe sets *dst before it descends, so that the rules of a type that contains itself find their way through it.
func (d describer) describe(goType reflect.Type, dst **Type) error {
	if *dst = cmp.Or(types[goType], d[goType]); *dst != nil {
		return nil
	}
	kind, ok := kindOf(goType)
	if !ok || pointsAtItself(goType) {
		return fmt.Errorf("a config cannot fill a %s", goType)
	}
	t := &Type{Kind: kind, Go: goType}
	d[goType], *dst = t, t
	switch kind {
	case List, Map, Pointer:
		return d.describe(goType.Elem(), &t.Elem)
	case Struct:
		return d.describeStruct(t)
	}
	return nil
}

func pointsAtItself(t reflect.Type) bool {
	var seen []reflect.Type
	for ; t.Kind() == reflect.Pointer && !slices.Contains(seen, t); t = t.Elem() {
		seen = append(seen, t)
	}
	return t.Kind() == reflect.Pointer
}

func kindOf(t reflect.Type) (kind Kind, ok bool) {
	zero := reflect.Zero(t)
	switch k := t.Kind(); {
	case k == reflect.Interface && t.NumMethod() == 0:
		return Any, true
	case k == reflect.Interface, k == reflect.Func, (k == reflect.Pointer || k == reflect.Struct) && registryOf(t) != nil:
		return Component, true
	case t == reflect.TypeFor[time.Duration]():
		return Duration, true
	case t == reflect.TypeFor[time.Time]():
		return Time, true
	case t.ConvertibleTo(reflect.TypeFor[FilePath]()):
		return Path, true
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return Text, true
	case zero.CanInt(), zero.CanUint():
		return Int, true
	case zero.CanFloat():
		return Float, true
	case k == reflect.Map:
		return Map, t.Key().Kind() == reflect.String
	}
	kind, ok = map[reflect.Kind]Kind{
		reflect.Bool: Bool, reflect.String: String, reflect.Slice: List, reflect.Array: List,
		reflect.Struct: Struct, reflect.Pointer: Pointer,
	}[t.Kind()]
	return kind, ok
}

// Target returns t without its pointers.
func (t *Type) Target() *Type {
	for t.Kind == Pointer {
		t = t.Elem
	}
	return t
}

// Leaf returns t without its pointers, lists and maps. Of those that hold only one another, it returns one.
func (t *Type) Leaf() *Type {
	for seen := make([]*Type, 0, 4); t.Elem != nil && !slices.Contains(seen, t); t = t.Elem {
		seen = append(seen, t)
	}
	return t
}

// Field returns a struct's field for a key, or nil.
func (t *Type) Field(key string) *Field {
	if i := t.FieldIndex(key); i >= 0 {
		return t.Fields[i]
	}
	return nil
}

// FieldIndex returns the position in Fields of a key, or -1.
func (t *Type) FieldIndex(key string) int {
	return slices.IndexFunc(t.Fields, func(f *Field) bool { return f.Key == key })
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
	if f := t.Target().Field(key); f != nil {
		return f.Type
	}
	return t.Target().Elem
}

// Registry returns the name of the registry whose components t takes, or "" if no one registry has its type.
func (t *Type) Registry() string {
	if r := registryOf(t.Go); r != nil && t.Declared == "" {
		return r.Name
	}
	return t.Declared
}

// Accepts reports whether a block of r can stand where t is wanted.
func (t *Type) Accepts(r *Registry) bool {
	switch {
	case t.Declared != "":
		return t.Declared == r.Name
	case r.Type == nil: // What a declared registry builds is unknown.
		return t.Kind != Component || t.Registry() == ""
	}
	return r.Type.AssignableTo(t.Go) || r.Type.Kind() == reflect.Interface && r.Type.NumMethod() == 0
}

// String returns the type's name, as `describe` shows it and declarations spell it.
func (t *Type) String() string {
	switch t = t.Target(); {
	case t.Kind == List && t.Leaf().Elem == nil:
		return "[]" + t.Elem.String()
	case t.Kind == Component && t.Registry() != "":
		return "@" + t.Registry()
	}
	return kindWords[t.Kind].name
}

// Wanted says in words what t accepts.
func (t *Type) Wanted() string {
	if t = t.Target(); t.Kind == Component && t.Registry() != "" {
		return "a block of @" + t.Registry()
	}
	return kindWords[t.Kind].wanted
}

var kindWords = map[Kind]struct{ name, wanted string }{
	Bool:      {"bool", "a boolean, true or false"},
	Int:       {"int", "an integer"},
	Float:     {"float", "a number"},
	String:    {"string", "a string"},
	Duration:  {"duration", `a duration such as "1h30m"`},
	Time:      {"datetime", "a date or a time"},
	Text:      {"string", "a string"},
	Path:      {"path", "a path, as a string"},
	List:      {"[]any", "an array"},
	Map:       {"table", "a table"},
	Struct:    {"table", "a table"},
	Component: {"block", "a block"},
	Any:       {"any", "any value"},
}
