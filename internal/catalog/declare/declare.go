package declare

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Into adds the components that a declaration file describes to set, all or none. Where set has
// a plugin's component of a declared name, that component stays, and the declaration must match it.
func Into(set *catalog.Set, root *tree.Node) diag.List {
	r := reader{set: set.Clone(), mayDescribePlugins: true}
	return r.read(set, root)
}

// File is [Into] for the bytes of a file.
func File(set *catalog.Set, source *tree.Source, data []byte) diag.List {
	root, problem := tomlread.File(source, data)
	if problem != nil {
		return diag.List{problem}
	}
	return Into(set, root)
}

// OwnInto is [Into] for a program that brings its own code for what it declares. A plugin's component of the same name is a clash.
func OwnInto(set *catalog.Set, root *tree.Node) diag.List {
	r := reader{set: set.Clone()}
	return r.read(set, root)
}

type reader struct {
	set                *catalog.Set // a copy of the caller's, with all that has been read
	mayDescribePlugins bool
	changes            []change
	enclosing          []*catalog.Type   // the tables whose parameters are being read, the outermost first
	defaults           []declaredDefault // those of a nested table come before that of the table
	problems           diag.List
}

// change adds one thing to a set.
type change func(*catalog.Set) error

func (r *reader) read(set *catalog.Set, root *tree.Node) diag.List {
	// Registries come first, since any parameter may name any of them.
	for _, table := range root.Items {
		r.registry(table)
	}
	for _, table := range root.Items {
		if table.Kind == tree.Table {
			r.entries(table)
		}
	}
	for _, d := range r.defaults {
		r.checkDefault(d)
	}
	for _, c := range r.changes {
		if len(r.problems) > 0 {
			break
		}
		if err := c(set); err != nil {
			r.fail(root, "%v", err)
		}
	}
	return r.problems
}

// apply makes the change that n asks for to the reader's own set, and keeps it for the caller's.
func (r *reader) apply(n *tree.Node, c change) {
	if err := c(r.set); err != nil {
		r.fail(n, "%v", err)
	}
	r.changes = append(r.changes, c)
}

// declaredDefault is a parameter that has a default, with the place where that default is written.
type declaredDefault struct {
	field *catalog.Field
	node  *tree.Node
}

// checkDefault reports a default that breaks its own type or rules. An optional parameter only loses such
// a default, since a Python function may mark "not set" with a value that no caller is meant to pass.
func (r *reader) checkDefault(d declaredDefault) {
	err := bind.CheckDefaults(r.set, &catalog.Type{Kind: catalog.Struct, Fields: []*catalog.Field{d.field}})
	switch {
	case err == nil:
	case d.field.Optional:
		d.field.Default = nil
	default:
		r.fail(d.node, "%v", err)
	}
}

func (r *reader) fail(n *tree.Node, format string, args ...any) *diag.Diagnostic {
	return r.problems.Add(diag.AtKey(n, diag.BadDeclaration, format, args...)).Under(n.Label())
}

// entries reads the components or the functions in the table of a registry.
func (r *reader) entries(table *tree.Node) {
	registry := r.set.Registry(table.Key)
	for _, n := range table.Items {
		switch {
		case IsFunction(n):
			r.function(n)
		case registry != nil && n.Key != registryKey:
			r.component(registry, n)
		}
	}
}

// adoptedName matches the name of a component that another library has chosen, which needs no version.
var adoptedName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

func (r *reader) component(registry *catalog.Registry, n *tree.Node) {
	adopted := isSet(n, "adopted")
	if adopted && r.set.Entry(registry.Name, n.Key) != nil {
		return // It gives way to the component that has its name.
	}
	needsNoVersion := adopted && adoptedName.MatchString(n.Key)
	if err := catalog.CheckEntryName(n.Key); err != nil && !needsNoVersion {
		r.fail(n, "%v", err).WithHint(fmt.Sprintf(`a name with a dot needs quotes: [%s."Name.v1"]`, registry.Name))
		return
	}
	if !r.hasShape(n, componentShape) || r.isLinked(n, r.set.Entry(registry.Name, n.Key)) {
		return
	}
	entry := r.entry(registry, n)
	r.given(n, entry.Params)
	if _, problem := tomlread.Document(&tree.Source{Text: entry.Example}); problem != nil {
		r.fail(n.Get("example"), "it is not TOML: %s", problem.Message)
	}
	r.apply(n, func(set *catalog.Set) error { return set.Add(entry) })
}

// entry reads what components and functions have in common.
func (r *reader) entry(registry *catalog.Registry, n *tree.Node) *catalog.Entry {
	entry := &catalog.Entry{
		Registry: registry, Name: n.Key, Params: r.params(n), Site: siteOf(n),
		Doc: text(n, "doc"), Example: text(n, "example"), ReplacedBy: text(n, "replaced_by"),
	}
	entry.Params.Open = isSet(n, "open")
	return entry
}

func siteOf(n *tree.Node) catalog.Site {
	return catalog.Site{Position: n.Origin.String(), Plugin: text(n, "plugin")}
}

// items returns the items of a table or an array that may be absent.
func items(n *tree.Node) []*tree.Node { return cmp.Or(n, &tree.Node{}).Items }

func text(table *tree.Node, key string) string { return cmp.Or(table.Get(key), &tree.Node{}).Text() }

func isSet(table *tree.Node, key string) bool {
	return cmp.Or(table.Get(key), &tree.Node{}).Value == true
}
