package lint

import (
	"fmt"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// NearMisses warns of keys that a file adds where it seems to mean an inherited one.
// Each overlay is the layers of a table that was merged.
func NearMisses(root *tree.Node, overlays [][]*tree.Node, set *catalog.Set) (problems diag.List) {
	slips := findSlips(overlays)
	var walk func(n *tree.Node, typed bool)
	walk = func(n *tree.Node, typed bool) {
		typed = typed || n.Marker() != nil
		if n.Marker() != nil && set.EntryOf(n) == nil {
			typed = false
		}
		for _, item := range n.Items {
			// Among a known block's parameters a slip is an error already.
			if meant, ok := slips[item.Origin]; ok && !typed && !item.Referenced && isLike(item, n.Get(meant)) {
				problem := problems.Add(diag.AtKey(item, diag.NearMiss, "%s is a new key that nothing refers to, and the inherited %s keeps its value",
					item.Path(), tree.FormatKey(meant)))
				problem.Warning, problem.Hint = true, fmt.Sprintf("did you mean %s?", tree.FormatKey(meant))
			}
			if item.Def() == item {
				walk(item, typed)
			}
		}
	}
	if len(slips) > 0 {
		walk(root, false)
	}
	return problems
}

// isLike reports whether a key could stand in for another: mode = "fast" is no slip for the table model.
func isLike(added, inherited *tree.Node) bool {
	return inherited != nil && added.Kind == tree.Table == (inherited.Kind == tree.Table)
}

// findSlips returns, by its origin, the inherited key that each added one is a keystroke from.
func findSlips(overlays [][]*tree.Node) map[tree.Origin]string {
	slips := map[tree.Origin]string{}
	var budget suggest.Budget
	for _, layers := range overlays {
		var keys []string
		known := map[string]bool{}
		for _, layer := range layers {
			inherited := keys
			for _, item := range layer.Items {
				if known[item.Key] {
					continue
				}
				known[item.Key], keys = true, append(keys, item.Key)
				if !budget.Allows(len(inherited)) {
					continue
				}
				for _, key := range inherited {
					// A file that sets both knows them apart.
					if layer.Get(key) == nil && suggest.IsSlip(item.Key, key) {
						slips[item.Origin] = key
						break
					}
				}
			}
		}
	}
	return slips
}
