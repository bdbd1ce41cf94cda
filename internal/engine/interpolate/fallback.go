package interpolate

import (
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file serves the references that have a default, such as ${a.b:-0.1}.

// Lacks implements [expr.Scope].
func (r *Resolver) Lacks(path []string) bool { return r.follow(path).gaveOut() }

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
	switch t := r.Defaults.TypeOf(n); {
	case t != nil && t.IsTextual():
		return expr.WantsText
	case t != nil && typed.TakesNumberOrBool(t):
		return expr.WantsNumberOrBool
	}
	return expr.WantsAnything
}

// WarnOfText implements [expr.Scope].
func (r *Resolver) WarnOfText(text string) {
	n := r.top().node
	problem := diag.AtValue(n, diag.TypeChanged, "gets its default as the text %s", wording.Brief(text))
	r.Problems.Add(problem).About(n.Path()).AsWarning().WithHint("write true, false, null or 0.5 as TOML does; for text, add quotes")
}

// isOwnDefault reports whether value is a table or an array that a reference spells out as its default.
func isOwnDefault(value *tree.Node) bool { return value.IsContainer() && value.Parent == nil }

// adopt makes the items of a default, which n has become, part of the config. They have the origin of n.
func (r *Resolver) adopt(n *tree.Node) {
	for _, item := range n.Items {
		item.Parent = n
		setOrigin(item, n.Origin)
	}
	r.addTasks(n)
}

func setOrigin(n *tree.Node, origin tree.Origin) {
	n.Origin = origin
	for _, item := range n.Items {
		setOrigin(item, origin)
	}
}
