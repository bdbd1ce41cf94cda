package bind

import (
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// slot is what is wanted at one place.
type slot struct {
	*catalog.Type
	rules *catalog.Rules
	open  bool
}

func (s slot) item() slot {
	item := slot{Type: s.Elem, open: s.open}
	if s.rules != nil {
		item.rules = s.rules.Items
	}
	return item
}

// value checks n and sets dst.
func (b *Binder) value(n *tree.Node, s slot, dst reflect.Value) outcome {
	switch {
	case n.Kind == tree.Invalid:
		return faulty
	case n.Kind == tree.Null && (s.Kind == catalog.Pointer || s.Kind == catalog.Any):
		dst.SetZero()
		return built
	case s.Kind == catalog.Pointer:
		dst.Set(reflect.New(s.Elem.Go))
		s.Type = s.Elem
		return b.value(n, s, dst.Elem())
	case n.Kind == tree.Object && reflect.TypeOf(n.Value).AssignableTo(s.Go):
		dst.Set(reflect.ValueOf(n.Value))
		if s.Kind == catalog.Component {
			return built
		}
		return b.checkRules(n, s, dst, built)
	case s.Kind == catalog.Any:
		return b.anything(n, s, dst)
	case n.Marker() != nil:
		return b.component(n, s, dst)
	case s.Kind == catalog.Component:
		return b.shorthand(n, s, dst)
	case s.Kind == catalog.Struct && n.Kind == tree.Table:
		return b.fields(n, s.Type, s.open, dst)
	case s.Kind == catalog.Map && n.Kind == tree.Table:
		return b.checkRules(n, s, dst, b.entries(n, s, dst))
	case s.Kind == catalog.List && n.Kind == tree.Array:
		return b.checkRules(n, s, dst, b.elements(n, s, dst))
	}
	if fault := setScalar(n, s.Type, dst); fault != nil {
		b.complain(n, fault.code, fault.demand).WithHint(fault.hint)
		b.checkItems(n)
		return faulty
	}
	return b.checkRules(n, s, dst, built)
}

func (b *Binder) elements(n *tree.Node, s slot, dst reflect.Value) (result outcome) {
	if dst.Kind() == reflect.Slice {
		dst.Set(reflect.MakeSlice(s.Go, len(n.Items), len(n.Items)))
	} else if dst.Len() != len(n.Items) {
		b.complain(n, diag.BadValue, fmt.Sprintf("have exactly %d items", dst.Len()))
		b.checkItems(n)
		return faulty
	}
	for i, item := range n.Items {
		result = max(result, b.value(item, s.item(), dst.Index(i)))
	}
	return result
}

func (b *Binder) entries(n *tree.Node, s slot, dst reflect.Value) (result outcome) {
	dst.Set(reflect.MakeMapWithSize(s.Go, len(n.Items)))
	for _, item := range n.Items {
		if s.rules != nil && s.rules.Keys != nil {
			result = max(result, b.checkKey(item, s.rules.Keys))
		}
		value := reflect.New(s.Elem.Go).Elem()
		result = max(result, b.value(item, s.item(), value))
		dst.SetMapIndex(reflect.ValueOf(item.Key).Convert(s.Go.Key()), value)
	}
	return result
}

func (b *Binder) checkKey(item *tree.Node, rules *catalog.Rules) outcome {
	for _, rule := range rules.Own {
		if !rule.Holds(item.Key) {
			b.Problems.Add(diag.AtKey(item, diag.BadValue, "the key %s must %s", item.Path(), rule.Demand(&catalog.Type{Kind: catalog.String})))
			return faulty
		}
	}
	return built
}

// anything binds n with no type to go by. Blocks are built, and those that nothing here can build stay tables.
func (b *Binder) anything(n *tree.Node, s slot, dst reflect.Value) outcome {
	if n.Marker() == nil {
		return b.plain(n, s, dst)
	}
	block := b.block(n)
	if !b.buildAll || block.Entry != nil && block.Entry.New != nil {
		return b.assign(n, block, s, dst)
	}
	// Such a table is shared as a built object is, or shared blocks would multiply.
	if !block.table.IsValid() {
		block.table = reflect.New(s.Go).Elem()
		block.tableOutcome = b.plain(block.Node, s, block.table)
	}
	dst.Set(block.table.Elem())
	return block.tableOutcome
}

// plain binds n as a map, a slice or a scalar.
func (b *Binder) plain(n *tree.Node, s slot, dst reflect.Value) (result outcome) {
	var container reflect.Value
	switch n.Kind {
	case tree.Table:
		container = reflect.New(reflect.TypeFor[map[string]any]()).Elem()
		result = b.entries(n, slot{Type: &catalog.Type{Go: container.Type(), Elem: s.Type}}, container)
	case tree.Array:
		container = reflect.New(reflect.TypeFor[[]any]()).Elem()
		result = b.elements(n, slot{Type: &catalog.Type{Go: container.Type(), Elem: s.Type}}, container)
	default:
		container = reflect.ValueOf(n.Value)
	}
	dst.Set(container)
	return result
}

// checkRules runs a value's own rules, if it has got far enough for them.
func (b *Binder) checkRules(n *tree.Node, s slot, dst reflect.Value, result outcome) outcome {
	if s.rules == nil || result != built || s.rules.OmitEmpty && dst.IsZero() {
		return result
	}
	value := dst.Interface()
	if s.Kind == catalog.Path || s.Kind == catalog.Text && dst.Kind() == reflect.Struct {
		value = tree.ScalarText(n.Value)
	}
	if !b.obeys(n, s, value) {
		return faulty
	}
	return built
}

// obeys reports the first rule that value breaks, if it breaks one.
func (b *Binder) obeys(n *tree.Node, s slot, value any) bool {
	if s.rules == nil {
		return true
	}
	for _, rule := range s.rules.Own {
		if rule.Holds(value) {
			continue
		}
		problem := b.complain(n, diag.BadValue, rule.Demand(s.Type))
		if nearest, ok := suggest.Nearest(n.Text(), rule.Choices()); ok && n.Masked() == "" {
			problem.Hint = fmt.Sprintf("did you mean %q?", nearest)
		}
		return false
	}
	return true
}
