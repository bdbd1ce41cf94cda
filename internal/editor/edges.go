package editor

import (
	"path/filepath"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// edge says that one file names another in an "@extends".
type edge struct {
	heir, base string // by ID
	// mount is the key path of the table that has the "@extends".
	mount []string
}

// edgesOf returns the edges that start in a file's tree.
func edgesOf(root *tree.Node) []edge { return appendEdges(nil, root) }

func appendEdges(edges []edge, n *tree.Node) []edge {
	for _, name := range baseNames(n.Get(tree.ExtendsKey)) {
		source := name.Origin.Source
		file := name.Text()
		if file == "" {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(source.Dir(), file)
		}
		edges = append(edges, edge{heir: source.ID(), base: ID(file), mount: n.Segments()})
	}
	for _, item := range n.Items {
		if item.IsContainer() {
			edges = appendEdges(edges, item)
		}
	}
	return edges
}

// baseNames returns the values that name files in an "@extends", which may be nil.
func baseNames(extends *tree.Node) []*tree.Node {
	if extends != nil && extends.Kind == tree.Table {
		extends = extends.Get("only")
	}
	switch {
	case extends == nil:
		return nil
	case extends.Kind == tree.Array:
		return extends.Items
	}
	return []*tree.Node{extends}
}
