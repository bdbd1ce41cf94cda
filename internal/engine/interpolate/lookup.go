package interpolate

import (
	"cmp"
	"fmt"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// trail is how far a path led.
type trail struct {
	node *tree.Node
	left []string // the segments that it did not get to follow
}

// gaveOut reports whether the path names no key. A path into a faulty value may have named one.
func (t trail) gaveOut() bool { return t.left != nil && t.node.Kind != tree.Invalid }

// wantsDefault reports whether a reference along the path takes its default.
func (t trail) wantsDefault() bool { return t.gaveOut() || t.node.IsLeftBlank() }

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
		return r.noteAwaited(end.node)
	}
	followed := len(path) - len(end.left)
	cause := fmt.Sprintf("there is no key %s", tree.FormatPath(path[:followed+1]))
	if end.node.Kind != tree.Table {
		cause = fmt.Sprintf("%s is %s", tree.FormatPath(path[:followed]), end.node.Describe())
	}
	user := r.top().node
	problem := diag.AtValue(user, diag.DanglingReference, "refers to %s, but %s", wording.Shorten(written), cause)
	problem.Incomplete = true
	r.Problems.Add(problem).About(user.Path())
	problem.Hint, problem.Fix = r.adviseOnDangling(user, path, end)
	return tree.NewInvalid()
}

// noteAwaited returns a value that the task in hand uses. If that awaits data, so does the task.
func (r *Resolver) noteAwaited(value *tree.Node) *tree.Node {
	if awaited := value.Awaited(); awaited != nil {
		r.top().awaits = awaited.Block
	}
	return value
}
