package bind

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file binds the types that only a declaration has.

// member binds v as one member of a union or a tuple. Dst has the Go type any.
func (b *Binder) member(v *typed.Value, member *catalog.Field, dst reflect.Value) outcome {
	value := reflect.New(member.Type.Go).Elem()
	result := b.value(v, slotOf(member), value)
	dst.Set(value)
	return result
}

func (b *Binder) union(v *typed.Value, s slot, dst reflect.Value) outcome {
	chosen := b.Set.Choose(s.Type, v.Node)
	if chosen < 0 {
		problem := b.complain(v.Node, diag.WrongType, "be "+s.Wanted())
		for _, member := range s.Alternatives() {
			if problem.Hint == "" && member.Choices == nil {
				adviseOnQuotes(problem, v.Node, member.Kind)
			}
		}
		b.Check(v)
		return faulty
	}
	if member := s.Members[chosen].Type.Target(); !v.Node.IsContainer() && !member.Allows(v.Node) {
		b.reportNoChoice(v.Node, s.Type) // Any member's choices may have been meant.
		return faulty
	}
	if v.Node.Kind == tree.Table && isWritten(v.Node) && b.Set.IsAmbiguous(s.Type, v.Node) {
		b.Problems.Add(diag.AtKey(v.Node, diag.BadValue, "fits more than one of the classes that it may be")).About(v.Node.Label()).
			WithHint("set a key that tells them apart, or give each class a field such as kind with one fixed value")
		return faulty
	}
	return b.member(v, s.Members[chosen], dst)
}

// isWritten reports whether the config has set n, or anything inside it.
func isWritten(n *tree.Node) bool { return !n.IsDefault || slices.ContainsFunc(n.Items, isWritten) }

func (b *Binder) tuple(v *typed.Value, s slot, dst reflect.Value) (result outcome) {
	if len(v.Items) != len(s.Members) {
		b.complain(v.Node, diag.BadValue, fmt.Sprintf("have exactly %d items", len(s.Members)))
		b.checkItems(v)
		return faulty
	}
	dst.Set(reflect.MakeSlice(s.Go, len(v.Items), len(v.Items)))
	for i, member := range s.Members {
		result = worse(result, b.member(&v.Items[i], member, dst.Index(i)))
	}
	return result
}

func (b *Binder) reportNoChoice(n *tree.Node, t *catalog.Type) {
	problem := b.complain(n, diag.BadValue, "be "+t.Wanted())
	var names []string
	for _, member := range t.Alternatives() {
		for _, choice := range member.Choices {
			if choice.Kind == tree.String {
				names = append(names, choice.Text())
			}
		}
	}
	suggestChoice(problem, n, names)
}

func (b *Binder) reportRival(item, rival *tree.Node) {
	key := tree.FormatKey(rival.Key)
	problem := diag.AtKey(item, diag.BadValue, "is another name for %s, which is set too", key)
	b.Problems.Add(problem).About(item.Path()).WithHint("keep one of the two").WithRelated(rival, key+" is set here")
}

func (b *Binder) reportGiven(item *tree.Node) {
	problem := diag.AtKey(item, diag.UnknownParameter, "is given by the program that builds the block, so a config cannot set it")
	b.Problems.Add(problem).About(item.Path())
}
