package compose

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// merge lays own over the roots of the files that it extends. A result that is too large is reported at the node at.
func (l *loader) merge(bases []*tree.Node, own, at *tree.Node) *tree.Node {
	// A table drops what it inherits from elsewhere, but not the files that its own "only" names.
	only := own.Only
	own.Only = false
	merged := l.mergeLayers(append(bases, own), own.Origin.Source, at)
	merged.Only = merged.Only || only
	return merged
}

// mergeLayers lays each layer over those before it, and checks the size of the result.
// By is the file or the flag that asks for it.
func (l *loader) mergeLayers(layers []*tree.Node, by *tree.Source, at *tree.Node) *tree.Node {
	if l.tooLarge {
		return layers[len(layers)-1]
	}
	merged := l.merger.merge(layers, by)
	l.Merges = append(l.Merges, l.merger.merges...)
	l.Problems = append(l.Problems, l.merger.problems...)
	l.merger.merges, l.merger.problems = nil, nil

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
	merges   [][]*tree.Node // the layers of each table that it has made
	problems diag.List
	extents  map[*tree.Node]tree.Extent
	// results has each merged table by the addresses of its layers, so that a base which many paths lead to is merged once.
	results map[string]*tree.Node
	copied  int // the items of all the tables that it has made
}

func newMerger() *merger {
	return &merger{extents: map[*tree.Node]tree.Extent{}, results: map[string]*tree.Node{}}
}

func (m *merger) merge(layers []*tree.Node, by *tree.Source) *tree.Node {
	replacesBool := slices.ContainsFunc(layers, func(layer *tree.Node) bool { return layer.Kind == tree.Bool })
	layers = slices.Compact(layers[lastReplacement(layers):])
	if len(layers) == 1 && replacesBool {
		return keepingBool(layers[0])
	}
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
	var merged *tree.Node
	if first := layers[0]; first.Kind == tree.String {
		// What the reference leads to is known only once the whole config is composed.
		patch := *m.merge(layers[1:], by)
		patch.History = &tree.History{Over: first}
		merged = &patch
	} else {
		layers = m.withoutRepeats(layers, by)
		merged = m.mergeItems(layers, by)
		history := historyOf(first)
		merged.History = &tree.History{Layers: layers, MergedBy: by, Over: history.Over, Edits: history.Edits}
	}
	m.results[string(id)] = merged
	m.copied += len(merged.Items)
	return merged
}

// mergeItems lays tables over a table, key by key, or over an array, index by index.
// Each key keeps the position at which it first appears.
func (m *merger) mergeItems(layers []*tree.Node, by *tree.Source) *tree.Node {
	first := layers[0]
	last := layers[len(layers)-1]
	// The first layer is often far the widest, so only the others are indexed.
	later := map[string][]*tree.Node{}
	for _, layer := range layers[1:] {
		for _, item := range layer.Items {
			later[item.Key] = append(later[item.Key], item)
		}
	}
	merged := &tree.Node{Kind: first.Kind, Key: last.Key, Form: last.Form, Only: first.Only, Origin: last.Origin}
	merged.Items = make([]*tree.Node, 0, len(first.Items)+len(later))
	for i, item := range first.Items {
		key := item.Key
		if first.Kind == tree.Array {
			key = strconv.Itoa(i)
		}
		if over := later[key]; over != nil {
			delete(later, key)
			item = withKey(m.merge(append([]*tree.Node{item}, over...), by), item.Key)
		}
		merged.Add(item)
	}
	for _, layer := range layers[1:] {
		for _, item := range layer.Items {
			switch all := later[item.Key]; {
			case all == nil:
			case first.Kind == tree.Table:
				merged.Add(m.merge(all, by))
			case !item.IsLost():
				m.refuseIndex(first, layer, item)
			}
			delete(later, item.Key)
		}
	}
	if first.Kind == tree.Table {
		m.merges = append(m.merges, layers)
	}
	return merged
}

// withKey returns n, or a node like it that has another key.
func withKey(n *tree.Node, key string) *tree.Node {
	if n.Key == key {
		return n
	}
	renamed := *n
	renamed.Key = key
	return &renamed
}

// refuseIndex reports a key of a table that is laid over an array, and that names none of its items.
func (m *merger) refuseIndex(array, table, item *tree.Node) {
	m.problems.Add(diag.In(item.Origin.Source, item.Origin.Key, diag.BadExtends, "%s is an inherited array of %s, so it has no %s",
		tree.FormatKey(table.Key), wording.Count(len(array.Items), "item"), tree.FormatKey(item.Key))).
		WithRelated(array, "the array is set here").
		WithHint(`indices count from 0; write the whole array to make it longer, or add "@extends" = { only = [] } to make it a table`)
}

// lastReplacement returns the position of the last layer that replaces those before it, and is not merged with them.
func lastReplacement(layers []*tree.Node) (start int) {
	var current *tree.Node // the "@" key in force
	for i, layer := range layers {
		marker := layer.Marker()
		standsAlone := layer.Kind != tree.Table || layer.Only || historyOf(layer).Over != nil
		if standsAlone || !takesKeys(layers[start], marker) || renames(current, marker) {
			start = i
			current = nil
		}
		if marker != nil {
			current = marker
		}
	}
	return start
}

// takesKeys reports whether a table, which may have an "@" key, is merged into a value and does not replace it.
func takesKeys(value, marker *tree.Node) bool {
	return value.Kind == tree.Table || value.Kind == tree.Array && marker == nil || expr.MayBeContainer(value)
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
