package compose

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// merge lays own over the roots of the files that it extends.
func (l *Loader) merge(bases []*tree.Node, own, at *tree.Node) *tree.Node {
	if l.tooLarge {
		return own
	}
	merged := l.merger.merge(append(bases, own))
	extent := l.merger.extent(merged)
	// Many tables that each extend a wide file would be copied long before their parent was measured.
	extent.Values = max(extent.Values, l.merger.copied/2)
	if err := extent.Check(); err != nil {
		l.Problems.Add(diag.AtKey(at, diag.Limit, `with "@extends", %v`, err))
		l.tooLarge = true
	}
	return merged
}

// Overlays returns the tables that were merged, each as its layers from the first base on.
func (l *Loader) Overlays() [][]*tree.Node { return l.merger.overlays }

// merger merges trees without changing them. Its results share nodes with them, and their Parent is not to be trusted.
type merger struct {
	overlays [][]*tree.Node
	extents  map[*tree.Node]tree.Extent
	results  map[string]*tree.Node // by the layers' addresses
	copied   int
}

func (m *merger) merge(layers []*tree.Node) *tree.Node {
	layers = slices.Compact(layers[lastReplacement(layers):])
	top := layers[len(layers)-1]
	if len(layers) == 1 {
		return top
	}
	var id []byte
	for _, layer := range layers {
		id = fmt.Appendf(id, "%p", layer)
	}
	if merged := m.results[string(id)]; merged != nil {
		return merged
	}
	// The first layer is often far the widest, so only the others are indexed.
	later := map[string][]*tree.Node{}
	for _, layer := range layers[1:] {
		for _, item := range layer.Items {
			later[item.Key] = append(later[item.Key], item)
		}
	}
	merged := &tree.Node{Kind: tree.Table, Key: top.Key, Form: top.Form, Origin: top.Origin}
	merged.Items = make([]*tree.Node, 0, len(layers[0].Items)+len(later))
	for _, item := range layers[0].Items {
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
	if m.results == nil {
		m.results = map[string]*tree.Node{}
	}
	m.results[string(id)], m.overlays, m.copied = merged, append(m.overlays, layers), m.copied+len(merged.Items)
	return merged
}

// lastReplacement returns the last layer that owes nothing to those before it.
func lastReplacement(layers []*tree.Node) (start int) {
	var current *tree.Node // the "@" key in force
	for i, layer := range layers {
		marker := layer.Marker()
		if layer.Kind != tree.Table || i > 0 && layers[i-1].Kind != tree.Table || renames(current, marker) {
			start, current = i, nil
		}
		if marker != nil {
			current = marker
		}
	}
	return start
}

// renames reports whether a block with the "@" key before becomes another component with after.
func renames(before, after *tree.Node) bool {
	return before != nil && after != nil && (before.Key != after.Key || before.Value != after.Value)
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
	if m.extents == nil {
		m.extents = map[*tree.Node]tree.Extent{}
	}
	m.extents[n] = extent
	return extent
}

// WithinLimits checks a composed tree, which can be past a limit though each of its sources is not.
func (l *Loader) WithinLimits(root *tree.Node) bool {
	if l.tooLarge || l.sources == 1 {
		return !l.tooLarge
	}
	var total tree.Extent
	var check func(n *tree.Node, depth, pathSize int) bool
	check = func(n *tree.Node, depth, pathSize int) bool {
		total.Include(n.Key, tree.ExtentOf(n))
		total.Depth = depth + tree.ExtentOf(n).Depth
		err := total.Check()
		if pathSize > tree.MaxPathSize {
			err = tree.ErrLongPath
		}
		if err != nil {
			l.Problems.Add(diag.AtKey(n, diag.Limit, "once composed, %v", err))
			return false
		}
		return !slices.ContainsFunc(n.Items, func(item *tree.Node) bool {
			if n.Kind == tree.Array {
				return !check(item, depth+1, pathSize)
			}
			return !check(item, depth+1, pathSize+1+len(item.Key))
		})
	}
	total.Values = -1 // The root is no value.
	return check(root, 0, -1)
}
