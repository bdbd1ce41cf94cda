package interpolate

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// adviseOnDangling guesses what the reference in user, whose path gave out at end, was meant to be.
func (r *Resolver) adviseOnDangling(user *tree.Node, path []string, end trail) (hint string, fix *diag.Fix) {
	keys := r.keysAt(user, end)
	sibling := user.Parent.Get(path[0])
	mayMeanSibling := sibling != nil && sibling != user && sibling.Parent != r.root
	if nearest, ok := suggest.Nearest(end.left[0], keys); ok && !expr.LooksLikeVariable(path) {
		meant := slices.Clone(path)
		meant[len(path)-len(end.left)] = nearest
		hasOtherReading := mayMeanSibling && end.node == r.root
		isSure := suggest.IsSure(end.left[0], nearest, keys) && !hasOtherReading
		return fmt.Sprintf("did you mean ${%s}?", tree.FormatPath(meant)), rewrite(user, expr.Redirect(user, path, meant), isSure)
	}
	switch {
	case slices.Equal(path, []string{"required"}):
		return "for a value that must be set later write ${required: what to give}", nil
	case mayMeanSibling:
		meant := slices.Concat(sibling.Parent.Segments(), path)
		return fmt.Sprintf("a path starts at the root: ${%s}", tree.FormatPath(meant)), rewrite(user, expr.Redirect(user, path, meant), false)
	case expr.LooksLikeVariable(path):
		variable := expr.Correction{Old: "${" + path[0] + "}", New: "${env:" + path[0] + "}"}
		return "for an environment variable write " + variable.New, rewrite(user, variable.Apply(user), false)
	}
	return "", nil
}

// keysAt returns the keys that a reference in user could have named, in the table at which its path gave out.
func (r *Resolver) keysAt(user *tree.Node, end trail) []string {
	table := end.node
	if table.Kind != tree.Table || !r.budget.Allows(len(table.Items)) {
		return nil
	}
	keys := slices.DeleteFunc(table.Keys(), func(key string) bool { return table.Get(key) == user })
	if t := r.Defaults.TypeOf(table.Def()); t != nil {
		keys = append(keys, t.Keys()...)
	}
	return keys
}

// rewrite returns the fix that gives the string n a corrected text, or nil if the correction found nothing to change.
func rewrite(n *tree.Node, text string, isSure bool) *diag.Fix {
	if text == n.Text() {
		return nil
	}
	return mend.Text(n, text, isSure)
}
