package interpolate

import (
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// mostPlainKeys keeps a long chain of references from taking quadratic time.
const mostPlainKeys = 8

// notePlainKeys records the plain keys that user takes its value from, through a path that ended at end.
func (r *Resolver) notePlainKeys(user *tree.Node, end trail) {
	if end.left != nil {
		return
	}
	keys := r.PlainKeys[end.node]
	if end.node.IsPlain() && !end.node.IsDefault {
		keys = []*tree.Node{end.node}
	}
	r.addPlainKeys(user, keys)
	if list := user.Parent; list != nil && list.Kind == tree.Array { // A rule may blame a list as a whole.
		r.addPlainKeys(list, keys)
	}
}

func (r *Resolver) addPlainKeys(user *tree.Node, keys []*tree.Node) {
	for _, key := range keys {
		if known := r.PlainKeys[user]; len(known) < mostPlainKeys && !slices.Contains(known, key) {
			r.PlainKeys[user] = append(known, key)
		}
	}
}
