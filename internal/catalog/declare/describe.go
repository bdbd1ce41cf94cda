package declare

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// writer turns what Go code has registered into the descriptions that the reader takes.
type writer struct {
	// registries are those that Go code has made, by name.
	registries map[string]*catalog.Registry
	// needed names the registries that are yet to be written. A description adds those of plugins that it refers to.
	needed []string
	// enclosing are the types whose descriptions are being written, the outermost first.
	enclosing []*catalog.Type
}

func newWriter(set *catalog.Set) *writer {
	w := &writer{registries: map[string]*catalog.Registry{}}
	for _, registry := range catalog.Announced() {
		w.registries[registry.Name] = registry
	}
	// Of several that have one name, the set knows which counts.
	for _, name := range set.RegistryNames() {
		if registry := set.Registry(name); registry.Type != nil {
			w.registries[name] = registry
		}
	}
	return w
}

func (w *writer) registry(registry *catalog.Registry) *tree.Node {
	n := newTable()
	putText(n, "doc", registry.Doc)
	putText(n, "plugin", registry.Site.Plugin)
	if registry.ShorthandName != "" {
		shorthand := newTable()
		putText(shorthand, "name", registry.ShorthandName)
		putText(shorthand, "key", registry.ShorthandKey)
		put(n, "shorthand", shorthand)
	}
	if standsAnywhere(registry) {
		putTexts(n, "serves", []string{catalog.Anywhere})
		return n
	}
	putTexts(n, "serves", w.registryNames(func(other *catalog.Registry) bool {
		return other != registry && !standsAnywhere(other) && registry.Type.AssignableTo(other.Type)
	}))
	return n
}

// standsAnywhere reports whether a registry's blocks may build plain values, such as numbers or arrays.
func standsAnywhere(registry *catalog.Registry) bool {
	t, err := catalog.TypeOf(registry.Type)
	return err != nil || t.Kind != catalog.Component
}

// registryNames returns the names of the registries that pass a test, sorted.
func (w *writer) registryNames(passes func(*catalog.Registry) bool) []string {
	names := slices.Sorted(maps.Keys(w.registries))
	return slices.DeleteFunc(names, func(name string) bool { return !passes(w.registries[name]) })
}

func (w *writer) entry(entry *catalog.Entry) *tree.Node {
	n := newTable()
	putText(n, "doc", entry.Doc)
	putText(n, "plugin", entry.Site.Plugin)
	putText(n, "replaced_by", entry.ReplacedBy)
	putText(n, "example", entry.Example)
	if entry.Registry == catalog.Functions {
		putText(n, "returns", (&catalog.Type{Kind: entry.Returns}).String())
	}
	putSwitch(n, "open", entry.Params.Open)
	put(n, "params", w.params(entry.Params))
	return n
}

func (w *writer) params(owner *catalog.Type) *tree.Node {
	defer w.enter(owner)()
	params := newTable()
	for _, field := range owner.Fields {
		n := w.value(field.Type.Target())
		if field.Default != nil {
			put(n, "default", field.Default.Clone())
		}
		putSwitch(n, "optional", field.Optional)
		putSwitch(n, "open", field.Open || field.Type.Leaf().Open)
		putText(n, "validate", strings.Join(declarableRules(field, owner), ","))
		putText(n, "doc", field.Doc)
		put(params, field.Key, n)
	}
	return params
}

func (w *writer) enter(t *catalog.Type) (leave func()) {
	w.enclosing = append(w.enclosing, t)
	return func() { w.enclosing = w.enclosing[:len(w.enclosing)-1] }
}

// value describes a type, without its rules.
func (w *writer) value(t *catalog.Type) *tree.Node {
	n := newTable()
	switch t.Kind {
	case catalog.Pointer:
		n = w.value(t.Target())
		putSwitch(n, "nullable", true)
	case catalog.Struct:
		w.table(n, t)
	case catalog.List, catalog.Map:
		w.container(n, t)
	case catalog.Component:
		w.block(n, t)
	default:
		putText(n, "type", scalarName(t))
	}
	return n
}

func (w *writer) table(n *tree.Node, t *catalog.Type) {
	putText(n, "type", "table")
	var levels int64
	for _, outer := range slices.Backward(w.enclosing) {
		if outer.Kind == catalog.Struct {
			levels++
		}
		if outer == t {
			put(n, "like", &tree.Node{Kind: tree.Int, Value: levels})
			return
		}
	}
	put(n, "params", w.params(t))
}

func (w *writer) container(n *tree.Node, t *catalog.Type) {
	if holdsOnlyItself(t) && slices.Contains(w.enclosing, t) {
		putText(n, "type", "any")
		return
	}
	defer w.enter(t)()
	values := w.value(t.Elem)
	name := text(values, "type")
	isOnlyAName := len(values.Items) == 1 && name != "block"
	switch {
	case t.Kind == catalog.List && isOnlyAName:
		putText(n, "type", "[]"+name)
	case t.Kind == catalog.List:
		putText(n, "type", "array")
		put(n, "values", values)
	case isOnlyAName && name == "any":
		putText(n, "type", "table")
	default:
		putText(n, "type", "table")
		put(n, "values", values)
	}
}

// holdsOnlyItself reports whether t is like a list of such lists, which no description could get to the end of.
func holdsOnlyItself(t *catalog.Type) bool { return t.Leaf().Elem != nil }

// block describes a parameter that takes blocks. It leaves out the registries whose own descriptions say that they serve.
func (w *writer) block(n *tree.Node, t *catalog.Type) {
	own := w.registries[t.Registry()]
	if own == nil {
		putText(n, "type", "block")
	} else {
		putText(n, "type", "@"+own.Name)
	}
	if own != nil && own.Site.Plugin != "" {
		w.needed = append(w.needed, own.Name)
	}
	putTexts(n, "takes", w.registryNames(func(other *catalog.Registry) bool {
		serves := other.Site.Plugin != "" && (own != nil || standsAnywhere(other))
		return other != own && !serves && t.Accepts(other)
	}))
}

// scalarName returns the name of a type that has no parts, as goTypes has it.
func scalarName(t *catalog.Type) string {
	switch {
	case t.IsVerbatim():
		return "verbatim"
	case t.Kind == catalog.Int && reflect.Zero(t.Go).CanUint():
		return fmt.Sprint("uint", t.Go.Bits())
	case (t.Kind == catalog.Int || t.Kind == catalog.Float) && t.Go.Bits() < 64:
		return fmt.Sprintf("%s%d", t, t.Go.Bits())
	}
	return t.String()
}

func newTable() *tree.Node { return &tree.Node{Kind: tree.Table} }

func put(table *tree.Node, key string, value *tree.Node) {
	value.Key = key
	table.Add(value)
}

// putText, putTexts and putSwitch leave out a value that says no more than its absence would.

func putText(table *tree.Node, key, value string) {
	if value != "" {
		put(table, key, &tree.Node{Kind: tree.String, Value: strings.ToValidUTF8(value, "\uFFFD")})
	}
}

func putTexts(table *tree.Node, key string, values []string) {
	array := &tree.Node{Kind: tree.Array}
	for _, value := range values {
		array.Add(&tree.Node{Kind: tree.String, Value: value})
	}
	if len(values) > 0 {
		put(table, key, array)
	}
}

func putSwitch(table *tree.Node, key string, isOn bool) {
	if isOn {
		put(table, key, &tree.Node{Kind: tree.Bool, Value: true})
	}
}
