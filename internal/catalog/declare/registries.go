package declare

import (
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// registryKey is where the table of a registry describes the registry itself. No component can have this name.
const registryKey = "@registry"

// registry makes the registry of a top-level table known.
func (r *reader) registry(table *tree.Node) {
	if !r.is(table, tree.Table) || holdsOnlyFunctions(table) {
		return
	}
	if err := catalog.CheckRegistryName(table.Key); err != nil {
		r.fail(table, "%v", err)
		return
	}
	registry := &catalog.Registry{Name: table.Key, Site: catalog.Site{Position: table.Origin.String()}}
	description := table.Get(registryKey)
	switch {
	case description != nil && r.hasShape(description, registryShape):
		r.describedRegistry(registry, description)
	case r.set.Registry(table.Key) == nil:
		r.addRegistry(table, registry)
	}
}

func (r *reader) addRegistry(n *tree.Node, registry *catalog.Registry) {
	r.apply(n, func(set *catalog.Set) error { return set.AddRegistry(registry) })
}

// describedRegistry reads a registry that has a description, as one that a plugin has made does.
func (r *reader) describedRegistry(registry *catalog.Registry, description *tree.Node) {
	if linked := pluginRegistry(r.set, registry.Name); linked != nil && r.mayDescribePlugins {
		r.addRegistry(description, linked) // A set lacks a registry that has no components.
		r.compare(description, newWriter(r.set).registry(linked))
		return
	}
	registry.Doc = text(description, "doc")
	registry.Site = siteOf(description)
	registry.Serves = r.texts(description.Get("serves"))
	if shorthand := description.Get("shorthand"); shorthand != nil && r.hasShape(shorthand, shorthandShape) {
		registry.ShorthandName = text(shorthand, "name")
		registry.ShorthandKey = text(shorthand, "key")
		if registry.ShorthandName == "" || registry.ShorthandKey == "" {
			r.fail(shorthand, "it needs the name of a component, and the key of the parameter that takes the number")
		}
	}
	if known := r.set.Registry(registry.Name); known == nil || known.Type != nil {
		r.addRegistry(description, registry) // A built-in registry gives way, and a plugin's clashes.
		return
	}
	r.apply(description, func(set *catalog.Set) error {
		set.Redeclare(registry)
		return nil
	})
}

// pluginRegistry returns the registry of that name that a linked plugin has made, or nil.
func pluginRegistry(set *catalog.Set, name string) *catalog.Registry {
	candidates := []*catalog.Registry{set.Registry(name)}
	if candidates[0] == nil {
		candidates = catalog.Announced()
	}
	for _, registry := range candidates {
		if registry.Name == name && registry.Type != nil && registry.Site.Plugin != "" {
			return registry
		}
	}
	return nil
}

func holdsOnlyFunctions(table *tree.Node) bool {
	isComponent := func(n *tree.Node) bool { return !IsFunction(n) }
	return len(table.Items) > 0 && !slices.ContainsFunc(table.Items, isComponent)
}
