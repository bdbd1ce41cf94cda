package registry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
)

// Set holds registered components. Its zero value is empty, nil stands for [Default], and it is safe for concurrent use.
type Set catalog.Set

// Default returns the set that [Register] adds to and configs use, unless told otherwise.
func Default() *Set { return (*Set)(catalog.Default) }

func (s *Set) catalog() *catalog.Set { return (*catalog.Set)(cmp.Or(s, Default())) }

// Clone returns a set that starts with the entries of s, and goes its own way from there.
func (s *Set) Clone() *Set { return (*Set)(s.catalog().Clone()) }

// Entry describes a registered component.
type Entry struct {
	Registry string  `json:"registry"`
	Name     string  `json:"name"`
	Doc      string  `json:"doc"`
	Params   []Param `json:"params"`
	Pure     bool    `json:"pure"`
	// Example is lines of TOML that set the required parameters, or "".
	Example string `json:"example,omitempty"`
	// Returns is "int" or "float" for a function, and "" for a component.
	Returns string `json:"returns,omitempty"`
	// ReplacedBy is set if the component is deprecated.
	ReplacedBy string `json:"replaced_by,omitempty"`
	// Package is the import path of the package that registered it. A declared component has none.
	Package string `json:"package,omitempty"`
	// Position is the file and line of the registration or the declaration.
	Position string `json:"position"`
}

// Param describes a parameter.
type Param struct {
	Name string `json:"name"`
	// Type is bool, int, float, string, duration, datetime, path, table, any, @REGISTRY or []TYPE.
	Type     string `json:"type"`
	Doc      string `json:"doc"`
	Required bool   `json:"required"`
	// Default is a TOML value, or "" if there is none.
	Default string `json:"default,omitempty"`
	// Validate is the validate tag, and Constraint says the same in words.
	Validate   string `json:"validate,omitempty"`
	Constraint string `json:"constraint,omitempty"`
	// Fields are the keys of a table that fills a struct.
	Fields []Param `json:"fields,omitempty"`
}

// Registries returns the doc of each registry that has entries in s, by name.
func (s *Set) Registries() map[string]string {
	docs := map[string]string{}
	for _, name := range s.catalog().RegistryNames() {
		docs[name] = s.catalog().Registry(name).Doc
	}
	return docs
}

// Entries describes all that s holds, sorted by registry and name.
func (s *Set) Entries() []Entry {
	entries := []Entry{}
	for _, e := range s.catalog().Entries() {
		entries = append(entries, describe(e))
	}
	return entries
}

// Lookup describes one entry. The error suggests what may have been meant.
func (s *Set) Lookup(registry, name string) (Entry, error) {
	e, err := s.lookup(registry, name)
	if err != nil {
		return Entry{}, err
	}
	return describe(e), nil
}

func (s *Set) lookup(registry, name string) (*catalog.Entry, error) {
	if s.catalog().Registry(registry) == nil {
		return nil, fmt.Errorf("there is no registry %q: %s", registry, s.catalog().RegistryHint(registry))
	}
	e := s.catalog().Entry(registry, name)
	if e == nil {
		return nil, fmt.Errorf("%q is not in @%s: %s", name, registry, s.catalog().NameHint(registry, name))
	}
	return e, nil
}

// Identify reads a built object back: the entry that builds it, and its parameters by key.
// It fails unless the object is [Described], by a struct type that only one entry of s has.
func (s *Set) Identify(object any) (entry Entry, params map[string]any, ok bool) {
	value, t, ok := catalog.ParamsOf(object)
	matches := slices.DeleteFunc(s.catalog().Entries(), func(e *catalog.Entry) bool { return e.Params != t })
	if !ok || len(matches) != 1 {
		return Entry{}, nil, false
	}
	params = map[string]any{}
	for _, f := range t.Fields {
		params[f.Key] = value.FieldByIndex(f.Index).Interface()
	}
	return describe(matches[0]), params, true
}

func describe(e *catalog.Entry) Entry {
	return Entry{
		Registry: e.Registry.Name, Name: e.Name, Doc: e.Doc, Params: describeFields(e.Params, nil),
		Pure: e.Pure, Example: e.Example, ReplacedBy: e.ReplacedBy, Package: e.Site.Package, Position: e.Site.Position,
	}
}

// describeFields stops at a struct that contains itself.
func describeFields(t *catalog.Type, within []*catalog.Type) []Param {
	params := []Param{}
	if slices.Contains(within, t) {
		return params
	}
	for _, f := range t.Fields {
		p := Param{Name: f.Key, Type: f.Type.String(), Doc: f.Doc, Required: f.Required(), Validate: f.Validate, Constraint: f.Summary(t)}
		if f.Default != nil {
			p.Default = f.Default.Inline()
		}
		if leaf := f.Type.Leaf(); leaf.Kind == catalog.Struct {
			p.Fields = describeFields(leaf, append(within, t))
		}
		params = append(params, p)
	}
	return params
}
