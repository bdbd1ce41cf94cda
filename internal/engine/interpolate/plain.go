package interpolate

import (
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// isPlain reports whether n is written in a plain file, whose strings have no references.
func isPlain(n *tree.Node) bool { return n.Origin.Source != nil && n.Origin.Source.IsPlain }

// mostPlainKeys keeps a long chain of references from taking quadratic time.
const mostPlainKeys = 8

// notePlainKeys records the plain keys that user takes its value from, through a path that ended at end.
func (r *Resolver) notePlainKeys(user *tree.Node, end trail) {
	if end.left != nil {
		return
	}
	keys := r.PlainKeys[end.node]
	if isPlain(end.node) && !end.node.IsDefault {
		keys = []*tree.Node{end.node}
	}
	for _, key := range keys {
		if known := r.PlainKeys[user]; len(known) < mostPlainKeys && !slices.Contains(known, key) {
			r.PlainKeys[user] = append(known, key)
		}
	}
}
