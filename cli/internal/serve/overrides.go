package serve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// overridden is what the overrides so far have done to one key.
type overridden struct {
	inside map[string]*overridden
	// shape is that of the key's latest override. It is empty if there is none, or if a key inside was set since.
	shape string
	// isRepeat is set if that override, which is at index, had the same shape as the one before it.
	isRepeat bool
	index    int
}

// withoutSuperseded returns sound overrides without those that no longer matter. A client that sets the same keys
// again and again, each time on top of the last, then sends a list that does not grow.
//
// An override adds keys, and decides how later ones are read, only by the shape of its value. So one that repeats
// the shape of its key's previous override leaves no trace once the key is set again.
func withoutSuperseded(overrides []compose.Override) []compose.Override {
	isSuperseded := make([]bool, len(overrides))
	root := &overridden{}
	for i, override := range overrides {
		assignment, _ := compose.ParseOverride(override.Text) // The config has been loaded with it.
		path, shape := assignment.Path, shapeOfText(assignment.Value)
		if last := len(path) - 1; assignment.Removes || strings.HasPrefix(path[last], "@") {
			path, shape = path[:last], "" // Either may move or drop the other keys of its table or array.
		}
		key := root.reach(path)
		if key.isRepeat && shape != "" {
			isSuperseded[key.index] = true
		}
		*key = overridden{shape: shape, isRepeat: shape != "" && shape == key.shape, index: i}
	}
	kept := []compose.Override{}
	for i, override := range overrides {
		if !isSuperseded[i] {
			kept = append(kept, override)
		}
	}
	return kept
}

// reach returns the key at a path. The latest overrides of the keys on the way now matter, and are forgotten.
func (o *overridden) reach(path []string) *overridden {
	for _, segment := range path {
		o.shape, o.isRepeat = "", false
		if o.inside == nil {
			o.inside = map[string]*overridden{}
		}
		if o.inside[segment] == nil {
			o.inside[segment] = &overridden{}
		}
		o = o.inside[segment]
	}
	return o
}

// shapeOfText is [shapeOf] for the value of an override, which need not be TOML.
func shapeOfText(text string) string {
	if value, problem := tomlread.Value(&tree.Source{Text: text}, 0); problem == nil {
		return shapeOf(value)
	}
	if value := tree.PythonValue(text); value != nil {
		return "bare " + shapeOf(value)
	}
	if text == "null" || strings.ContainsAny(text, "$[{?") {
		return "bare " + text
	}
	return "bare text"
}

// shapeOf spells what kinds of value n has at which keys. A reference or a name counts with its text.
func shapeOf(n *tree.Node) string {
	switch {
	case n.IsContainer():
		var items []string
		for _, item := range n.Items {
			items = append(items, tree.FormatKey(item.Key)+"="+shapeOf(item))
		}
		return fmt.Sprint(n.Kind, slices.Compact(items))
	case expr.HasReference(n.Text()) || strings.HasPrefix(n.Key, "@") || n.Text() == "???":
		return n.Inline()
	case n.Kind == tree.Float:
		return fmt.Sprint(tree.Int)
	}
	return fmt.Sprint(n.Kind)
}
