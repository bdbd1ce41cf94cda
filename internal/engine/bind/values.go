package bind

import (
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// slot is what is wanted at one place.
type slot struct {
	*catalog.Type
	rules *catalog.Rules
	open  bool // a table there may have unknown keys
}

func slotOf(field *catalog.Field) slot {
	return slot{Type: field.Type, rules: field.Rules, open: field.Open}
}

// item returns what is wanted of the items of an array or a map.
func (s slot) item() slot {
	item := slot{Type: s.Elem, open: s.open}
	if s.rules != nil {
		item.rules = s.rules.Items
	}
	return item
}

// value checks v and sets dst.
func (b *Binder) value(v *typed.Value, s slot, dst reflect.Value) outcome {
	n := v.Node
	switch {
	case n.Kind == tree.Invalid:
		return faulty
	case s.IsVerbatim():
		return verbatim(n, dst)
	case s.IsUnion():
		return b.union(v, s, dst)
	case n.Kind == tree.Null && (s.Kind == catalog.Pointer || s.Kind == catalog.Any):
		dst.SetZero()
		return built
	case s.Kind == catalog.Pointer:
		dst.Set(reflect.New(s.Elem.Go))
		s.Type = s.Elem
		return b.value(v, s, dst.Elem())
	case n.Kind == tree.Object && reflect.TypeOf(n.Value).AssignableTo(s.Go):
		dst.Set(reflect.ValueOf(n.Value))
		if s.Kind == catalog.Component {
			return built
		}
		return b.checkRules(n, s, dst, built)
	case s.Kind == catalog.Any:
		return b.anything(v, s, dst)
	case v.IsBlock():
		return b.component(v, s, dst)
	case s.Kind == catalog.Component:
		return b.shorthand(v, s, dst)
	case s.Kind == catalog.Struct && n.Kind == tree.Table:
		return b.fields(v, s, dst)
	case s.Kind == catalog.Map && n.Kind == tree.Table:
		return b.checkRules(n, s, dst, b.entries(v, s, dst))
	case s.IsTuple() && n.Kind == tree.Array:
		return b.checkRules(n, s, dst, b.tuple(v, s, dst))
	case s.Kind == catalog.List && n.Kind == tree.Array:
		return b.checkRules(n, s, dst, b.elements(v, s, dst))
	}
	if b.scalar(n, s.Type, dst) != nil {
		b.checkItems(v)
		return faulty
	}
	if s.Choices != nil && !s.Allows(n) {
		b.reportNoChoice(n, s.Type)
		return faulty
	}
	return b.checkRules(n, s, dst, built)
}

// elements binds an array to a slice, or to a Go array of its length.
func (b *Binder) elements(v *typed.Value, s slot, dst reflect.Value) (result outcome) {
	if dst.Kind() == reflect.Slice {
		dst.Set(reflect.MakeSlice(s.Go, len(v.Items), len(v.Items)))
	} else if dst.Len() != len(v.Items) {
		b.complain(v.Node, diag.BadValue, fmt.Sprintf("have exactly %d items", dst.Len()))
		b.checkItems(v)
		return faulty
	}
	for i := range v.Items {
		result = worse(result, b.value(&v.Items[i], s.item(), dst.Index(i)))
	}
	return result
}

// entries binds a table to a map.
func (b *Binder) entries(v *typed.Value, s slot, dst reflect.Value) (result outcome) {
	dst.Set(reflect.MakeMapWithSize(s.Go, len(v.Items)))
	for i := range v.Items {
		item := &v.Items[i]
		if s.rules != nil && s.rules.Keys != nil {
			result = worse(result, b.checkKey(item.Node, s.rules.Keys))
		}
		value := reflect.New(s.Elem.Go).Elem()
		result = worse(result, b.value(item, s.item(), value))
		dst.SetMapIndex(reflect.ValueOf(item.Node.Key).Convert(s.Go.Key()), value)
	}
	return result
}

func (b *Binder) checkKey(item *tree.Node, rules *catalog.Rules) outcome {
	for _, rule := range rules.Own {
		if !rule.Holds(item.Key) {
			demand := rule.Demand(&catalog.Type{Kind: catalog.String})
			b.Problems.Add(diag.AtKey(item, diag.BadValue, "must %s", demand)).About("the key " + item.Path())
			return faulty
		}
	}
	return built
}

// anything binds v with no type to go by. Blocks are built, and those that nothing here can build stay tables.
func (b *Binder) anything(v *typed.Value, s slot, dst reflect.Value) outcome {
	if !v.IsBlock() {
		return b.plain(v, s, dst)
	}
	block := b.block(v.Block)
	if !b.building || block.canBeBuilt() {
		return b.assign(v.Node, block, s, dst)
	}
	// Such a table is shared as a built object is, or shared blocks would multiply.
	if !block.table.IsValid() {
		block.table = reflect.New(s.Go).Elem()
		block.tableOutcome = b.plain(&v.Block.Written, s, block.table)
	}
	dst.Set(block.table.Elem())
	return block.tableOutcome
}

// plain binds v as a map[string]any, a []any or a scalar.
func (b *Binder) plain(v *typed.Value, s slot, dst reflect.Value) (result outcome) {
	newContainer := func(goType reflect.Type) (reflect.Value, slot) {
		return reflect.New(goType).Elem(), slot{Type: &catalog.Type{Go: goType, Elem: s.Type}}
	}
	switch v.Node.Kind {
	case tree.Table:
		table, wanted := newContainer(reflect.TypeFor[map[string]any]())
		result = b.entries(v, wanted, table)
		dst.Set(table)
	case tree.Array:
		array, wanted := newContainer(reflect.TypeFor[[]any]())
		result = b.elements(v, wanted, array)
		dst.Set(array)
	default:
		dst.Set(reflect.ValueOf(v.Node.Value))
	}
	return result
}

// checkRules runs a value's own rules, if it has got far enough for them.
func (b *Binder) checkRules(n *tree.Node, s slot, dst reflect.Value, sofar outcome) outcome {
	if s.rules == nil || sofar != built {
		return sofar
	}
	if s.rules.OmitEmpty && dst.IsZero() {
		return built
	}
	return b.checkOwnRules(n, s, b.judgeOf(n, s.Kind, dst))
}

// judge reports whether some value passes a rule.
type judge func(catalog.Rule) bool

func judgeOfValue(value any) judge { return func(rule catalog.Rule) bool { return rule.Holds(value) } }

// judgeOf returns the judge of dst, which has been set from n.
func (b *Binder) judgeOf(n *tree.Node, kind catalog.Kind, dst reflect.Value) judge {
	switch {
	case kind == catalog.Path:
		path := dst.Convert(reflect.TypeFor[catalog.FilePath]()).Interface().(catalog.FilePath)
		return func(rule catalog.Rule) bool {
			return (b.ignoresFiles && rule.NeedsFile()) || rule.HoldsForPath(tree.ScalarText(n.Value), path)
		}
	case kind == catalog.Text && dst.Kind() == reflect.Struct:
		// The rules cannot see into a struct, so they judge the text that it was made from.
		return judgeOfValue(tree.ScalarText(n.Value))
	}
	return judgeOfValue(dst.Interface())
}

// checkOwnRules reports the first rule that the value of n breaks, if it breaks one.
func (b *Binder) checkOwnRules(n *tree.Node, s slot, passes judge) outcome {
	for _, rule := range s.rules.Own {
		if !passes(rule) {
			suggestChoice(b.complain(n, diag.BadValue, rule.Demand(s.Type)), n, rule.Choices())
			return faulty
		}
	}
	return built
}

// suggestChoice gives a problem its hint and its fix, if the text of n is like one of the choices.
func suggestChoice(problem *diag.Diagnostic, n *tree.Node, choices []string) {
	if nearest, ok := suggest.Nearest(n.Text(), choices); ok && n.Masked() == "" {
		problem.Hint = fmt.Sprintf("did you mean %q?", nearest)
		problem.Fix = mend.Choice(n, nearest, choices)
	}
}
