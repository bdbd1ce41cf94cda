package bind

import (
	"fmt"
	"reflect"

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
		b.complain(v.Node, diag.WrongType, "be "+s.Wanted())
		b.Check(v)
		return faulty
	}
	return b.member(v, s.Members[chosen], dst)
}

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
	for _, choice := range t.Choices {
		names = append(names, choice.Text())
	}
	if t.Kind == catalog.String {
		suggestChoice(problem, n, names)
	}
}

func (b *Binder) reportGiven(item *tree.Node) {
	problem := diag.AtKey(item, diag.UnknownParameter, "is given by the program that builds the block, so a config cannot set it")
	b.Problems.Add(problem).About(item.Path())
}
