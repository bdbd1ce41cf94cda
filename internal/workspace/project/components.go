package project

import (
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/catalog/declare"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// declare adds the components of the named files to a copy of the caller's set.
func (r reader) declare(names []*tree.Node) {
	if len(names) == 0 || r.skipsDeclarations {
		return
	}
	given := r.Set
	r.Set = given.Clone()
	for _, n := range names {
		name, data, ok := r.file(n)
		if !ok {
			continue
		}
		source := r.place.files.Source(name)
		r.declarations = append(r.declarations, source.ID())
		if root := r.parse(source, data); root != nil {
			dropDeclared(root, given)
			r.Problems = append(r.Problems, declare.Into(r.Set, root)...)
		}
	}
}

// dropDeclared removes the components that the caller has declared too, with a flag or from Python, since the caller wins.
func dropDeclared(root *tree.Node, given *catalog.Set) {
	for _, table := range slices.Clone(root.Items) {
		for _, n := range slices.Clone(table.Items) {
			entry := given.Entry(table.Key, n.Key)
			if declare.IsFunction(n) {
				entry = given.Function(n.Key)
			}
			if entry == nil || !isDeclared(entry) {
				continue
			}
			table.Remove(n)
			if len(table.Items) == 0 {
				root.Remove(table) // An empty table would declare a registry, even where it had functions.
			}
		}
	}
}

func isDeclared(entry *catalog.Entry) bool { return entry.New == nil }
