package mend

import (
	"strings"

	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// outline is a file as it is written, before anything was merged into it.
type outline struct {
	*tomlread.Layout
	// nodes has nil for a place that two nodes share, as the tables of [a.a] do.
	nodes   map[keyPlace]*tree.Node
	newline string
}

// keyPlace tells the nodes of a file apart. The tables that one header opens have one span.
type keyPlace struct {
	span tree.Span
	key  string
}

func placeOf(n *tree.Node) keyPlace { return keyPlace{span: n.Origin.Key, key: n.Key} }

func readOutline(source *tree.Source) *outline {
	o := &outline{Layout: tomlread.LayoutOf(source.Text), nodes: map[keyPlace]*tree.Node{}, newline: Newline(source.Text)}
	if o.Root != nil {
		o.index(o.Root)
	}
	return o
}

func (o *outline) index(n *tree.Node) {
	if _, isTaken := o.nodes[placeOf(n)]; isTaken {
		o.nodes[placeOf(n)] = nil
	} else {
		o.nodes[placeOf(n)] = n
	}
	for _, item := range n.Items {
		o.index(item)
	}
}

// asWritten returns n as its own file has it, with the outline of that file. The node is nil if no file has n.
func asWritten(n *tree.Node) (*tree.Node, *outline) {
	if !isInFile(n) {
		return nil, nil
	}
	o := tree.Derive(n.Origin.Source, readOutline)
	return o.nodes[placeOf(n)], o
}

// isInFile reports whether n comes from a file, and not from an override, a program or a default.
func isInFile(n *tree.Node) bool {
	if source := n.Origin.Source; source == nil || source.IsOverride {
		return false
	}
	for ; n != nil; n = n.Parent {
		if n.IsDefault {
			return false
		}
	}
	return true
}

// Newline returns the line ending that a text uses.
func Newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
