package engine

import (
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/export/recipe"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Recipe tells a program in another language how to build the value at a key path, or else returns what prevents that.
func (k *Checked) Recipe(path string) (recipe.Recipe, diag.List) {
	if errs := k.Errors(); len(errs) > 0 {
		return recipe.Recipe{}, errs
	}
	if _, problem := k.config.find(k.tree, path); problem != nil {
		return recipe.Recipe{}, diag.List{problem}
	}
	segments, _ := tree.ParsePath(path) // It has been found.
	value, _ := k.tree.Root.Follow(segments)
	if awaited := k.binder.AwaitedIn(value); awaited != nil {
		return recipe.Recipe{}, diag.List{bind.NeedsData(value.Node, awaited)}
	}
	return recipe.Of(k.tree.Set, value)
}
