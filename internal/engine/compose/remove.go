package compose

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// parseRemoval reads ~path.
func parseRemoval(text string) (Assignment, error) {
	path, rest, err := tree.CutPath(strings.TrimLeft(text[len("~"):], " "), tree.IsPathByte)
	switch {
	case err != nil:
		return Assignment{}, fmt.Errorf("the override %s is not ~path: %w", wording.Brief(text), err)
	case strings.TrimLeft(rest, " ") != "" || !utf8.ValidString(text):
		return Assignment{}, fmt.Errorf("the override %s is not ~path, which removes a key and takes no value", wording.Brief(text))
	}
	return Assignment{Path: path, Removes: true}, nil
}

// remove takes a key out of its table, or an item out of its array.
func (o *overrider) remove(path []string, source *tree.Source) {
	reached, left := o.Root.Follow(path)
	if len(left) == 0 {
		reached.Parent.Pruned = true
		reached.Parent.Remove(reached)
		return
	}
	problem := diag.In(source, tree.SpanOf(0, len(source.Text)), diag.BadOverride,
		"cannot remove %s: %s has no %s", tree.FormatPath(path), reached.Label(), tree.FormatKey(left[0]))
	o.reportWrongPath(path, problem.WithHint(removalHint(reached, path, len(path)-len(left))))
}

// removalHint explains why segment i of a path is not in parent.
func removalHint(parent *tree.Node, path []string, i int) string {
	switch {
	case isReference(parent):
		return fmt.Sprintf("%s is the reference %s, which leads to no table", parent.Path(), parent.Describe())
	case parent.Kind != tree.Table:
		return fmt.Sprintf("%s is %s", parent.Path(), parent.Describe())
	}
	if nearest, ok := suggest.Nearest(path[i], parent.Keys()); ok {
		meant := slices.Clone(path)
		meant[i] = nearest
		return fmt.Sprintf("did you mean ~%s?", tree.FormatPath(meant))
	}
	if parent.Marker() != nil {
		return "only a key that is written can be removed, and not a default"
	}
	return ""
}
