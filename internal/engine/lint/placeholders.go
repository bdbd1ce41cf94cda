package lint

import (
	"github.com/regimen/regimen/internal/syntax/tree"
)

var placeholder = Rule{
	Code:    "placeholder",
	Summary: "A value is `\"???\"`. Hydra refuses to run with that, but here it is ordinary text. A base may have one.",
	Check:   checkPlaceholders,
}

func checkPlaceholders(pass *Pass) {
	hasError := map[tree.Origin]bool{}
	for _, problem := range pass.Binder.Problems {
		hasError[problem.Cause.Origin] = true
	}
	var walk func(n *tree.Node)
	walk = func(n *tree.Node) {
		if n.Ref != nil || n.IsDefault {
			return
		}
		for _, item := range n.Items {
			walk(item)
		}
		if n.Text() == "???" && !hasError[n.Origin] {
			warning := pass.warn(n, `is "???", which the program will get as ordinary text`).About(n.Path())
			warning.Hint = `give it a value, here or with --set; to make it an error until then, write "${required: what to give}"`
			warning.Incomplete = true // A base may leave the value to the configs that extend it.
		}
	}
	walk(pass.Root.Node)
}
