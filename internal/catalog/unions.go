package catalog

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file holds what only a declared type can be: a union, a tuple, or a choice among constants.

// IsUnion reports whether t takes a value of any one of its members.
func (t *Type) IsUnion() bool { return t.Kind == Any && t.Members != nil }

// IsTuple reports whether t takes an array with one item for each of its members.
func (t *Type) IsTuple() bool { return t.Kind == List && t.Members != nil }

// Item returns the type of an item of a table or an array of type t. It is nil where that is unknown, as t may be.
func (t *Type) Item(item *tree.Node) *Type {
	if t == nil {
		return nil
	}
	if tuple := t.Target(); tuple.IsTuple() && int(item.Index) < len(tuple.Members) {
		return tuple.Members[item.Index].Type
	}
	return t.Child(item.Key)
}

// settled returns the member of a union that has only one, as the type of a table that contains itself has. Any other t, even nil, stays as it is.
func (t *Type) settled() *Type {
	if t != nil && t.Target().IsUnion() && len(t.Target().Members) == 1 {
		return t.Target().Members[0].Type
	}
	return t
}

// Alternatives returns the members of a union, with those of the unions among them, or else t alone.
// None of them is a pointer.
func (t *Type) Alternatives() (alternatives []*Type) {
	if t = t.Target(); !t.IsUnion() {
		return []*Type{t}
	}
	for _, member := range t.Members {
		alternatives = append(alternatives, member.Type.Alternatives()...)
	}
	return alternatives
}

// AsTable returns the type that a plain table has where t is wanted, as far as that is known before the table's values
// are: the only member of a union that a table can be, or else t itself.
func (t *Type) AsTable() *Type {
	if !t.Target().IsUnion() {
		return t
	}
	tables := slices.DeleteFunc(t.Alternatives(), func(member *Type) bool {
		return member.Kind != Struct && member.Kind != Map && member.Kind != Any
	})
	if len(tables) != 1 {
		return t
	}
	return tables[0]
}

// fit is how well a value suits a type. A higher one is better.
type fit uint8

const (
	unfit     fit = iota
	outwardly     // it is of the right kind, and has a mistake inside that is worth reporting
	untyped       // the type takes anything
	shorthand     // a number stands for a block
	converted     // an integer serves as a float, say
	exactly
)

// Choose returns the position of the member of a union that suits n best, or -1 if none does. Of equals, the first wins.
func (s *Set) Choose(union *Type, n *tree.Node) int {
	chosen, _ := s.bestMember(union, n)
	return chosen
}

// IsAmbiguous reports whether a plain table is a sound value of several records of a union, and suits them equally well.
func (s *Set) IsAmbiguous(union *Type, n *tree.Node) bool {
	_, best := s.bestMember(union, n)
	isRival := func(member *Type) bool { return member.Kind == Struct && s.fit(member, n) == best }
	rivals := slices.DeleteFunc(union.Alternatives(), func(member *Type) bool { return !isRival(member) })
	return n.Kind == tree.Table && n.Marker() == nil && best > outwardly && len(rivals) > 1
}

func (s *Set) bestMember(union *Type, n *tree.Node) (chosen int, best fit) {
	chosen = -1
	for i, member := range union.Members {
		got := s.fit(member.Type, n)
		bothFail := got == outwardly && best == outwardly && n.IsContainer() && n.Marker() == nil
		if got > best || (bothFail && s.nearness(member.Type, n) > s.nearness(union.Members[chosen].Type, n)) {
			chosen = i
			best = got
		}
	}
	return chosen, best
}

// nearness tells which of the types that a table or an array fails was meant. A known key counts, and so does a value
// that is among its choices, since such a value often names the kind of the table.
func (s *Set) nearness(t *Type, n *tree.Node) (points int) {
	const forKey, forChoice = 1, 2
	for _, item := range n.Items {
		wanted := t.Item(item)
		if wanted == nil {
			continue
		}
		points += forKey
		if wanted = wanted.Target(); wanted.Choices != nil && !item.IsContainer() && wanted.Allows(item) {
			points += forChoice
		}
	}
	return points
}

func (s *Set) fit(t *Type, n *tree.Node) fit {
	if n.Kind == tree.Null && t.Kind == Pointer {
		return exactly
	}
	t = t.Target()
	switch {
	case t.IsUnion():
		_, best := s.bestMember(t, n)
		return best
	case t.Kind == Any:
		return untyped
	case n.Marker() != nil:
		return s.fitOfBlock(t, n)
	case n.Kind == tree.Array && t.Kind == List, n.Kind == tree.Table && (t.Kind == Map || t.Kind == Struct):
		return s.fitOfItems(t, n)
	}
	got := s.fitOfScalar(t, n)
	if got != unfit && !t.Allows(n) {
		return outwardly
	}
	return got
}

func (s *Set) fitOfBlock(t *Type, n *tree.Node) fit {
	name, _ := n.Marker().Registry()
	registry := s.Registry(name)
	switch {
	case t.Declared == name:
		return exactly
	case t.takesAnyBlock():
		return untyped
	case registry == nil || t.Accepts(registry):
		return outwardly // Nobody knows what the block builds.
	}
	return unfit
}

func (s *Set) fitOfItems(t *Type, n *tree.Node) fit {
	if t.IsTuple() && len(n.Items) != len(t.Members) {
		return outwardly
	}
	isMissing := func(f *Field) bool { return f.Required() && n.Get(f.Key) == nil && f.Rival(n) == nil }
	if slices.ContainsFunc(t.Fields, isMissing) {
		return outwardly
	}
	worst := exactly
	for _, item := range n.Items {
		wanted := t.Item(item)
		switch {
		case wanted == nil:
			return outwardly
		case item.Marker() != nil, item.Kind == tree.Null && t.Kind == Struct:
			// Neither tells one member from another.
		default:
			worst = min(worst, s.fit(wanted, item))
		}
	}
	return max(worst, outwardly)
}

func (s *Set) fitOfScalar(t *Type, n *tree.Node) fit {
	number, isNumber := n.Number()
	_, isWhole := tree.WholeNumber(tree.AsFloat(number))
	switch {
	case t.Kind == Bool && n.Kind == tree.Bool, t.Kind == Int && n.Kind == tree.Int,
		t.Kind == Float && n.Kind == tree.Float, t.Kind == Time && n.Kind == tree.Time,
		t.IsTextual() && n.Kind == tree.String:
		return exactly
	case t.Kind == Float && isNumber, t.Kind == Int && isNumber && isWhole,
		t.Kind == Bool && n.IsUntyped() && (strings.EqualFold(n.Text(), "true") || strings.EqualFold(n.Text(), "false")):
		return converted
	}
	if _, field := s.Shorthand(t); isNumber && field != nil {
		return shorthand
	}
	return unfit
}

// Allows reports whether the scalar n is among the choices of t, if t has any.
func (t *Type) Allows(n *tree.Node) bool {
	number, isNumber := n.Number()
	return t.Choices == nil || slices.ContainsFunc(t.Choices, func(choice *tree.Node) bool {
		if other, ok := choice.Number(); ok && isNumber && choice.Kind != n.Kind {
			return tree.AsFloat(other) == tree.AsFloat(number)
		}
		if choice.Kind == tree.Bool && n.IsUntyped() {
			return strings.EqualFold(n.Text(), choice.Inline())
		}
		return choice.Value == n.Value
	})
}

// choiceTexts returns the choices of t as a config writes them.
func (t *Type) choiceTexts() []string {
	texts := make([]string, len(t.Choices))
	for i, choice := range t.Choices {
		texts[i] = wording.Shorten(choice.Inline())
	}
	return texts
}

// alternativeTexts names all that a union or a choice accepts, each thing once.
func (t *Type) alternativeTexts() (texts []string) {
	for _, member := range t.Alternatives() {
		own := member.choiceTexts()
		if member.Choices == nil {
			own = []string{strings.TrimSuffix(member.Wanted(), ", true or false")} // That would read as two more.
		}
		texts = append(texts, slices.DeleteFunc(own, func(text string) bool { return slices.Contains(texts, text) })...)
	}
	return texts
}

// memberTexts returns a text for each member of t.
func (t *Type) memberTexts(text func(*Type) string) []string {
	texts := make([]string, len(t.Members))
	for i, member := range t.Members {
		texts[i] = text(member.Type)
	}
	return texts
}
