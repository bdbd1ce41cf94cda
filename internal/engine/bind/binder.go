// Package bind checks a tree against the descriptions of parameters, and builds its blocks.
//
// Checking and building are one walk, so they cannot disagree. Checking runs only
// pure constructors; the others run in a second walk, once no mistake is left.
package bind

import (
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Binder makes one set of objects from one tree.
type Binder struct {
	Set          *catalog.Set
	AllowUnknown bool
	Problems     diag.List
	// Blocks are those met so far, children before their parents.
	Blocks []*Block

	byNode   map[*tree.Node]*Block
	buildAll bool
	owner    *Block // the block whose parameters are in hand
}

// outcome is how far a value got. A table or an array gets as far as its worst item.
type outcome uint8

const (
	built   outcome = iota
	unbuilt         // sound in itself, but a block in it has not been built
	faulty
)

// Check checks every block in n.
func (b *Binder) Check(n *tree.Node) {
	switch {
	case n.Marker() != nil:
		if block := b.block(n); b.owner == nil && n != block.Node {
			block.Aliases = append(block.Aliases, n)
		}
	case n.Def() == n || b.owner != nil:
		for _, item := range n.Items {
			b.Check(item)
		}
		b.checkMarkerType(n)
	}
}

// checkMarkerType catches a table that would be a block if its name were a string.
func (b *Binder) checkMarkerType(n *tree.Node) (found bool) {
	for _, item := range n.Items {
		if name, ok := item.Registry(); ok && !item.IsMarker() && b.Set.Registry(name) != nil {
			b.complain(item, diag.BadBlock, "be a component's name, as a string")
			found = true
		}
	}
	return found
}

// Target is a Go value to fill from a node.
type Target struct {
	Node  *tree.Node
	Type  *catalog.Type
	Value reflect.Value
	Rules *catalog.Rules
	Open  bool // the node may have keys that the type lacks
}

// Fill checks the targets and, if nothing at all is wrong, builds what they need and sets them.
// It returns the blocks that they use directly.
func (b *Binder) Fill(targets ...Target) []*Block {
	caller := &Block{}
	b.owner = caller
	defer func() { b.owner, b.buildAll = nil, false }()
	drafts := make([]reflect.Value, len(targets))
	for _, b.buildAll = range []bool{false, true} {
		caller.Children = nil
		result := built
		for i, t := range targets {
			drafts[i] = reflect.New(t.Type.Go).Elem()
			drafts[i].Set(t.Value)
			result = max(result, b.value(t.Node, slot{t.Type, t.Rules, t.Open}, drafts[i]))
		}
		if b.Problems.HasErrors() {
			return nil
		}
		if result == built {
			break
		}
	}
	for i, t := range targets {
		t.Value.Set(drafts[i])
	}
	return caller.Children
}

// complain reports that the value of n is not what it must be.
func (b *Binder) complain(n *tree.Node, code, demand string) *diag.Problem {
	problem := diag.AtValue(n, code, "%s must %s, but is %s%s", n.Label(), demand, n.Describe(), provenance(n))
	problem.Cause = diag.Cause{Origin: n.Def().Origin, Complaint: demand}
	return b.Problems.Add(problem)
}

func provenance(n *tree.Node) string {
	if def := n.Def(); def != n {
		return fmt.Sprintf(" (from %s, defined at %s)", def.Path(), def.Origin)
	}
	return ""
}
