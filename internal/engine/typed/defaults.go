package typed

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// defaultOf returns what counts as a field's value in a table that lacks it: its default, an empty
// table for a nested struct, or nil. The node is new. It has the table as its parent, but is not among its items.
func defaultOf(field *catalog.Field, table *tree.Node) *tree.Node {
	var n *tree.Node
	switch {
	case field.Rival(table) != nil:
		return nil
	case field.Default != nil:
		n = field.Default.Clone()
	case field.Type.Kind == catalog.Struct && !field.Optional:
		n = &tree.Node{Kind: tree.Table}
	default:
		return nil
	}
	n.Key = field.Key
	n.Parent = table
	if marker := table.Marker(); marker != nil {
		markAsDefault(n, marker.Origin)
	} else {
		markAsDefault(n, table.Origin)
	}
	return n
}

func markAsDefault(n *tree.Node, origin tree.Origin) {
	n.Origin = origin
	n.IsDefault = true
	for _, item := range n.Items {
		markAsDefault(item, origin)
	}
}

// IsPlaced reports whether a key path leads to n among the nodes. None leads to a default, unless a [Preview] has placed it.
func IsPlaced(n *tree.Node) bool {
	for n.IsDefault {
		if n.Parent.Kind == tree.Table && n.Parent.Get(n.Key) != n {
			return false
		}
		n = n.Parent
	}
	return true
}
