package interpolate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// trail is how far a path led.
type trail struct {
	node *tree.Node
	left []string // the segments that it did not get to follow
}

// gaveOut reports whether the path names no key. A path into a faulty value may have named one.
func (t trail) gaveOut() bool { return t.left != nil && t.node.Kind != tree.Invalid }

// follow goes along a path until it ends, lacks a key, or meets a string that is not resolved yet.
func (r *Resolver) follow(path []string) trail {
	n := r.root
	var t *catalog.Type
	var marker *tree.Node // of the block in hand, whose defaults are unknown until its name is
	for i, segment := range path {
		if n.Kind == tree.Invalid || r.pending(n) != nil {
			return trail{n, path[i:]}
		}
		isUntypedAlias := t == nil && n.IsContainer() && n.IsAlias()
		if n.Marker() != nil || isUntypedAlias {
			n = n.Def()
			marker = n.Marker()
			t = r.Defaults.TypeOf(n)
		}
		child := n.Child(segment)
		if child == nil {
			child = n.Gap(segment)
		}
		if child == nil || child.Kind == tree.Null {
			if r.pending(marker) != nil {
				return trail{marker, path[i:]}
			}
			child = cmp.Or(r.Defaults.Absent(n, t, segment), child)
		}
		if child == nil {
			return trail{n, path[i:]}
		}
		child.Referenced = true
		n = child
		t = t.Child(segment)
	}
	if n.IsContainer() && n.Marker() == nil {
		if r.pending(marker) != nil {
			return trail{node: marker}
		}
		r.Defaults.Complete(n)
	}
	return trail{node: n}
}

// Key implements [expr.Scope].
func (r *Resolver) Key(path []string, written string) *tree.Node {
	end := r.follow(path)
	if !end.gaveOut() {
		return end.node
	}
	followed := len(path) - len(end.left)
	cause := fmt.Sprintf("there is no key %s", tree.FormatPath(path[:followed+1]))
	if end.node.Kind != tree.Table {
		cause = fmt.Sprintf("%s is %s", tree.FormatPath(path[:followed]), end.node.Describe())
	}
	user := r.top().node
	problem := diag.AtValue(user, diag.DanglingReference, "refers to %s, but %s", wording.Shorten(written), cause)
	problem.Incomplete = true
	r.Problems.Add(problem).About(user.Path()).WithHint(r.danglingHint(user, path, end))
	return tree.NewInvalid()
}

// danglingHint guesses what the reference in user, whose path gave out at end, was meant to be.
func (r *Resolver) danglingHint(user *tree.Node, path []string, end trail) string {
	if nearest, ok := r.nearestKey(user, end); ok && !expr.LooksLikeVariable(path) {
		meant := slices.Clone(path)
		meant[len(path)-len(end.left)] = nearest
		return fmt.Sprintf("did you mean ${%s}?", tree.FormatPath(meant))
	}
	if slices.Equal(path, []string{"required"}) {
		return "for a value that must be set later write ${required: what to give}"
	}
	sibling := user.Parent.Get(path[0])
	if sibling != nil && sibling != user && sibling.Parent != r.root {
		return fmt.Sprintf("a path starts at the root: ${%s.%s}", sibling.Parent.Path(), tree.FormatPath(path))
	}
	if expr.LooksLikeVariable(path) {
		return fmt.Sprintf("for an environment variable write ${env:%s}", path[0])
	}
	return ""
}

// nearestKey returns the key, of the table at which a path gave out, that resembles the one that is missing.
func (r *Resolver) nearestKey(user *tree.Node, end trail) (string, bool) {
	table := end.node
	if table.Kind != tree.Table || !r.budget.Allows(len(table.Items)) {
		return "", false
	}
	keys := slices.DeleteFunc(table.Keys(), func(key string) bool { return table.Get(key) == user })
	if t := r.Defaults.TypeOf(table.Def()); t != nil {
		keys = append(keys, t.Keys()...)
	}
	return suggest.Nearest(end.left[0], keys)
}
