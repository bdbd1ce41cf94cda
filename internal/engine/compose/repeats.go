package compose

import (
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file applies a file only once to a table. If fast.toml and long.toml both extend base.toml, and a config
// extends those two, then base.toml must not come again with long.toml, where it would undo what fast.toml changed.

func historyOf(n *tree.Node) tree.History {
	if n.History == nil {
		return tree.History{}
	}
	return *n.History
}

// withoutRepeats returns layers in which none inherits a file that an earlier one has applied already.
// The first layer must be the only one that replaces what is before it.
func (m *merger) withoutRepeats(layers []*tree.Node, by *tree.Source) []*tree.Node {
	inherits := func(layer *tree.Node) bool { return len(historyOf(layer).Layers) > 0 }
	if !slices.ContainsFunc(layers[1:], inherits) {
		return layers
	}
	r := repeats{merger: m, by: by, applied: map[string]bool{}, noted: map[*tree.History]bool{}}
	kept := slices.Clone(layers)
	for i := 1; i < len(kept); i++ {
		r.note(kept[i-1])
		kept[i] = r.strip(kept[i], map[*tree.Node]*tree.Node{})
	}
	return kept
}

type repeats struct {
	*merger
	// by is the file or the flag that is being composed. A file that it names itself always applies.
	by      *tree.Source
	applied map[string]bool // by ID
	noted   map[*tree.History]bool
}

// note records the files that a layer applies to its table.
func (r repeats) note(layer *tree.Node) {
	if layer.History == nil || r.noted[layer.History] {
		return
	}
	r.noted[layer.History] = true
	if layer.History.File != nil {
		r.applied[layer.History.File.ID()] = true
	}
	for _, inner := range layer.History.Layers {
		r.note(inner)
	}
}

// strip returns a layer as it would be without the files that have been applied. Done has the results so far.
func (r repeats) strip(layer *tree.Node, done map[*tree.Node]*tree.Node) *tree.Node {
	history := historyOf(layer)
	if done[layer] != nil {
		return done[layer]
	}
	var kept []*tree.Node
	for _, inner := range history.Layers {
		if file := historyOf(inner).File; file == nil || history.MergedBy == r.by || !r.applied[file.ID()] {
			kept = append(kept, r.strip(inner, done))
		}
	}
	done[layer] = layer
	if !slices.Equal(kept, history.Layers) {
		stripped := *r.merge(kept, history.MergedBy)
		history.Layers = kept
		stripped.History = &history
		done[layer] = &stripped
	}
	return done[layer]
}
