// Package typed is the stage that gives every value its type, and every block its defaults.
//
// It takes a tree whose references are resolved, and emits a second tree beside it. Each [Value]
// there has the node that was written and the type that is wanted at that place. A table of
// parameters has a value for each default that it lacks, and a number that stands for a block has
// that block. So the later stages never ask what a parameter's default is.
//
// The typed tree is separate because a plain table can be the parameter of several blocks, by
// reference. It then has another type and other defaults in each, and none where it is written.
//
// This stage judges nothing. A value that does not fit its type is left for package bind to report.
package typed

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Tree is a config with its types and defaults.
type Tree struct {
	Set  *catalog.Set
	Root Value
	// Blocks has each block once, however many keys refer to it.
	Blocks []*Block

	blockAt map[*tree.Node]*Block
	// untypedItems lets the aliases of a table or an array with no type share its items, as their nodes do.
	untypedItems map[*tree.Node][]Value
}

// Value is one value of a config, at one place.
type Value struct {
	// Node is what was written there, or the default that stands in for it.
	Node *tree.Node
	// Type is what is wanted there, without its pointers. It is nil where anything may stand.
	Type *catalog.Type
	// Items are those of an array or of a plain table. A table's defaults follow its written keys.
	Items []Value
	// Block is set if the node defines a block, refers to one, or is a number that stands for one.
	Block *Block
}

// Block is one block of a config.
type Block struct {
	// Index is the block's position in [Tree.Blocks].
	Index int
	// Entry is nil if the name is unknown.
	Entry *catalog.Entry
	// Params is the table that defines the block, with its marker and its defaults.
	Params Value
	// Written is that table as the config has it, with no defaults. It is set only if this program cannot build the block.
	Written Value
}

// New returns a tree that has no root, for values that come from no config.
func New(set *catalog.Set) *Tree {
	return &Tree{Set: set, blockAt: map[*tree.Node]*Block{}, untypedItems: map[*tree.Node][]Value{}}
}

// Of returns the typed tree of a config. It does not change the nodes.
func Of(root *tree.Node, set *catalog.Set) *Tree {
	t := New(set)
	t.Root = t.As(root, nil)
	return t
}

// As returns n as a value of the wanted type, which may be nil. That is how the struct of a
// program gets its defaults. The blocks that the value holds are those of the tree.
func (t *Tree) As(n *tree.Node, wanted *catalog.Type) Value {
	v := Value{Node: n}
	if wanted != nil {
		v.Type = t.narrow(wanted.Target(), n)
	}
	switch {
	case n.Marker() != nil:
		v.Block = t.block(n.Def())
	case n.IsContainer():
		v.Items = t.items(n, v.Type)
	case v.Type != nil:
		v.Block = t.shorthand(n, v.Type)
	}
	return v
}

// narrow returns the member of a union that suits n, or else the wanted type itself.
func (t *Tree) narrow(wanted *catalog.Type, n *tree.Node) *catalog.Type {
	if !wanted.IsUnion() {
		return wanted
	}
	chosen := t.Set.Choose(wanted, n)
	if chosen < 0 {
		return wanted
	}
	return t.narrow(wanted.Members[chosen].Type.Target(), n)
}

// block returns the block that a table defines.
func (t *Tree) block(table *tree.Node) *Block {
	if block := t.blockAt[table]; block != nil {
		return block
	}
	return t.newBlock(t.Set.EntryOf(table), table, table)
}

// BlockOf returns a table as a block of the given entry, even if another entry has taken that one's name.
func (t *Tree) BlockOf(entry *catalog.Entry, table *tree.Node) *Block {
	return t.newBlock(entry, table, table)
}

// newBlock makes the block that stands at site, and that table defines. The two differ only for a shorthand.
func (t *Tree) newBlock(entry *catalog.Entry, site, table *tree.Node) *Block {
	block := &Block{Index: len(t.Blocks), Entry: entry}
	t.blockAt[site] = block
	t.Blocks = append(t.Blocks, block)

	if block.Entry == nil {
		block.Params = Value{Node: table, Items: t.items(table, nil)}
		block.Written = block.Params
		return block
	}
	block.Params = Value{Node: table, Type: block.Entry.Params, Items: t.items(table, block.Entry.Params)}
	if block.Entry.New == nil {
		block.Written = Value{Node: table, Items: t.items(table, nil)}
	}
	return block
}

// shorthand returns the block that n stands for where a component is wanted, or nil if n is no such number.
func (t *Tree) shorthand(n *tree.Node, wanted *catalog.Type) *Block {
	entry, field := t.Set.Shorthand(wanted)
	if field == nil {
		return nil
	}
	if _, isNumber := n.Number(); !isNumber {
		return nil
	}
	table := &tree.Node{Kind: tree.Table, Key: n.Key, Index: n.Index, Parent: n.Parent, Origin: n.Origin}
	table.Add(&tree.Node{Kind: tree.String, Key: "@" + entry.Registry.Name, Value: entry.Name, Origin: n.Origin})
	table.Add(&tree.Node{Kind: n.Kind, Key: field.Key, Value: n.Value, Origin: n.Origin, Ref: n.Ref})
	if block := t.blockAt[n]; block != nil {
		return block
	}
	return t.newBlock(entry, n, table) // A user's entry may have taken the name of this one.
}

func (t *Tree) items(n *tree.Node, wanted *catalog.Type) []Value {
	if wanted != nil && wanted.Kind == catalog.Struct && n.Kind == tree.Table {
		return t.fields(n, wanted)
	}
	untyped := wanted == nil || wanted.Kind == catalog.Any
	shareable := untyped && n.Def().Referenced
	if shareable && t.untypedItems[n.Def()] != nil {
		return t.untypedItems[n.Def()]
	}
	items := make([]Value, len(n.Items))
	for i, item := range n.Items {
		items[i] = t.As(item, wanted.Item(item))
	}
	if shareable {
		t.untypedItems[n.Def()] = items
	}
	return items
}

// fields returns the items of a table that fills a struct. A parameter that is null counts as absent, unless it is nullable.
func (t *Tree) fields(table *tree.Node, wanted *catalog.Type) []Value {
	const marker = 1
	items := make([]Value, 0, max(len(table.Items), len(wanted.Fields)+marker))
	for _, item := range table.Items {
		field := wanted.Field(item.Key)
		switch {
		case field == nil:
			items = append(items, t.As(item, wanted.Child(item.Key)))
		case item.Kind == tree.Null && !field.Nullable:
			items = t.appendDefault(items, field, table)
		default:
			items = append(items, t.As(item, field.Type))
		}
	}
	for _, field := range wanted.Fields {
		if table.Get(field.Key) == nil {
			items = t.appendDefault(items, field, table)
		}
	}
	return items
}

func (t *Tree) appendDefault(items []Value, field *catalog.Field, table *tree.Node) []Value {
	if n := defaultOf(field, table); n != nil {
		return append(items, t.As(n, field.Type))
	}
	return items
}

// Default returns the default of a field that has one, outside any config.
func (t *Tree) Default(field *catalog.Field) Value {
	return t.As(defaultOf(field, &tree.Node{}), field.Type)
}
