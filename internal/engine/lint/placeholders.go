package lint

import (
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Placeholders warns of each "???". Hydra refuses to run with one, and to us it is ordinary text.
// It stays silent about those that already have one of the given problems.
func Placeholders(root *tree.Node, reported diag.List) (problems diag.List) {
	var faulted map[tree.Origin]bool
	var walk func(n *tree.Node)
	walk = func(n *tree.Node) {
		if n.Ref != nil || n.IsDefault {
			return
		}
		for _, item := range n.Items {
			walk(item)
		}
		if n.Text() != "???" {
			return
		}
		if faulted == nil {
			faulted = faultedValues(reported)
		}
		if !faulted[n.Origin] {
			problems.Add(placeholder(n))
		}
	}
	walk(root)
	return problems
}

func faultedValues(problems diag.List) map[tree.Origin]bool {
	faulted := map[tree.Origin]bool{}
	for _, p := range problems {
		faulted[p.Cause.Origin] = true
	}
	return faulted
}

func placeholder(n *tree.Node) *diag.Problem {
	problem := diag.AtValue(n, diag.Placeholder, `is "???", which the program will get as ordinary text`)
	problem.Incomplete = true // A base may leave the value to the configs that extend it.
	return problem.About(n.Path()).AsWarning().WithHint(`give it a value, here or with --set; to make it an error until then, write "${required: what to give}"`)
}
