// Package declare reads descriptions of components that live in another language.
package declare

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Into adds the components that a declaration file describes to set, all or none.
func Into(set *catalog.Set, root *tree.Node) diag.List {
	r := reader{set: set.Clone()}
	// Registries come first, since any parameter may name any of them.
	for _, table := range root.Items {
		r.registry(table)
	}
	for _, table := range root.Items {
		if registry := r.set.Registry(table.Key); registry != nil && table.Kind == tree.Table {
			for _, n := range table.Items {
				r.component(registry, n)
			}
		}
	}
	for field, n := range r.defaults {
		if err := bind.CheckDefaults(r.set, &catalog.Type{Kind: catalog.Struct, Fields: []*catalog.Field{field}}); err != nil {
			r.fail(n, "%v", err)
		}
	}
	if len(r.problems) == 0 {
		if err := r.commit(set); err != nil {
			r.fail(root, "%v", err)
		}
	}
	return r.problems
}

type reader struct {
	set        *catalog.Set
	registries []*catalog.Registry
	entries    []*catalog.Entry
	defaults   map[*catalog.Field]*tree.Node
	problems   diag.List
}

func (r *reader) commit(set *catalog.Set) error {
	for _, registry := range r.registries {
		if err := set.AddRegistry(registry); err != nil {
			return err
		}
	}
	for _, entry := range r.entries {
		if err := set.Add(entry); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) fail(n *tree.Node, format string, args ...any) *diag.Problem {
	return r.problems.Add(diag.AtKey(n, diag.BadDeclaration, format, args...)).Under(n.Label())
}

var kindNames = map[tree.Kind]string{tree.Table: "a table", tree.String: "a string", tree.Bool: "true or false"}

func (r *reader) is(n *tree.Node, kind tree.Kind) bool {
	if n.Kind != kind {
		r.fail(n, "it must be %s, but is %s", kindNames[kind], n.Describe())
	}
	return n.Kind == kind
}

// anyKind is the kind of a key that may hold anything.
const anyKind = tree.Invalid

// shape is the keys that a table may have, each with the kind of its value.
type shape []struct {
	key  string
	kind tree.Kind
}

var (
	componentShape = shape{{"doc", tree.String}, {"params", tree.Table}}
	paramShape     = shape{
		{"type", tree.String}, {"default", anyKind}, {"optional", tree.Bool}, {"validate", tree.String}, {"doc", tree.String},
	}
)

// hasShape checks a table's keys, and the kinds of their values.
func (r *reader) hasShape(n *tree.Node, allowed shape) bool {
	before := len(r.problems)
	if !r.is(n, tree.Table) {
		return false
	}
	var keys []string
	wanted := map[string]tree.Kind{}
	for _, entry := range allowed {
		keys = append(keys, entry.key)
		wanted[entry.key] = entry.kind
	}
	for _, item := range n.Items {
		if kind, known := wanted[item.Key]; !known {
			r.fail(item, "this key is unknown").WithHint(suggest.KeyHint(item.Key, keys))
		} else if kind != anyKind {
			r.is(item, kind)
		}
	}
	return len(r.problems) == before
}

func (r *reader) registry(n *tree.Node) {
	if !r.is(n, tree.Table) || r.set.Registry(n.Key) != nil {
		return
	}
	registry := &catalog.Registry{Name: n.Key, Site: catalog.Site{Position: n.Origin.String()}}
	if err := catalog.CheckRegistryName(n.Key); err != nil {
		r.fail(n, "%v", err)
	} else if r.set.AddRegistry(registry) == nil {
		r.registries = append(r.registries, registry)
	}
}

func (r *reader) component(registry *catalog.Registry, n *tree.Node) {
	if err := catalog.CheckEntryName(n.Key); err != nil {
		r.fail(n, "%v", err).WithHint(fmt.Sprintf(`a name with a dot needs quotes: [%s."Name.v1"]`, registry.Name))
		return
	}
	if !r.hasShape(n, componentShape) {
		return
	}
	entry := &catalog.Entry{Registry: registry, Name: n.Key, Doc: text(n, "doc"), Site: catalog.Site{Position: n.Origin.String()}}
	entry.Params = r.params(cmp.Or(n.Get("params"), &tree.Node{}))
	if err := r.set.Add(entry); err != nil {
		r.fail(n, "%v", err)
	}
	r.entries = append(r.entries, entry)
}

func text(table *tree.Node, key string) string { return cmp.Or(table.Get(key), &tree.Node{}).Text() }

// params makes up a struct for the parameters, so that they are checked exactly as a Go component's are.
func (r *reader) params(table *tree.Node) *catalog.Type {
	t := &catalog.Type{Kind: catalog.Struct}
	var goFields []reflect.StructField
	for _, n := range table.Items {
		if f := r.param(n); f != nil {
			f.Index = []int{len(goFields)}
			t.Fields = append(t.Fields, f)
			goFields = append(goFields, reflect.StructField{Name: fmt.Sprint("F", len(goFields)), Type: f.Type.Go})
		}
	}
	t.Go = reflect.StructOf(goFields)
	for _, f := range t.Fields {
		if err := f.ParseRules(t); err != nil {
			r.fail(table.Get(f.Key).Get("validate"), "%v", err)
		}
	}
	return t
}

func (r *reader) param(n *tree.Node) *catalog.Field {
	switch {
	case !r.hasShape(n, paramShape):
		return nil
	case n.Get("type") == nil:
		r.fail(n, "its type is missing").WithHint(typesHint)
		return nil
	case strings.HasPrefix(n.Key, "@"):
		r.fail(n, `a parameter's name cannot start with "@"`)
		return nil
	}
	t := r.parseType(n.Get("type"), text(n, "type"), 0)
	if t == nil {
		return nil
	}
	f := &catalog.Field{Key: n.Key, Type: t, Doc: text(n, "doc"), Validate: text(n, "validate")}
	f.Optional = n.Get("optional") != nil && n.Get("optional").Value == true
	switch def := n.Get("default"); {
	case def == nil:
	case def.Text() == "${null}":
		f.Optional = true
	default:
		if r.defaults == nil {
			r.defaults = map[*catalog.Field]*tree.Node{}
		}
		f.Default = catalog.AsDefault(def, f.Type)
		r.defaults[f] = def
	}
	return f
}

const typesHint = "the types are bool, int, float, string, path, table, any, @REGISTRY and []TYPE"

var goTypes = map[string]reflect.Type{
	"bool": reflect.TypeFor[bool](), "int": reflect.TypeFor[int64](), "float": reflect.TypeFor[float64](),
	"string": reflect.TypeFor[string](), "path": reflect.TypeFor[catalog.FilePath](),
	"table": reflect.TypeFor[map[string]any](), "any": reflect.TypeFor[any](),
}

func (r *reader) parseType(at *tree.Node, name string, depth int) *catalog.Type {
	if inner, isList := strings.CutPrefix(name, "[]"); isList && depth < tree.MaxDepth {
		elem := r.parseType(at, inner, depth+1)
		if elem == nil {
			return nil
		}
		return &catalog.Type{Kind: catalog.List, Go: reflect.SliceOf(elem.Go), Elem: elem}
	}
	if registry, isBlock := strings.CutPrefix(name, "@"); isBlock {
		if r.set.Registry(registry) == nil {
			r.fail(at, "there is no registry %s", wording.Brief(name)).
				WithHint(cmp.Or(suggest.Hint(registry, r.set.RegistryNames()), "an empty table declares one: ["+tree.FormatKey(registry)+"]"))
			return nil
		}
		return &catalog.Type{Kind: catalog.Component, Go: goTypes["any"], Declared: registry}
	}
	if goTypes[name] == nil {
		r.fail(at, "%s is no type", wording.Brief(name)).WithHint(typesHint)
		return nil
	}
	t, _ := catalog.TypeOf(goTypes[name]) // A config can fill each of them.
	return t
}
