package compose

import (
	"slices"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file sets keys under a reference, as val.augment does where val is "${train}". The reference becomes a copy of
// its target with those keys set. That waits until all else is composed, since an override may yet change the target.

// postpone reports whether a key path leads through a reference. If so, the edit is made when that has become a copy.
func (o *overrider) postpone(path []string, edit func(*overrider)) bool {
	n := o.Root
	for _, segment := range path {
		history := historyOf(n)
		if history.Over != nil || expr.MayBeContainer(n) && !o.copies[n] {
			history.Edits = append(slices.Clip(history.Edits), func(composer any) { edit(composer.(*overrider)) })
			n.History = &history
			return true
		}
		if n = n.Child(segment); n == nil {
			break
		}
	}
	return false
}

// MakeCopies is the last step of composing. It turns each reference under which a key is set into a copy.
func (c *Composed) MakeCopies(defaults *typed.Preview) {
	if c.Root != nil && c.sources > 1 {
		o := overrider{loader: newLoader(c), defaults: defaults, copies: map[*tree.Node]bool{}}
		o.copyWithin(c.Root)
	}
}

func awaitsCopy(n *tree.Node) bool {
	return n.History != nil && (n.History.Over != nil || n.History.Edits != nil)
}

func (o *overrider) copyWithin(n *tree.Node) {
	o.makeCopy(n)
	for _, item := range n.Items {
		o.copyWithin(item)
	}
}

// makeCopy gives n its copy, if it awaits one.
func (o *overrider) makeCopy(n *tree.Node) {
	if !awaitsCopy(n) || o.tooLarge {
		return
	}
	if o.copies[n] {
		o.fail(n, diag.Cycle, "%s would be a copy of itself, or of a table that holds it", n.Path())
		n.Become(tree.NewInvalid())
		return
	}
	o.copies[n] = true
	written, reference := *n, *n
	if over := n.History.Over; over != nil {
		reference = *over
		reference.Key, reference.Index, reference.Parent = n.Key, n.Index, n.Parent // Its relative path starts here.
	}
	target := o.targetOf(&reference)
	if n.Kind == tree.Invalid {
		return // It is part of a cycle.
	}
	n.History = nil
	switch {
	case target == nil && n.Marker() == nil:
		n.Replace(&reference) // Resolving it reports what it lacks.
		n.History = nil
		return
	case target != nil && target.IsContainer() && o.fitsCopyOf(target, n):
		n.Replace(expr.Moved(target))
		n.Origin, n.Only, n.History = written.Origin, false, nil
		if written.Kind == tree.Table {
			o.edit(historyOf(&reference).Edits)
			copied, patch := *n, written
			patch.History = nil
			n.Replace(o.mergeLayers([]*tree.Node{&copied, &patch}, nil, n).Clone())
		}
	}
	o.edit(historyOf(&written).Edits)
}

func (o *overrider) edit(edits []func(composer any)) {
	for _, edit := range edits {
		edit(o)
	}
}

// targetOf returns the value that a reference leads to, with its own copies made, or nil if there is no such key.
func (o *overrider) targetOf(reference *tree.Node) *tree.Node {
	target := expr.Foresee(reference, o.Root, func(parent *tree.Node, segment string) *tree.Node {
		child := parent.Child(segment)
		if child == nil {
			return o.defaults.Absent(parent, o.defaults.TypeOf(parent), segment)
		}
		o.makeCopy(child)
		return child
	})
	if target != nil {
		target.Referenced = true
		o.copyWithin(target)
	}
	return target
}

// fitsCopyOf counts a copy towards the limits on size, since copies of copies can double at each step.
func (o *overrider) fitsCopyOf(target, at *tree.Node) bool {
	o.copied.Include(at.Key, newMerger().extent(target))
	if err := o.copied.Check(); err != nil && !o.tooLarge {
		o.fail(at, diag.Limit, "once references are copied, %v", err)
		o.tooLarge = true
	}
	return !o.tooLarge
}
