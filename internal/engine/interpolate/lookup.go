package interpolate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// trail is how far a path led.
type trail struct {
	node *tree.Node
	left []string // the segments that it did not get to follow
}

// follow goes along a path until it ends, lacks a key, or meets a string that is not resolved yet.
func (r *Resolver) follow(path []string) trail {
	n := r.root
	var t *catalog.Type
	var marker *tree.Node // of the block in hand, whose defaults are unknown until its name is
	for i, segment := range path {
		if n.Kind == tree.Invalid || r.pending(n) != nil {
			return trail{n, path[i:]}
		}
		if n.Marker() != nil || t == nil && n.IsContainer() && n.Def() != n {
			n = n.Def()
			marker, t = n.Marker(), r.typeOf(n)
		}
		child := n.Child(segment)
		if child == nil || child.Kind == tree.Null {
			if r.pending(marker) != nil {
				return trail{marker, path[i:]}
			}
			child = cmp.Or(r.standIn(n, t, segment), child)
		}
		if child == nil {
			return trail{n, path[i:]}
		}
		if child != invalid { // That one is shared by all configs.
			child.Referenced = true
		}
		n, t = child, t.Child(segment)
	}
	if n.IsContainer() && n.Marker() == nil {
		if r.pending(marker) != nil {
			return trail{node: marker}
		}
		r.addDefaults(n, r.typeOf(n))
	}
	return trail{node: n}
}

// Key implements [expr.Scope].
func (r *Resolver) Key(path []string, written string) *tree.Node {
	end := r.follow(path)
	if end.left == nil || end.node.Kind == tree.Invalid {
		return end.node
	}
	user, reached := r.current(), path[:len(path)-len(end.left)]
	cause := fmt.Sprintf("there is no key %s", tree.FormatPath(path[:len(reached)+1]))
	if end.node.Kind != tree.Table {
		cause = fmt.Sprintf("%s is %s", tree.FormatPath(reached), end.node.Describe())
	}
	problem := r.Problems.Add(diag.AtValue(user, diag.DanglingReference, "%s refers to %s, but %s", user.Path(), wording.Shorten(written), cause))
	problem.Hint, problem.Incomplete = r.danglingHint(path, end), true
	return invalid
}

func (r *Resolver) danglingHint(path []string, end trail) string {
	missing, reached := end.left[0], path[:len(path)-len(end.left)]
	if end.node.Kind == tree.Table && r.budget.Allows(len(end.node.Items)) {
		keys := slices.DeleteFunc(end.node.Keys(), func(key string) bool { return end.node.Get(key) == r.current() })
		if t := r.typeOf(end.node.Def()); t != nil {
			keys = append(keys, t.Keys()...)
		}
		if nearest, ok := suggest.Nearest(missing, keys); ok && !looksLikeVariable(path) {
			return fmt.Sprintf("did you mean ${%s}?", tree.FormatPath(slices.Concat(reached, []string{nearest}, end.left[1:])))
		}
	}
	if sibling := r.current().Parent.Get(path[0]); sibling != nil && sibling != r.current() && sibling.Parent != r.root {
		return fmt.Sprintf("a path starts at the root: ${%s.%s}", sibling.Parent.Path(), tree.FormatPath(path))
	}
	if looksLikeVariable(path) {
		return fmt.Sprintf("for an environment variable write ${env:%s}", path[0])
	}
	return ""
}

func looksLikeVariable(path []string) bool {
	return len(path) == 1 && path[0] == strings.ToUpper(path[0]) && path[0] != strings.ToLower(path[0])
}
