package lint

import (
	"fmt"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

var nearMiss = Rule{
	Code: diag.NearMiss,
	Summary: "A new key or name is one keystroke from a known one. The key is one that an extending file adds, " +
		"and that nothing refers to. The name is one that `--allow-unknown` let pass.",
	Check: checkAddedKeys,
}

// checkAddedKeys warns of keys that a file adds where it seems to mean an inherited one.
func checkAddedKeys(pass *Pass) {
	f := slipFinder{pass: pass, slips: map[tree.Origin]string{}}
	for _, layers := range pass.Merges {
		f.compareLayers(layers)
	}
	if len(f.slips) > 0 {
		f.walk(pass.Root, false)
	}
}

type slipFinder struct {
	// slips has, by the origin of an added key, the inherited key that it is one keystroke from.
	slips  map[tree.Origin]string
	budget suggest.Budget
	pass   *Pass
}

func (f *slipFinder) compareLayers(layers []*tree.Node) {
	var keys []string
	known := map[string]bool{}
	for _, layer := range layers {
		inherited := keys
		for _, item := range layer.Items {
			if known[item.Key] {
				continue
			}
			known[item.Key] = true
			keys = append(keys, item.Key)
			if f.budget.Allows(len(inherited)) {
				f.compareKey(item, layer, inherited)
			}
		}
	}
}

func (f *slipFinder) compareKey(added, layer *tree.Node, inherited []string) {
	for _, key := range inherited {
		// A file that sets both knows them apart.
		if layer.Get(key) == nil && suggest.IsSlip(added.Key, key) {
			f.slips[added.Origin] = key
			return
		}
	}
}

// walk warns of the slips that are still in the config. Among the parameters of a known block, a slip is an error already.
func (f *slipFinder) walk(v *typed.Value, inKnownBlock bool) {
	if v.IsBlock() {
		inKnownBlock = v.Block.Entry != nil
	}
	table := v.Contents()
	for i := range table.Items {
		item := &table.Items[i]
		if !inKnownBlock {
			f.judge(item.Node, table.Node)
		}
		if !item.Node.IsAlias() && !item.Node.IsDefault {
			f.walk(item, inKnownBlock)
		}
	}
}

func (f *slipFinder) judge(added, table *tree.Node) {
	key, isSlip := f.slips[added.Origin]
	if !isSlip || added.Referenced {
		return
	}
	// One key must be able to stand in for the other: mode = "fast" is no slip for the table model.
	inherited := table.Get(key)
	if inherited == nil || (added.Kind == tree.Table) != (inherited.Kind == tree.Table) {
		return
	}
	meant := tree.FormatKey(key)
	problem := f.pass.warn(added, "is a new key that nothing refers to, and the inherited %s keeps its value", meant)
	problem.Span = added.Origin.Key
	problem.About(added.Path()).
		WithHint(fmt.Sprintf("did you mean %s?", meant)).
		WithRelated(inherited, meant+" is set here")
	problem.Fix = mend.Rename(added, key)
}
