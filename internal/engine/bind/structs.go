package bind

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// fields binds a table to a struct: a block's parameters, or the caller's own.
func (b *Binder) fields(table *typed.Value, s slot, dst reflect.Value) (result outcome) {
	var misspelt []string
	if !s.open && !s.Open {
		misspelt, result = b.unknownKeys(table, s.Type)
	}
	hasLost := table.Node.HasLost()
	if hasLost {
		result = faulty
	}
	sound := make([]*tree.Node, len(s.Fields)) // the values that have passed their own rules
	for i, field := range s.Fields {
		item := table.Item(field.Key)
		rival := field.Rival(table.Node)
		into := dst.FieldByIndex(field.Index)
		switch {
		case slices.Contains(misspelt, field.Key):
			// The config's value for it is under the misspelt key, which has been reported.
		case rival != nil && item == nil:
			// The field of the key that is written has it.
		case rival != nil && rival.Index < item.Node.Index:
			b.reportRival(item.Node, rival)
			b.Check(item)
			result = faulty
		case item != nil:
			got := b.value(item, slotOf(field), into)
			if got == built {
				sound[i] = item.Node
			}
			result = worse(result, got)
		case hasLost:
			// It may be in the text that a syntax error has taken.
		case field.Optional:
			into.SetZero()
		default:
			b.reportMissing(table.Node, field)
			result = faulty
		}
	}
	result = worse(result, b.compareSiblings(s.Type, sound, dst))
	if result == faulty {
		return faulty
	}
	return worse(result, b.validate(table.Node, s.Type, dst, result))
}

// given returns the value that a table has for key. A null counts as none.
func given(table *tree.Node, key string) *tree.Node {
	if n := table.Get(key); n != nil && n.Kind != tree.Null {
		return n
	}
	return nil
}

// unknownKeys reports the keys that t lacks. It returns the parameters that they seem to mean, so that those are not also reported missing.
func (b *Binder) unknownKeys(table *typed.Value, t *catalog.Type) (misspelt []string, result outcome) {
	for i := range table.Items {
		item := &table.Items[i]
		if item.Node.IsMarker() || t.Field(item.Node.Key) != nil {
			continue
		}
		isGiven := slices.Contains(t.Given, item.Node.Key)
		if t.Others != nil && !isGiven {
			result = worse(result, b.value(item, slotOf(t.Others), reflect.New(t.Others.Type.Go).Elem()))
			continue
		}
		b.Check(item)
		result = faulty
		if isGiven {
			b.reportGiven(item.Node)
		} else if meant, ok := b.reportUnknownKey(table.Node, item.Node, t); ok {
			misspelt = append(misspelt, meant)
		}
	}
	return misspelt, result
}

// reportUnknownKey returns the parameter that the key seems to mean, if the table lacks one that is like it.
func (b *Binder) reportUnknownKey(table, item *tree.Node, t *catalog.Type) (meant string, ok bool) {
	problem := b.Problems.Add(diag.AtKey(item, diag.UnknownParameter, "is not a known key")).About(item.Path())
	if marker := table.Marker(); marker != nil {
		problem.Message = "is not a parameter of " + marker.Describe()
	}
	unset := slices.DeleteFunc(t.Keys(), func(key string) bool { return given(table, key) != nil })
	meant, ok = suggest.Nearest(item.Key, unset)
	if !ok {
		problem.Hint = suggest.KeyHint(item.Key, t.Keys())
		// The key that is meant may be set already, in another file.
		problem.Fix = unlessNameVaries(mend.UnknownKey(item, t.Keys()), table)
		return "", false
	}
	problem.Hint = fmt.Sprintf("did you mean %s?", meant)
	problem.Fix = unlessNameVaries(mend.Misspelt(item, meant, t.Keys()), table)
	return meant, true
}

// atTable returns an error at a block's "@" key, or at the key of a plain table.
func atTable(n *tree.Node, code, format string, args ...any) *diag.Diagnostic {
	problem := diag.AtKey(n, code, format, args...)
	if marker := n.Marker(); marker != nil {
		problem.Source = marker.Origin.Source
		problem.Span = marker.Origin.Whole()
	}
	return problem
}

func (b *Binder) reportMissing(table *tree.Node, field *catalog.Field) {
	path := tree.JoinPath(table.Path(), field.Key)
	problem := b.Problems.Add(atTable(table, diag.MissingParameter, "is missing")).About(path)
	problem.Path = path
	problem.Incomplete = true
	if marker := table.Marker(); marker != nil {
		problem.Message += fmt.Sprintf(", and %s needs it", marker.Describe())
	}
	problem.Hint = fmt.Sprintf("%s is %s", field.Key, field.Type.Wanted())
	if field.Doc != "" {
		problem.Hint += ". " + field.Doc
	}
	problem.Fix = b.addMissing(table, field)
}

// compareSiblings runs the rules between two fields, where both have passed their own.
func (b *Binder) compareSiblings(t *catalog.Type, sound []*tree.Node, dst reflect.Value) (result outcome) {
	valueOf := func(i int) any { return reflect.Indirect(dst.FieldByIndex(t.Fields[i].Index)).Interface() }
	for i, field := range t.Fields {
		if field.Rules == nil || sound[i] == nil {
			continue
		}
		for _, rule := range field.Rules.Siblings {
			other := sound[rule.Sibling]
			if other != nil && !rule.HoldsAgainst(valueOf(i), valueOf(rule.Sibling)) {
				b.reportComparison(sound[i], rule, other)
				result = faulty
				break
			}
		}
	}
	return result
}

func (b *Binder) reportComparison(n *tree.Node, rule catalog.Rule, other *tree.Node) {
	problem := b.complain(n, diag.BadValue, fmt.Sprintf("be %s %s (%s)", rule.Comparison(), other.Key, other.Describe()))
	if n.IsDefault { // Only the other value is written anywhere.
		problem.Source = other.Origin.Source
		problem.Span = other.Origin.Key
		return
	}
	problem.WithRelated(other, other.Key+" is set here")
}
