// Package recipe tells a program in another language how to build the value at a key path.
//
// A recipe lists the blocks that the value needs, children first, and then gives the value itself. It is
// made to be sent as JSON. Booleans, integers, strings, nulls and arrays are themselves, and the rest are:
//
//	{"float": "0.5"}                    a float, as text, since JSON has no nan or inf
//	{"time": "2026-01-31"}              a date or a time, as TOML writes it
//	{"keys": [...], "values": [...]}    a table, in the order in which it was written
//	{"block": 2}                        the object of a block, by its position in the list
//	{"member": 1, "value": ...}         a value of a union, with the member that it was checked as
package recipe

import (
	"time"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Recipe is one value, with the blocks that it needs.
type Recipe struct {
	Blocks []Block `json:"blocks"`
	Value  any     `json:"value"`
}

// Block is one block to build.
type Block struct {
	Path     string `json:"path"`
	Registry string `json:"registry"`
	Name     string `json:"name"`
	// Origin is the file and line of the block's "@" key.
	Origin string `json:"origin"`
	// Params is the table of a declared block's parameters. It is nil for a block that Go builds.
	Params any `json:"params,omitempty"`
}

type object = map[string]any

// Of returns the recipe of a value of a config that has passed its checks. Declared is its type, or nil.
// The problems are the declared blocks that a block of Go holds, which neither language can build.
func Of(set *catalog.Set, v *typed.Value, declared *catalog.Type) (Recipe, diag.List) {
	w := writer{set: set, blocks: []Block{}, positions: map[*typed.Block]int{}, searched: map[*typed.Block]bool{}}
	value := w.value(v, declared)
	return Recipe{Blocks: w.blocks, Value: value}, w.problems
}

type writer struct {
	set       *catalog.Set
	blocks    []Block
	positions map[*typed.Block]int
	searched  map[*typed.Block]bool // the blocks that refuseDeclared has met
	problems  diag.List
}

// value takes the type that was declared for v, or nil. A union there has become one of its members in v.Type.
func (w *writer) value(v *typed.Value, declared *catalog.Type) any {
	n := v.Node
	switch {
	case n.Kind == tree.Null:
		return nil
	case declared != nil && declared.Target().IsUnion():
		union := declared.Target()
		chosen := w.set.Choose(union, n)
		return object{"member": chosen, "value": w.value(v, union.Members[chosen].Type)}
	case v.Block != nil:
		return object{"block": w.block(v.Block)}
	case n.Kind == tree.Table:
		return w.table(v)
	case n.Kind == tree.Array:
		items := make([]any, len(v.Items))
		for i := range v.Items {
			items[i] = w.value(&v.Items[i], v.Type.Item(v.Items[i].Node))
		}
		return items
	}
	return scalar(v)
}

func (w *writer) table(v *typed.Value) object {
	keys := []string{}
	values := []any{}
	for i := range v.Items {
		item := &v.Items[i]
		if item.Node.IsMarker() || isLeftToOwner(item, v.Type) {
			continue
		}
		keys = append(keys, item.Node.Key)
		values = append(values, w.value(item, v.Type.Item(item.Node)))
	}
	return object{"keys": keys, "values": values}
}

// isLeftToOwner reports whether item is a parameter at its declared default. The function that owns
// that default has it in its true form, such as a tuple where the declaration can only say an array.
func isLeftToOwner(item *typed.Value, table *catalog.Type) bool {
	if table == nil {
		return false
	}
	field := table.Field(item.Node.Key)
	if field == nil || field.Default == nil || !isPlainDefault(item) {
		return false
	}
	// The default of an outer table may have set this key to something other than the key's own default.
	return item.Node.Inline() == field.Default.Inline()
}

// isPlainDefault reports whether the config has set nothing in v, and nothing in v stands for a block.
func isPlainDefault(v *typed.Value) bool {
	if !v.Node.IsDefault || v.Block != nil {
		return false
	}
	for i := range v.Items {
		if !isPlainDefault(&v.Items[i]) {
			return false
		}
	}
	return true
}

func scalar(v *typed.Value) any {
	kind := catalog.Any
	if v.Type != nil {
		kind = v.Type.Kind
	}
	if kind == catalog.Path {
		_, name := typed.Locate(v.Node)
		return name
	}
	switch value := typed.Scalar(v.Node, kind).(type) {
	case float64:
		return object{"float": tree.FormatFloat(value)}
	case time.Time:
		return object{"time": tree.ScalarText(value)}
	default:
		return value
	}
}

// block lists a block after its children, if it is not listed yet, and returns its position.
func (w *writer) block(block *typed.Block) int {
	if position, listed := w.positions[block]; listed {
		return position
	}
	table := block.Params.Node
	marker := table.Marker()
	registry, _ := marker.Registry()
	step := Block{Path: table.Path(), Registry: registry, Name: marker.Text(), Origin: marker.Origin.String()}
	if isDeclared(block) {
		step.Params = w.table(&block.Params)
	} else {
		w.refuseDeclared(&block.Params, block)
	}
	w.positions[block] = len(w.blocks)
	w.blocks = append(w.blocks, step)
	return w.positions[block]
}

func isDeclared(block *typed.Block) bool { return block.Entry == nil || block.Entry.New == nil }

// refuseDeclared reports the declared blocks in v, which is among the parameters of a block of Go.
func (w *writer) refuseDeclared(v *typed.Value, holder *typed.Block) {
	switch {
	case v.Block == nil:
		for i := range v.Items {
			w.refuseDeclared(&v.Items[i], holder)
		}
	case isDeclared(v.Block):
		at := v.Node
		if !at.IsAlias() {
			at = at.Marker()
		}
		problem := diag.AtValue(at, diag.BuildFailed, "is %s, which is written in Python, but %s is written in Go and cannot call it",
			v.Block.Params.Node.Marker().Describe(), holder.Entry.Name)
		problem.Path = v.Node.Path()
		w.problems.Add(problem).About(v.Node.Label()).WithHint("a Python block can hold a Go block, but not the reverse")
	case !w.searched[v.Block]:
		w.searched[v.Block] = true
		w.refuseDeclared(&v.Block.Params, v.Block)
	}
}
