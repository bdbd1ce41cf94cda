// Package export prints, hashes and compares what a checked config means.
//
// The meaning of a config is its typed tree, with each scalar as its type reads it. Two spellings of one
// meaning, such as 1 and 1.0 for a float, or "90s" and "1m30s", have the same canonical form, which is what
// is hashed and compared. A block has identity if sharing it differs from copying it: it has state, or
// cannot be built here to tell, or holds such a block. Only for those does sharing change a fingerprint.
//
// [Fill] is the other way out: it writes the defaults of the typed tree into a file's own text.
package export

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// Value is the meaning of one value of a config.
type Value struct {
	Key    string
	Kind   tree.Kind
	Scalar any
	Items  []*Value
	Node   *tree.Node

	// canonical is what is hashed and compared, where that is not the value itself.
	canonical *Value
	// parameter is what v is the value of, if its table fills a struct.
	parameter *catalog.Field
	// block is the definition of a block: v itself, unless v refers to one.
	block *Value
	// identity marks what is, or holds, a block with identity.
	identity bool
	isPath   bool
	extent   tree.Extent
}

// Of returns the meaning of a config that has passed its checks. Top is its top file,
// and objects has, for each of the tree's blocks, what pure constructors made of it, or nil.
func Of(config *typed.Tree, top *tree.Source, objects []any) *Value {
	s := speller{set: config.Set, top: top, objects: objects, blocks: make([]*Value, len(config.Blocks))}
	return s.value(&config.Root, false)
}

type speller struct {
	set     *catalog.Set
	top     *tree.Source
	objects []any
	blocks  []*Value // by the index of the typed block
}

// value returns the meaning of source. Referred tells whether a reference led to one of its ancestors.
func (s *speller) value(source *typed.Value, referred bool) *Value {
	n := source.Node
	referred = (referred && typed.IsPlaced(n)) || n.IsAlias()
	switch {
	case source.IsBlock():
		return s.use(source, referred)
	case n.IsContainer():
		return s.container(source, referred)
	}
	v := &Value{Key: n.Key, Kind: n.Kind, Scalar: n.Value, Node: n, extent: tree.ExtentOf(n)}
	if awaited := n.Awaited(); awaited != nil {
		v.Scalar = awaited
	} else if source.Type != nil && n.Kind != tree.Null {
		s.applyType(v, source.Type)
	}
	if n.Kind == tree.String && n.Ref != nil && n.Ref.Folder != "" {
		// Each job has another folder, so that counts by its name.
		v.canonical = &Value{Scalar: strings.ReplaceAll(n.Text(), n.Ref.Folder, tree.JobOutput), Node: n}
	}
	return v
}

func (s *speller) applyType(v *Value, t *catalog.Type) {
	n := v.Node
	_, shorthand := s.set.Shorthand(t)
	switch {
	case shorthand != nil:
		if n.Kind == tree.String { // It is a variable's text, which is shown as the number that it spells.
			v.Scalar = typed.Scalar(n, catalog.Int)
		}
		v.canonical = &Value{Scalar: typed.Scalar(n, shorthand.Type.Kind), Node: n}
	case t.Kind == catalog.Path:
		_, name := typed.Locate(n)
		v.Scalar = name
		v.isPath = true
		v.canonical = &Value{Scalar: s.portable(name), Node: n}
	case t.Kind == catalog.Duration:
		duration, _ := time.ParseDuration(n.Text()) // It has been checked.
		v.canonical = &Value{Scalar: duration.String(), Node: n}
	default:
		v.Scalar = typed.Scalar(n, t.Kind)
	}
}

// portable returns a path as seen from the top file, which is the same in every checkout.
// One that shares no folder with the top file is no part of the checkout, and stays absolute.
func (s *speller) portable(name string) string {
	dir := s.top.DirAt(0)
	isURL := strings.Contains(name, "://")
	isOutside := filepath.IsAbs(name) && firstFolder(dir) != "" && firstFolder(name) != firstFolder(dir)
	relative, err := filepath.Rel(dir, name)
	if err != nil || isURL || isOutside {
		return filepath.ToSlash(name)
	}
	return filepath.ToSlash(relative)
}

func firstFolder(path string) string {
	path = filepath.ToSlash(strings.TrimPrefix(path, filepath.VolumeName(path)))
	first, _, _ := strings.Cut(strings.TrimLeft(path, "/"), "/")
	return first
}

// use returns a block as it stands at source, which defines it or refers to it.
func (s *speller) use(source *typed.Value, referred bool) *Value {
	n := source.Node
	v := s.block(source.Block)
	switch {
	case referred && typed.IsPlaced(n.Def()):
		reference := *v
		reference.Key = n.Key
		reference.Node = n
		reference.canonical = nil
		v = &reference
	case referred:
		v.Key = n.Key // It has no place that a reference could name, so it is spelt out here.
	}
	if source.Type != nil {
		// A block that a number stands for means what that number does.
		entry, field := s.set.Shorthand(source.Type)
		if field != nil && entry == source.Block.Entry && len(entry.Params.Fields) == 1 {
			v.canonical = v.Get(field.Key)
		}
	}
	return v
}

// block returns the definition of a block. A default that has no place is spelt out anew for each use.
func (s *speller) block(block *typed.Block) *Value {
	if v := s.blocks[block.Index]; v != nil && typed.IsPlaced(block.Params.Node) {
		return v
	}
	v := s.container(&block.Params, false)
	v.block = v
	s.blocks[block.Index] = v

	object := s.objects[block.Index]
	_, stateful := object.(registry.Stateful)
	v.identity = v.identity || stateful || object == nil
	return v
}

func (s *speller) container(source *typed.Value, referred bool) *Value {
	n := source.Node
	v := &Value{Key: n.Key, Kind: n.Kind, Node: n, Items: make([]*Value, len(source.Items)), extent: tree.ExtentOf(n)}
	for i := range source.Items {
		item := s.value(&source.Items[i], referred)
		v.Items[i] = item
		item.parameter = nil
		if source.Type != nil {
			item.parameter = source.Type.Field(item.Key)
		}
		v.identity = v.identity || item.identity
		v.extent.Include(item.Key, item.extent)
	}
	// Shared blocks can multiply these past any integer.
	v.extent.Values = min(v.extent.Values, 2*tree.MaxValues)
	v.extent.Text = min(v.extent.Text, 2*tree.MaxText)
	return v
}

// Get returns what one segment of a path names in v, or nil.
func (v *Value) Get(segment string) *Value {
	if v.Kind == tree.Array {
		if i, ok := tree.ParseIndex(segment); ok && i < len(v.Items) {
			return v.Items[i]
		}
		return nil
	}
	for _, item := range v.Items {
		if item.Key == segment {
			return item
		}
	}
	return nil
}

// Find returns what a key path leads to from v, or nil.
func (v *Value) Find(path []string) *Value {
	for _, segment := range path {
		if v = v.Get(segment); v == nil {
			return nil
		}
	}
	return v
}

func (v *Value) isContainer() bool { return v.Kind.IsContainer() }

// isReference reports whether v is a block that is defined elsewhere.
func (v *Value) isReference() bool { return v.block != nil && v.block != v }

func (v *Value) compared() *Value { return cmp.Or(v.canonical, v) }

// comparedKey is the same for all the keys under which a parameter can be written.
func (v *Value) comparedKey() string {
	if v.parameter == nil {
		return v.Key
	}
	return cmp.Or(v.parameter.Name, v.Key)
}

// comparedItems returns a new slice of the items, without the nulls that only spell out a default.
func (v *Value) comparedItems() []*Value {
	return slices.DeleteFunc(slices.Clone(v.Items), func(item *Value) bool {
		return item.Kind == tree.Null && item.parameter != nil && item.parameter.DefaultsToNull
	})
}
