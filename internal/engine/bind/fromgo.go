package bind

import (
	"cmp"
	"math"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

var anyType = &catalog.Type{Kind: catalog.Any, Go: reflect.TypeFor[any]()}

// fromGo turns a Go value into a tree, as far as t lets a config spell it.
func fromGo(v reflect.Value, t *catalog.Type, depth int) *tree.Node {
	t = cmp.Or(t, anyType).Target()
	v = unwrap(v, t)
	switch {
	case !v.IsValid(), v.Kind() == reflect.Func && v.IsNil(), t.Kind == catalog.Path && v.IsZero():
		return &tree.Node{Kind: tree.Null}
	case depth > tree.MaxDepth, isOpaque(v, t):
		// It stays a Go value.
	case v.Kind() == reflect.Bool:
		return tree.NewScalar(v.Bool())
	case v.Kind() == reflect.String:
		return tree.NewScalar(v.String())
	case v.CanInt():
		return tree.NewScalar(v.Int())
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return tree.NewScalar(int64(v.Uint()))
	case v.CanFloat():
		return tree.NewScalar(v.Float())
	default:
		if n := containerFromGo(v, t, depth+1); n != nil {
			return n
		}
	}
	return &tree.Node{Kind: tree.Object, Value: v.Interface()}
}

// unwrap follows interfaces and pointers, up to a pointer that is itself what t wants. For nil it returns the zero Value.
func unwrap(v reflect.Value, t *catalog.Type) reflect.Value {
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		if v.Kind() == reflect.Pointer && !v.IsNil() && v.Type().AssignableTo(t.Go) {
			break
		}
		v = v.Elem()
	}
	return v
}

// isOpaque reports whether v is ready as it is, and no config would spell it out.
func isOpaque(v reflect.Value, t *catalog.Type) bool {
	if t.Kind == catalog.Any {
		isContainer := v.Kind() == reflect.Map || v.Kind() == reflect.Slice
		hasOwnType := v.Type().PkgPath() != ""
		return v.Kind() == reflect.Pointer || (hasOwnType && !isContainer)
	}
	return (t.Kind == catalog.Component || t.Kind.IsParsed()) && v.Type().AssignableTo(t.Go)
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
		for _, key := range catalog.SortedKeys(v) {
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
