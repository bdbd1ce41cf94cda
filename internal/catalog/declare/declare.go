// Package declare reads descriptions of components that live in another language.
package declare

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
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
	for _, d := range r.defaults {
		r.checkDefault(d)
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
	defaults   []declaredDefault // those of a nested table come before that of the table
	problems   diag.List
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
	if !r.hasShape(n, componentShape) {
		return
	}
	entry := &catalog.Entry{Registry: registry, Name: n.Key, Doc: text(n, "doc"), Site: catalog.Site{Position: n.Origin.String()}}
	entry.Params = r.params(n)
	r.given(n, entry.Params)
	if err := r.set.Add(entry); err != nil {
		r.fail(n, "%v", err)
	}
	r.entries = append(r.entries, entry)
}

func text(table *tree.Node, key string) string { return cmp.Or(table.Get(key), &tree.Node{}).Text() }

func isSet(table *tree.Node, key string) bool {
	return cmp.Or(table.Get(key), &tree.Node{}).Value == true
}
