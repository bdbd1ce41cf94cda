package interpolate

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// A reference must mean the same whether or not the defaults that it meets are spelt
// out. So those that it could tell apart, tables and what they hold, are put in the tree.

// standIn returns what a parameter counts as when its table, of type t, lacks it. It returns nil if the key is no parameter.
func (r *Resolver) standIn(table *tree.Node, t *catalog.Type, key string) *tree.Node {
	if table.Marker() != nil && t == nil && !r.AllowUnknown {
		return invalid // The unknown name is the mistake.
	}
	if t == nil || table.Kind != tree.Table || t.Target().Field(key) == nil {
		return nil
	}
	f := t.Target().Field(key)
	n := f.StandIn(table)
	switch null := table.Get(key); {
	case n == nil && f.Optional:
		return &tree.Node{Kind: tree.Null}
	case n == nil:
		return invalid // It is reported missing.
	case !n.IsContainer(), table.Def() != table, r.typeOf(table) != t.Target():
		// A table that is a parameter only by reference must not gain keys where it is written.
	case null != nil:
		null.Replace(n)
		null.IsDefault, null.Ref = true, &tree.Ref{Written: "${null}"}
		return null
	default:
		table.Add(n)
	}
	return n
}

// addDefaults completes a value of type t that a reference passes on, down to the blocks in it.
func (r *Resolver) addDefaults(n *tree.Node, t *catalog.Type) {
	if t == nil || !n.IsContainer() || n.Def() != n || n.Marker() != nil || r.completed[n] {
		return
	}
	r.completed[n] = true
	for _, f := range t.Target().Fields {
		if standIn := f.StandIn(n); standIn != nil && n.Kind == tree.Table && n.Get(f.Key) == nil {
			n.Add(standIn)
		}
	}
	for _, item := range n.Items {
		r.addDefaults(item, t.Child(item.Key))
	}
}

// typeOf returns the type of a block, or of a value among a block's parameters, or nil.
func (r *Resolver) typeOf(n *tree.Node) *catalog.Type {
	if entry := r.Set.EntryOf(n); entry != nil {
		return entry.Params
	}
	if n.Parent == nil || n.Marker() != nil {
		return nil
	}
	if t := r.typeOf(n.Parent).Child(n.Key); t != nil {
		return t.Target()
	}
	return nil
}
