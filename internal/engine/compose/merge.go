package compose

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// merge lays own over the roots of the files that it extends. A result that is too large is reported at the node at.
func (l *loader) merge(bases []*tree.Node, own, at *tree.Node) *tree.Node {
	// A table drops what it inherits from elsewhere, but not the files that its own "only" names.
	only := own.Only
	own.Only = false
	merged := l.mergeLayers(append(bases, own), at)
	merged.Only = merged.Only || only
	return merged
}

// mergeLayers lays each layer over those before it, and checks the size of the result.
func (l *loader) mergeLayers(layers []*tree.Node, at *tree.Node) *tree.Node {
	if l.tooLarge {
		return layers[len(layers)-1]
	}
	merged := l.merger.merge(layers)
	l.Merges = append(l.Merges, l.merger.merges...)
	l.merger.merges = nil

	extent := l.merger.extent(merged)
	// Many tables that each extend a wide file would be copied long before their parent was measured.
	extent.Values = max(extent.Values, l.merger.copied/2)
	if err := extent.Check(); err != nil {
		l.Problems.Add(diag.AtKey(at, diag.Limit, `with "@extends", %v`, err))
		l.tooLarge = true
	}
	return merged
}

// merger merges trees without changing them. Its results share nodes with them, and their Parent is not to be trusted.
type merger struct {
	merges  [][]*tree.Node // the layers of each table that it has made
	extents map[*tree.Node]tree.Extent
	// results has each merged table by the addresses of its layers, so that a base which many paths lead to is merged once.
	results map[string]*tree.Node
	copied  int // the items of all the tables that it has made
}

func newMerger() *merger {
	return &merger{extents: map[*tree.Node]tree.Extent{}, results: map[string]*tree.Node{}}
}

func (m *merger) merge(layers []*tree.Node) *tree.Node {
	layers = slices.Compact(layers[lastReplacement(layers):])
	if len(layers) == 1 {
		return layers[0]
	}
	var id []byte
	for _, layer := range layers {
		id = fmt.Appendf(id, "%p", layer)
	}
	if merged := m.results[string(id)]; merged != nil {
		return merged
	}
	merged := m.mergeTables(layers)
	m.results[string(id)] = merged
	m.merges = append(m.merges, layers)
	m.copied += len(merged.Items)
	return merged
}

// mergeTables merges tables key by key. Each key keeps the position at which it first appears.
func (m *merger) mergeTables(layers []*tree.Node) *tree.Node {
	first := layers[0]
	last := layers[len(layers)-1]
	// The first layer is often far the widest, so only the others are indexed.
	later := map[string][]*tree.Node{}
	for _, layer := range layers[1:] {
		for _, item := range layer.Items {
			later[item.Key] = append(later[item.Key], item)
		}
	}
	merged := &tree.Node{Kind: tree.Table, Key: last.Key, Form: last.Form, Only: first.Only, Origin: last.Origin}
	merged.Items = make([]*tree.Node, 0, len(first.Items)+len(later))
	for _, item := range first.Items {
		if over := later[item.Key]; over != nil {
			delete(later, item.Key)
			item = m.merge(append([]*tree.Node{item}, over...))
		}
		merged.Add(item)
	}
	for _, layer := range layers[1:] {
		for _, item := range layer.Items {
			if all := later[item.Key]; all != nil {
				delete(later, item.Key)
				merged.Add(m.merge(all))
			}
		}
	}
	return merged
}

// lastReplacement returns the position of the last layer that replaces those before it, and is not merged with them.
func lastReplacement(layers []*tree.Node) (start int) {
	var current *tree.Node // the "@" key in force
	for i, layer := range layers {
		marker := layer.Marker()
		followsNoTable := i > 0 && layers[i-1].Kind != tree.Table
		if layer.Kind != tree.Table || layer.Only || followsNoTable || renames(current, marker) {
			start = i
			current = nil
		}
		if marker != nil {
			current = marker
		}
	}
	return start
}

// renames reports whether a block with the "@" key before becomes another component with after.
func renames(before, after *tree.Node) bool {
	if before == nil || after == nil || before.Kind == tree.Invalid {
		return false
	}
	return before.Key != after.Key || before.Value != after.Value
}

func (m *merger) extent(n *tree.Node) tree.Extent {
	extent := tree.ExtentOf(n)
	if len(n.Items) == 0 {
		return extent
	}
	if known, ok := m.extents[n]; ok {
		return known
	}
	for _, item := range n.Items {
		extent.Include(item.Key, m.extent(item))
	}
	m.extents[n] = extent
	return extent
}
