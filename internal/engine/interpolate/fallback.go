package interpolate

import (
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file serves the references that have a default, such as ${a.b:-0.1}.

// Lacks implements [expr.Scope].
func (r *Resolver) Lacks(path []string) bool { return r.follow(path).wantsDefault() }

// Wanted implements [expr.Scope].
func (r *Resolver) Wanted() expr.Wanted {
	n := r.top().node
	for holder := n.Parent; holder != nil; holder = holder.Parent {
		marker := holder.Marker()
		if marker == nil {
			continue
		}
		// Whether a name that is a reference is known by now depends on the order of the keys, which must not matter.
		if r.pending(marker) != nil || marker.Ref != nil {
			return expr.WantsAnything
		}
		break
	}
	if t := r.Defaults.TypeOf(n); t != nil && t.IsTextual() {
		return expr.WantsText
	}
	return expr.WantsAnything
}

// Root implements [expr.Scope].
func (r *Resolver) Root() *tree.Node { return r.root }

// isOwnDefault reports whether value is a table or an array that a reference spells out as its default.
func isOwnDefault(value *tree.Node) bool { return value.IsContainer() && value.Parent == nil }

// adopt makes the items of a default, which n has become, part of the config. They have the origin of n.
func (r *Resolver) adopt(n *tree.Node) {
	for _, item := range n.Items {
		item.Parent = n
		item.SetOrigin(n.Origin)
	}
	r.addTasks(n)
}
