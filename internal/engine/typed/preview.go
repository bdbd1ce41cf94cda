package typed

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Preview gives the stages before this one the few defaults that they need.
//
// An override may set one key of a default table, and a reference may lead to a default. Either must
// mean the same as if the default were written out. Where that could be told apart, which is for
// tables and arrays, the default is placed among the nodes, as though the config had it.
type Preview struct {
	Set          *catalog.Set
	AllowUnknown bool

	completed map[*tree.Node]bool
}

// TypeOf returns the type of a block's parameters, or of a value among them. It is nil for any other node.
func (p *Preview) TypeOf(n *tree.Node) *catalog.Type {
	if entry := p.Set.EntryOf(n); entry != nil {
		return entry.Params
	}
	if n.Parent == nil || n.Marker() != nil {
		return nil
	}
	if t := p.TypeOf(n.Parent).Item(n); t != nil {
		return t.Target()
	}
	return nil
}

// Container returns the default of a key that a table of type t lacks, if that default is a table or an array.
// The caller places it.
func (p *Preview) Container(table *tree.Node, t *catalog.Type, key string) *tree.Node {
	field := fieldOf(t, key)
	if field == nil || field.Default == nil || !field.Default.IsContainer() {
		return nil
	}
	return defaultOf(field, table)
}

// Absent returns what a reference gets for a key that is absent or null in a table of type t. It
// returns nil if the key is no parameter, and an invalid node if checking will report the table.
func (p *Preview) Absent(table *tree.Node, t *catalog.Type, key string) *tree.Node {
	nameIsUnknown := t == nil && table.Marker() != nil
	if nameIsUnknown && !p.AllowUnknown {
		return tree.NewInvalid()
	}
	field := fieldOf(t, key)
	if field == nil || table.Kind != tree.Table {
		return nil
	}
	if field.Rival(table) != nil || (field.Keys != nil && key != field.Keys[0] && table.Get(key) == nil) {
		return nil // The value is under another of the parameter's keys.
	}
	if field.Nullable && table.Get(key) != nil {
		return &tree.Node{Kind: tree.Null}
	}
	n := defaultOf(field, table)
	switch {
	case n == nil && field.Optional:
		return &tree.Node{Kind: tree.Null}
	case n == nil:
		return tree.NewInvalid()
	}
	// A table that is a parameter only by reference must not gain keys where it is written.
	writtenAsParameter := !table.IsAlias() && p.TypeOf(table) == t.Target()
	if n.IsContainer() && writtenAsParameter {
		return place(n, table)
	}
	return n
}

// place puts a default among the items of its table, where it takes the place of a null if there is one.
func place(n, table *tree.Node) *tree.Node {
	null := table.Get(n.Key)
	if null == nil {
		table.Add(n)
		return n
	}
	null.Replace(n)
	null.IsDefault = true
	null.Ref = &tree.Ref{Written: "${null}"}
	return null
}

// Complete places the defaults of a table or an array that a reference passes on, down to the blocks in it.
func (p *Preview) Complete(n *tree.Node) { p.complete(n, p.TypeOf(n)) }

func (p *Preview) complete(n *tree.Node, t *catalog.Type) {
	if t == nil || !n.IsContainer() || n.IsAlias() || n.Marker() != nil || p.completed[n] {
		return
	}
	if p.completed == nil {
		p.completed = map[*tree.Node]bool{}
	}
	p.completed[n] = true
	for _, field := range t.Target().Fields {
		if n.Kind != tree.Table || n.Get(field.Key) != nil {
			continue
		}
		if standIn := defaultOf(field, n); standIn != nil {
			n.Add(standIn)
		}
	}
	for _, item := range n.Items {
		p.complete(item, t.Item(item))
	}
}

func fieldOf(t *catalog.Type, key string) *catalog.Field {
	if t == nil {
		return nil
	}
	return t.AsTable().Target().Field(key)
}
