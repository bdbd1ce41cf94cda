package bind

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Build builds an entry from Go values: its parameter struct, or a map with string keys.
// They go through the same checks as a config's.
func Build(set *catalog.Set, entry *catalog.Entry, params any) (any, error) {
	n := fromGo(reflect.ValueOf(params), entry.Params, 0)
	n.Kind = tree.Table
	n.Add(&tree.Node{Kind: tree.String, Key: "@" + entry.Registry.Name, Value: entry.Name})
	b := &Binder{Set: set, buildAll: true}
	block := b.block(n)
	if err := asError(b.Problems); err != nil {
		return nil, fmt.Errorf("%s: %w", entry.Name, err)
	}
	if block.Object == nil {
		return nil, fmt.Errorf("%s is declared, and this program has no code that builds it", entry.Name)
	}
	return block.Object, nil
}

func asError(problems diag.List) error {
	var errs []error
	for _, p := range problems {
		switch {
		case p.Warning:
		case p.Err != nil:
			errs = append(errs, p.Err)
		case p.Hint != "":
			errs = append(errs, fmt.Errorf("%s (%s)", p.Message, p.Hint))
		default:
			errs = append(errs, errors.New(p.Message))
		}
	}
	return errors.Join(errs...)
}

var anyType = &catalog.Type{Kind: catalog.Any, Go: reflect.TypeFor[any]()}

// fromGo turns a Go value into a tree, as far as t lets a config spell it.
func fromGo(v reflect.Value, t *catalog.Type, depth int) *tree.Node {
	t = cmp.Or(t, anyType).Target()
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer && (v.IsNil() || !v.Type().AssignableTo(t.Go)) {
		v = v.Elem()
	}
	switch {
	case !v.IsValid(), v.Kind() == reflect.Func && v.IsNil(), t.Kind == catalog.Path && v.IsZero():
		return &tree.Node{Kind: tree.Null}
	case depth > tree.MaxDepth, isOpaque(v, t):
	case v.Kind() == reflect.Bool:
		return &tree.Node{Kind: tree.Bool, Value: v.Bool()}
	case v.Kind() == reflect.String:
		return &tree.Node{Kind: tree.String, Value: v.String()}
	case v.CanInt():
		return &tree.Node{Kind: tree.Int, Value: v.Int()}
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return &tree.Node{Kind: tree.Int, Value: int64(v.Uint())}
	case v.CanFloat():
		return &tree.Node{Kind: tree.Float, Value: v.Float()}
	default:
		if n := containerFromGo(v, t, depth+1); n != nil {
			return n
		}
	}
	return &tree.Node{Kind: tree.Object, Value: v.Interface()}
}

// isOpaque reports whether v is ready as it is, and no config would spell it out.
func isOpaque(v reflect.Value, t *catalog.Type) bool {
	if t.Kind == catalog.Any {
		return v.Kind() != reflect.Map && v.Kind() != reflect.Slice && v.Type().PkgPath() != "" || v.Kind() == reflect.Pointer
	}
	return (t.Kind == catalog.Component || t.Kind >= catalog.Duration && t.Kind <= catalog.Path) && v.Type().AssignableTo(t.Go)
}

func containerFromGo(v reflect.Value, t *catalog.Type, depth int) *tree.Node {
	n := &tree.Node{Kind: tree.Table}
	add := func(key string, value reflect.Value) {
		item := fromGo(value, t.Child(key), depth)
		item.Key = key
		n.Add(item)
	}
	switch {
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		n.Kind = tree.Array
		for _, item := range v.Seq2() {
			add("", item)
		}
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		for _, key := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) }) {
			add(key.String(), v.MapIndex(key))
		}
	case v.Type() == t.Go && t.Kind == catalog.Struct:
		for _, f := range t.Fields {
			if field := v.FieldByIndex(f.Index); !f.Optional || !field.IsZero() {
				add(f.Key, field)
			}
		}
	default:
		return nil
	}
	return n
}

// SetDefaults gives the fields of dst, a struct of type t, their defaults.
func SetDefaults(set *catalog.Set, t *catalog.Type, dst reflect.Value) {
	b := &Binder{Set: set, buildAll: true}
	for _, f := range t.Fields {
		switch field := dst.FieldByIndex(f.Index); {
		case f.Default != nil:
			b.value(f.StandIn(&tree.Node{}), slot{f.Type, f.Rules, f.Open}, field)
		case f.Type.Kind == catalog.Struct:
			SetDefaults(set, f.Type, field)
		}
	}
}

// CheckDefaults returns an error if a default anywhere in t breaks its own type or rules.
func CheckDefaults(set *catalog.Set, t *catalog.Type) error {
	// Packages register in any order, so a default may name a component that is still to come.
	b := &Binder{Set: set, AllowUnknown: true}
	seen := map[*catalog.Type]bool{}
	var check func(t *catalog.Type)
	check = func(t *catalog.Type) {
		if t = t.Leaf(); seen[t] {
			return
		}
		seen[t] = true
		for _, f := range t.Fields {
			_, shorthand := set.Shorthand(f.Type.Leaf())
			early := f.Type.Leaf().Kind == catalog.Component && shorthand == nil
			if f.Default != nil && !early {
				b.value(f.StandIn(&tree.Node{}), slot{f.Type, f.Rules, f.Open}, reflect.New(f.Type.Go).Elem())
			}
			check(f.Type)
		}
	}
	check(t)
	if err := asError(b.Problems); err != nil {
		return fmt.Errorf("bad default: %w", err)
	}
	return nil
}
