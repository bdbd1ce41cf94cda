// Package tree holds a config as the stages pass it on: values that know where they came from.
//
// A whole reference, such as b = "${a}", leaves two nodes with one value. The node a is the
// definition, and b is an alias: it has its own key and origin, and shares the items of a.
package tree

import (
	"iter"
	"slices"
	"strings"
	"time"
)

// The keys that start with "@" and name no registry.
const (
	ExtendsKey = "@extends"
	GroupsKey  = "@groups"
	RootKey    = "@root"
)

// JobOutput is the reference to the job's folder. It also stands for that folder where there is no job.
const JobOutput = "${job:output}"

// Kind says what a [Node] holds.
type Kind uint8

// The kinds of node.
const (
	// Invalid stands in for a value whose fault has been reported, so that later stages stay silent.
	Invalid Kind = iota
	Null
	Bool
	Int
	Float
	String
	Time
	Array
	Table
	// Object holds a Go value that a program, not a file, supplied.
	Object
)

// IsContainer reports whether k is a table or an array.
func (k Kind) IsContainer() bool { return k == Table || k == Array }

// Form says how a table or an array was written.
type Form uint8

// The ways to write a table or an array.
const (
	Inline  Form = iota // {a = 1} or [1, 2]
	Header              // [table] or [[array]]
	Dotted              // the a of a.b = 1
	Implied             // the a of [a.b]
	Lost                // text that a syntax error has taken
)

// Node is one value of a config.
type Node struct {
	Key   string // in a table
	Index int32  // the position among its parent's items
	Kind  Kind
	Form  Form
	// IsDefault marks a value that no file has. Its origin is that of the block that lacks it.
	IsDefault bool
	// Only marks a table that was written with "@extends" = { only = ... }. It replaces what it is laid over.
	Only bool
	// Pruned marks a table or an array from which an override has removed an item.
	Pruned bool
	// Referenced is set once a reference has led to the node, or through it.
	Referenced bool
	// Extends marks a table that was written with an "@extends", which composing has taken out.
	Extends bool
	// Task is, while the node's references await resolving, its place from 1 among such nodes.
	Task   int32
	Value  any     // bool, int64, float64, string, time.Time or an Object's value
	Items  []*Node // of a table, in order, or of an array
	Parent *Node
	Origin Origin
	Ref    *Ref // set once a reference in the value has been resolved
	// History is what composing has to remember of a value, or nil. It never changes, so copies share it.
	History *History

	lookup *lookup // only in tables too long to search
}

// History tells how a value was composed.
type History struct {
	// File is the file whose whole tree the value is, or nil.
	File *Source
	// Layers are the values that were merged into it, and MergedBy is the file or the flag that asked for that.
	Layers   []*Node
	MergedBy *Source
	// Over is the reference that a table was laid over. The table's keys are to be set in a copy of its target.
	Over *Node
	// Edits are overrides of keys inside such a copy, which wait until it is made. Each takes the composer.
	Edits []func(composer any)
}

// NewInvalid returns a node that stands in for a value whose fault has been reported.
func NewInvalid() *Node { return &Node{Kind: Invalid} }

// NewScalar returns the node of a bool, an int64, a float64, a string or a time. For nil it returns a null.
func NewScalar(value any) *Node { return &Node{Kind: KindOf(value), Value: value} }

// KindOf returns the kind of a scalar's value.
func KindOf(value any) Kind {
	switch value.(type) {
	case bool:
		return Bool
	case int64:
		return Int
	case float64:
		return Float
	case string:
		return String
	case time.Time:
		return Time
	}
	return Null
}

// lookup finds the items of a long table.
type lookup struct {
	byKey  map[string]*Node
	marked []*Node // those with a key "@REGISTRY"
	lost   []*Node
}

func (l *lookup) add(item *Node) {
	l.byKey[item.Key] = item
	if _, ok := item.Registry(); ok {
		l.marked = append(l.marked, item)
	}
	if item.IsLost() {
		l.lost = append(l.lost, item)
	}
}

// Ref records how a reference gave a node its value.
type Ref struct {
	// Written is the string as the config has it.
	Written string
	// Def is the node that defines the value, if a whole reference passed it on.
	Def *Node
	// Masked is set if an environment variable, or the job's folder, went into the value. It is a
	// string of the config language that means the same and does not show the variable's value.
	Masked string
	// Secret is set if such a variable had a value. The default of an unset one is in the config for all to read.
	Secret bool
	// Untyped marks a variable's text, which may serve as a number or a boolean.
	Untyped bool
	// FromWorkDir marks text that starts with a variable's, so that as a path it starts at the working directory.
	FromWorkDir bool
	// Folder is the job's folder, or else [JobOutput], if that went into the text.
	Folder string
	// Awaited is set on an invalid node that is not at fault, but needs data that has not been read.
	Awaited *Awaited
}

// Awaited stands for a value that only data can tell.
type Awaited struct {
	// Block is the block whose data it is, or else a [ChangedVariable].
	Block *Node
	// Expression is the string that gives the value, with every key path starting at the root.
	Expression string
	// Variables has the values of the environment variables that the expression names, in order.
	Variables []string
}

// ChangedVariable stands for an environment variable that no longer has the value that a config was loaded with.
// Its key is the variable's name.
func ChangedVariable(name string) *Node { return &Node{Kind: Invalid, Key: name} }

// IsChangedVariable reports whether n, which a value awaits, is a [ChangedVariable]. It is false for nil.
func (n *Node) IsChangedVariable() bool { return n != nil && n.Kind == Invalid }

// Awaited returns what stands for the value of n if that needs data, and otherwise nil.
func (n *Node) Awaited() *Awaited {
	if n.Ref == nil {
		return nil
	}
	return n.Ref.Awaited
}

// maxSearched is the length up to which scanning a table beats a map.
const maxSearched = 12

// Get returns a table's value for key, or nil.
func (n *Node) Get(key string) *Node {
	if n.Kind != Table {
		return nil
	}
	if n.lookup != nil {
		return n.lookup.byKey[key]
	}
	for _, item := range n.Items {
		if item.Key == key {
			return item
		}
	}
	return nil
}

// Child returns what one segment of a path names in a table or an array, or nil.
func (n *Node) Child(segment string) *Node {
	if n.Kind != Array {
		return n.Get(segment)
	}
	if i, ok := ParseIndex(segment); ok && i < len(n.Items) {
		return n.Items[i]
	}
	return nil
}

// Add appends item to an array, or to a table that lacks its key, and becomes its parent.
func (n *Node) Add(item *Node) {
	item.Parent = n
	item.Index = int32(len(n.Items))
	n.Items = append(n.Items, item)
	if n.Kind != Table || len(n.Items) <= maxSearched {
		return
	}
	if n.lookup != nil {
		n.lookup.add(item)
		return
	}
	n.lookup = &lookup{byKey: make(map[string]*Node, max(2*len(n.Items), cap(n.Items)))}
	for _, item := range n.Items {
		n.lookup.add(item)
	}
}

// Remove takes item out of the table or the array n.
func (n *Node) Remove(item *Node) {
	n.RemoveFunc(func(other *Node) bool { return other == item })
}

// RemoveFunc takes the items that drop accepts out of the table or the array n.
func (n *Node) RemoveFunc(drop func(*Node) bool) {
	items := n.Items
	n.Items = nil
	n.lookup = nil
	for _, item := range items {
		if !drop(item) {
			n.Add(item)
		}
	}
}

// Become gives n the value of other. It keeps its own place and origin, and shares other's items.
func (n *Node) Become(other *Node) {
	n.Kind = other.Kind
	n.Form = other.Form
	n.Only = other.Only
	n.Value = other.Value
	n.History = other.History
	n.Items = other.Items
	n.lookup = other.lookup
}

// Replace puts other in n's place, under n's key.
func (n *Node) Replace(other *Node) {
	n.Become(other)
	n.Origin = other.Origin
	for _, item := range n.Items {
		item.Parent = n
	}
}

// SetOrigin makes n, and all that it holds, count as written at one place.
func (n *Node) SetOrigin(origin Origin) {
	n.Origin = origin
	for _, item := range n.Items {
		item.SetOrigin(origin)
	}
}

// Clone returns a deep copy of n.
func (n *Node) Clone() *Node {
	clone := *n
	clone.Items = slices.Grow([]*Node(nil), len(n.Items))
	clone.lookup = nil
	for _, item := range n.Items {
		clone.Add(item.Clone())
	}
	return &clone
}

// Def returns the node that defines n's value: n itself, unless a whole reference passed the value on.
func (n *Node) Def() *Node {
	if n.Ref != nil && n.Ref.Def != nil {
		return n.Ref.Def
	}
	return n
}

// RefOfAlias returns the Ref for a node that takes its value from n. It has no Def if the value was worked out.
func (n *Node) RefOfAlias() *Ref {
	var ref Ref
	if n.Ref != nil {
		ref = *n.Ref
	}
	if n.Def().Parent != nil {
		ref.Def = n.Def()
	}
	return &ref
}

// IsAlias reports whether n has its value from another key, by a whole reference.
func (n *Node) IsAlias() bool { return n.Def() != n }

// Masked returns what to show in place of a value that depends on the environment, or "".
func (n *Node) Masked() string {
	if n.Ref == nil {
		return ""
	}
	return n.Ref.Masked
}

// IsSecret reports whether the value of an environment variable went into n.
func (n *Node) IsSecret() bool { return n.Ref != nil && n.Ref.Secret }

// DependsOnEnv reports whether n, or any value inside it, is masked, and whether any is secret.
func (n *Node) DependsOnEnv() (masked, secret bool) {
	for n := range n.All() {
		masked = masked || n.Masked() != ""
		secret = secret || n.IsSecret()
	}
	return masked, secret
}

// All yields n and the values inside it. Of a table that several references share, it yields the items once.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		seen := map[*Node]bool{}
		for unvisited := []*Node{n}; len(unvisited) > 0 && yield(unvisited[0]); unvisited = unvisited[1:] {
			if n := unvisited[0]; len(n.Items) > 0 && !seen[n.Def()] {
				seen[n.Def()] = true
				unvisited = append(unvisited, n.Items...)
			}
		}
	}
}

// IsPlain reports whether n is written in a plain file, whose strings have no references.
func (n *Node) IsPlain() bool { return n.Origin.Source != nil && n.Origin.Source.IsPlain }

// IsLeftBlank reports whether n is a null that YAML or JSON wrote. Trainers write one for a key that is not set.
func (n *Node) IsLeftBlank() bool {
	source := n.Def().Origin.Source
	return n.Kind == Null && source != nil && source.IsNotTOML
}

// Text returns a string's value, or "".
func (n *Node) Text() string {
	text, _ := n.Value.(string)
	return text
}

// IsContainer reports whether n is a table or an array.
func (n *Node) IsContainer() bool { return n.Kind.IsContainer() }

// Keys returns a table's keys in order, without those of lost nodes.
func (n *Node) Keys() []string {
	keys := make([]string, 0, len(n.Items))
	for _, item := range n.Items {
		if !item.IsLost() {
			keys = append(keys, item.Key)
		}
	}
	return keys
}

// Registry returns the registry that n's key names, if it has the form "@REGISTRY".
func (n *Node) Registry() (name string, ok bool) {
	name, ok = strings.CutPrefix(n.Key, "@")
	return name, ok && name != "" && n.Key != ExtendsKey && !n.IsGroupKey() && !strings.HasSuffix(name, gapMark)
}

// IsGroupKey reports whether n is a "@groups" or a "@root". With a string, such a key names a registry like any other.
func (n *Node) IsGroupKey() bool { return (n.Key == GroupsKey || n.Key == RootKey) && n.Kind != String }

// LacksFolder reports whether n is text that needs the folder of a job, and there is no job.
func (n *Node) LacksFolder() bool { return n.Ref != nil && n.Ref.Folder == JobOutput }

// IsMarker reports whether n is a "@REGISTRY" = "NAME" pair, or was one before its reference failed.
func (n *Node) IsMarker() bool {
	_, ok := n.Registry()
	return ok && (n.Kind == String || n.Kind == Invalid)
}

// Marker returns the first "@REGISTRY" key of a block, or nil if n is no block.
func (n *Node) Marker() *Node {
	if n.Kind != Table {
		return nil
	}
	items := n.Items
	if n.lookup != nil {
		items = n.lookup.marked
	}
	for _, item := range items {
		if item.IsMarker() {
			return item
		}
	}
	return nil
}
