// Package export spells out what a checked config means, and prints, hashes and compares that.
package export

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// Value is a value of a config with its defaults filled in, and its parameters as their types read them.
type Value struct {
	Key    string
	Kind   tree.Kind
	Scalar any
	Items  []*Value
	Node   *tree.Node

	// canonical is what is hashed and compared, where that is not the value itself.
	canonical *Value
	// block is the definition of a block: v itself, unless v refers to one.
	block *Value
	// identity marks what is, or holds, a block that is more than its parameters, so that sharing it is not copying it.
	identity bool
	isPath   bool
	extent   tree.Extent
}

// Of returns the meaning of a tree that b has checked, and found sound. Top is its top file.
func Of(root *tree.Node, top *tree.Source, b *bind.Binder) *Value {
	s := speller{binder: b, top: top, blocks: map[*tree.Node]*Value{}}
	return s.value(root, nil, false)
}

type speller struct {
	binder *bind.Binder
	top    *tree.Source
	blocks map[*tree.Node]*Value
}

// value takes the type of n, if it has one, and whether a reference led to one of its ancestors.
func (s *speller) value(n *tree.Node, t *catalog.Type, referred bool) *Value {
	if t != nil {
		t = t.Target()
	}
	referred = referred || n.Def() != n
	switch {
	case n.Marker() != nil:
		return s.use(n, t, referred)
	case n.IsContainer():
		return s.container(n, t, referred)
	}
	v := &Value{Key: n.Key, Kind: n.Kind, Scalar: n.Value, Node: n, extent: tree.ExtentOf(n)}
	if t != nil && n.Kind != tree.Null {
		s.applyType(v, t)
	}
	return v
}

func (s *speller) applyType(v *Value, t *catalog.Type) {
	switch _, field := s.binder.Set.Shorthand(t); {
	case field != nil:
		v.Scalar = bind.Typed(v.Node, &catalog.Type{Kind: catalog.Int})
		if v.Node.Kind != tree.String {
			v.Scalar = v.Node.Value
		}
		v.canonical = &Value{Scalar: bind.Typed(v.Node, field.Type), Node: v.Node}
	case t.Kind == catalog.Path:
		_, name := bind.Locate(v.Node)
		v.Scalar, v.isPath, v.canonical = name, true, &Value{Scalar: s.portable(name), Node: v.Node}
	case t.Kind == catalog.Duration:
		duration, _ := time.ParseDuration(v.Node.Text())
		v.canonical = &Value{Scalar: duration.String(), Node: v.Node}
	default:
		v.Scalar = bind.Typed(v.Node, t)
	}
}

// portable returns a path as seen from the top file, which is the same in every checkout.
// One that shares no folder with the top file is no part of the checkout, and stays absolute.
func (s *speller) portable(name string) string {
	dir := s.top.Dir
	if s.top.FS == nil {
		dir, _ = filepath.Abs(dir)
	}
	firstFolder := func(path string) string {
		first, _, _ := strings.Cut(strings.TrimLeft(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), "/"), "/")
		return first
	}
	relative, err := filepath.Rel(dir, name)
	if err != nil || strings.Contains(name, "://") || filepath.IsAbs(name) && firstFolder(dir) != "" && firstFolder(name) != firstFolder(dir) {
		return filepath.ToSlash(name)
	}
	return filepath.ToSlash(relative)
}

// use returns a block as it stands at n, which defines it or refers to it.
func (s *speller) use(n *tree.Node, t *catalog.Type, referred bool) *Value {
	v := s.block(n.Def())
	if referred && isPlaced(n.Def()) {
		reference := *v
		reference.Key, reference.Node, reference.canonical = n.Key, n, nil
		v = &reference
	} else if referred {
		v.Key = n.Key // It has no place that a reference could name.
	}
	if t != nil {
		// A block that a number stands for means what that number does.
		if entry, field := s.binder.Set.Shorthand(t); field != nil && entry == s.binder.Set.EntryOf(n) && len(entry.Params.Fields) == 1 {
			v.canonical = v.Get(field.Key)
		}
	}
	return v
}

// isPlaced reports whether n is in the tree. A default need not be.
func isPlaced(n *tree.Node) bool {
	for ; n.IsDefault; n = n.Parent {
		if n.Parent.Kind == tree.Table && n.Parent.Get(n.Key) != n {
			return false
		}
	}
	return true
}

func (s *speller) block(n *tree.Node) *Value {
	if v := s.blocks[n]; v != nil && isPlaced(n) {
		return v
	}
	var params *catalog.Type
	entry := s.binder.Set.EntryOf(n)
	if entry != nil {
		params = entry.Params
	}
	v := s.container(n, params, false)
	v.block, s.blocks[n] = v, v
	if s.binder.BlockAt(n) == nil {
		s.binder.Check(n) // The binder made its own copy of this default.
	}
	object := s.binder.BlockAt(n).Object
	_, stateful := object.(registry.Stateful)
	v.identity = v.identity || stateful || object == nil
	return v
}

func (s *speller) container(n *tree.Node, t *catalog.Type, referred bool) *Value {
	v := &Value{Key: n.Key, Kind: n.Kind, Node: n, Items: make([]*Value, 0, len(n.Items)), extent: tree.ExtentOf(n)}
	if t == nil || t.Kind != catalog.Struct {
		for _, item := range n.Items {
			v.Items = append(v.Items, s.value(item, t.Child(item.Key), referred))
		}
	} else {
		s.addFields(v, t, referred)
	}
	for _, item := range v.Items {
		v.identity = v.identity || item.identity
		v.extent.Include(item.Key, item.extent)
	}
	// Shared blocks can multiply these past any integer.
	v.extent.Values, v.extent.Text = min(v.extent.Values, 2*tree.MaxValues), min(v.extent.Text, 2*tree.MaxText)
	return v
}

func (s *speller) addFields(v *Value, t *catalog.Type, referred bool) {
	for _, item := range v.Node.Items {
		if f := t.Field(item.Key); f != nil && item.Kind == tree.Null {
			if item = f.StandIn(v.Node); item == nil {
				continue
			}
		}
		v.Items = append(v.Items, s.value(item, t.Child(item.Key), referred && isPlaced(item)))
	}
	for _, f := range t.Fields {
		if v.Node.Get(f.Key) != nil {
			continue
		}
		if standIn := f.StandIn(v.Node); standIn != nil {
			v.Items = append(v.Items, s.value(standIn, f.Type, false))
		}
	}
}

// Get returns what one segment of a path names in v, or nil.
func (v *Value) Get(segment string) *Value {
	i := slices.IndexFunc(v.Items, func(item *Value) bool { return item.Key == segment })
	if v.Kind == tree.Array {
		var ok bool
		if i, ok = tree.ParseIndex(segment); !ok {
			return nil
		}
	}
	if i < 0 || i >= len(v.Items) {
		return nil
	}
	return v.Items[i]
}

func (v *Value) isContainer() bool { return v.Kind == tree.Table || v.Kind == tree.Array }

// isReference reports whether v is a block that is defined elsewhere.
func (v *Value) isReference() bool { return v.block != nil && v.block != v }

func (v *Value) compared() *Value { return cmp.Or(v.canonical, v) }
