// Package bind is the stage that checks a typed tree, and builds its blocks.
//
// To bind a value is to check it against the type that is wanted, and to store it in a Go variable.
// Checking and building are the same walk, so they cannot disagree. They differ in one thing. While
// checking, only pure constructors run: those that are quick and touch nothing outside themselves.
// Constructors that touch files run in a second walk, after the whole config has passed its checks.
package bind

import (
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Binder makes one set of objects from one typed tree.
type Binder struct {
	Set          *catalog.Set
	AllowUnknown bool
	Problems     diag.List
	// Blocks are those met so far, children before their parents.
	Blocks []*Block
	// Data is nil for values that come from no config.
	Data *Data

	byIndex      []*Block // by the index of the typed block; nil for one that has not been met
	building     bool     // impure constructors may run
	ignoresFiles bool     // rules that look at the file system pass
	owner        *Block   // the block whose parameters are in hand, or nil outside any
}

// outcome is how far binding a value got.
type outcome uint8

const (
	built   outcome = iota
	unbuilt         // sound in itself, but a block in it has not been built
	faulty
)

// worse returns the outcome of a table or an array, which gets only as far as its worst item.
func worse(a, b outcome) outcome { return max(a, b) }

// Check checks every block in v.
func (b *Binder) Check(v *typed.Value) {
	outsideBlocks := b.owner == nil
	switch {
	case v.IsBlock():
		block := b.block(v.Block)
		if outsideBlocks && v.Node != block.Node {
			block.Aliases = append(block.Aliases, v.Node)
		}
	case outsideBlocks && v.Node.IsAlias():
		// Its blocks are checked where they are written.
	default:
		b.checkItems(v)
		b.checkMarkerType(v.Node)
	}
}

func (b *Binder) checkItems(v *typed.Value) {
	for i := range v.Items {
		b.Check(&v.Items[i])
	}
}

// checkMarkerType catches a table that would be a block if its name were a string.
func (b *Binder) checkMarkerType(n *tree.Node) (found bool) {
	for _, item := range n.Items {
		name, ok := item.Registry()
		if ok && !item.IsMarker() && b.Set.Registry(name) != nil {
			b.complain(item, diag.BadBlock, "be a component's name, as a string")
			found = true
		}
	}
	return found
}

// Target is a Go variable to fill from a value of the config.
type Target struct {
	From  typed.Value
	Into  reflect.Value
	Type  *catalog.Type
	Rules *catalog.Rules
	Open  bool // the table may have keys that the type lacks
}

// Fill checks the target and, if nothing at all is wrong, builds what it needs and sets it.
// It returns the blocks that it uses directly.
func (b *Binder) Fill(target Target) []*Block {
	blocks := b.fill(target)
	if b.Problems.HasErrors() {
		b.abandon()
	}
	return blocks
}

// FillMore is [Binder.Fill] for a binder whose objects are in use. It returns the errors and does not keep
// them. It closes nothing, and a block that failed is tried again when it is next needed.
func (b *Binder) FillMore(target Target) diag.List {
	known := b.Problems
	b.Problems = nil
	b.fill(target)
	errs := b.Problems.Without(func(p *diag.Diagnostic) bool { return p.Warning })
	b.Problems = known
	if len(errs) == 0 {
		return nil
	}
	for _, block := range b.Blocks {
		if block.Object == nil && block.canBeBuilt() {
			block.outcome = unbuilt
			block.triedToBuild = false
		}
	}
	return errs
}

// CheckAs returns the errors of a value that is to be of a declared type.
func (b *Binder) CheckAs(v *typed.Value, wanted *catalog.Type) diag.List {
	b.walk(Target{From: *v, Into: reflect.New(wanted.Go).Elem(), Type: wanted}, false)
	if !b.Problems.HasErrors() {
		return nil
	}
	return b.Problems.Without(func(p *diag.Diagnostic) bool { return p.Warning })
}

func (b *Binder) fill(target Target) []*Block {
	value, blocks, result := b.walk(target, false)
	if awaited := b.awaitedBy(&target); awaited != nil && !b.Problems.HasErrors() {
		b.Problems.Add(NeedsData(target.From.Node, awaited))
	}
	if result != built && !b.Problems.HasErrors() {
		value, blocks, _ = b.walk(target, true)
	}
	if b.Problems.HasErrors() {
		return nil
	}
	target.Into.Set(value)
	return blocks
}

// walk binds a copy of the target's variable, so that an error leaves the variable as it was.
// Unless it is building, it runs only pure constructors.
func (b *Binder) walk(target Target, building bool) (value reflect.Value, blocks []*Block, result outcome) {
	caller := &Block{}
	b.owner, b.building = caller, building
	defer func() { b.owner, b.building = nil, false }()

	value = reflect.New(target.Type.Go).Elem()
	value.Set(target.Into) // The fields that are no parameters keep their values.
	result = b.value(&target.From, slot{Type: target.Type, rules: target.Rules, open: target.Open}, value)
	return value, caller.Children, result
}

// complain reports that the value of n is not what it must be. The demand follows "must".
func (b *Binder) complain(n *tree.Node, code, demand string) *diag.Diagnostic {
	problem := diag.AtValue(n, code, "must %s, but is %s", demand, n.Describe()).About(n.Label())
	problem.Cause = diag.Cause{Origin: n.Def().Origin, Complaint: demand}
	addProvenance(problem, n)
	return b.Problems.Add(problem)
}

// addProvenance says where the value of n is written, if a reference brought it to n.
func addProvenance(problem *diag.Diagnostic, n *tree.Node) {
	if !n.IsAlias() {
		return
	}
	def := n.Def()
	problem.Message += fmt.Sprintf(" (from %s, defined at %s)", def.Path(), def.Origin)
	problem.WithRelated(def, def.Path()+" is defined here")
}
