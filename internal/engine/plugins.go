package engine

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
)

// This file finds what a config needs of a plugin of which this binary has only the declarations.

// awaitedIn returns the first component, among the blocks and those inside them, whose code is in such a plugin, or nil.
func awaitedIn(blocks []*bind.Block, seen map[*bind.Block]bool) *catalog.Entry {
	for _, block := range blocks {
		if seen[block] {
			continue
		}
		seen[block] = true
		if block.Entry.AwaitsPlugin() {
			return block.Entry
		}
		if awaited := awaitedIn(block.Children, seen); awaited != nil {
			return awaited
		}
	}
	return nil
}
