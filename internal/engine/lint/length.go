package lint

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

var lengthMismatch = Rule{
	Code:    "length-mismatch",
	Summary: "The length that lint was given differs from that of the run block. `--steps` still wins.",
	Check:   checkLengths,
}

func checkLengths(pass *Pass) {
	used, own := pass.Length, pass.OwnLength
	if own.Steps == 0 || used.Steps == 0 || used.Steps == own.Steps {
		return
	}
	given := fmt.Sprintf("--steps is %d", used.Steps)
	if used.From != nil {
		given = fmt.Sprintf("%s, which --steps names, is %s", used.From.Path(), used.From.Describe())
	}
	warning := pass.warn(own.From.Marker(), "the run has %d steps, but %s", own.Steps, given).Under(own.From.Label())
	warning.Hint = "leave out --steps, so that the run block gives the length"
	if used.From != nil && own.From.Parent != nil {
		warning.Hint = fmt.Sprintf(`set %s to "${calc: steps(%s)}"`, used.From.Path(), own.From.Path())
		warning.WithRelated(used.From, "the other length")
		warning.Fix = followRun(used.From, own.From)
	}
}

// followRun returns the fix that makes a key take its value from the run block.
func followRun(key, run *tree.Node) *diag.Fix {
	mayFormCycle := key.Referenced && hasReference(run)
	if key.IsPlain() || mayFormCycle {
		return nil
	}
	reference := wording.Quote(fmt.Sprintf("${calc: steps(%s)}", run.Path()))
	return mend.Value(key, reference).Titled(fmt.Sprintf("set %s to %s", key.Path(), reference))
}

func hasReference(n *tree.Node) bool {
	return n.Ref != nil || slices.ContainsFunc(n.Items, hasReference)
}
