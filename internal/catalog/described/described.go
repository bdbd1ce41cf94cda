// Package described looks into built objects through the parameters that they tell, as registry.Described
// defines it. It treats a plugin's object and a built-in one alike.
package described

import (
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
)

// Walk visits an object and then, if visit returns true, walks the components among its parameters.
// A pointer is visited once however often it is shared, and objects of the same shape are walked in the same order.
func Walk(object any, visit func(object any) (lookInside bool)) {
	w := walker{visit: visit, seen: map[any]bool{}}
	w.object(object)
}

type walker struct {
	visit func(any) bool
	seen  map[any]bool
}

func (w walker) object(object any) {
	if object == nil {
		return
	}
	if reflect.ValueOf(object).Kind() == reflect.Pointer {
		if w.seen[object] {
			return
		}
		w.seen[object] = true
	}
	if !w.visit(object) {
		return
	}
	if params, t, ok := catalog.ParamsOf(object); ok {
		w.value(params, t)
	}
}

func (w walker) value(v reflect.Value, t *catalog.Type) {
	if v.IsZero() {
		return
	}
	switch t.Kind {
	case catalog.Component:
		w.object(v.Interface())
	case catalog.Pointer:
		w.value(v.Elem(), t.Elem)
	case catalog.Map:
		for _, key := range catalog.SortedKeys(v) {
			w.value(v.MapIndex(key), t.Elem)
		}
	case catalog.List:
		for _, item := range v.Seq2() {
			w.value(item, t.Elem)
		}
	case catalog.Struct:
		for _, field := range t.Fields {
			w.value(v.FieldByIndex(field.Index), field.Type)
		}
	}
}

// HasParam reports whether the object tells its parameters, and has one with the given key.
func HasParam(object any, key string) bool {
	_, t, ok := catalog.ParamsOf(object)
	return ok && t.Field(key) != nil
}

// Integers returns the values of the object's own parameters that are integers or slices of integers.
func Integers(object any) []int64 {
	params, t, ok := catalog.ParamsOf(object)
	if !ok {
		return nil
	}
	var integers []int64
	for _, field := range t.Fields {
		value := reflect.Indirect(params.FieldByIndex(field.Index))
		if !value.IsValid() || field.Type.Leaf().Kind != catalog.Int {
			continue
		}
		if value.CanInt() {
			integers = append(integers, value.Int())
		}
		if value.Kind() == reflect.Slice {
			for _, item := range value.Seq2() {
				if item.CanInt() {
					integers = append(integers, item.Int())
				}
			}
		}
	}
	return integers
}

// IsSet reports whether the object tells its parameters, and has one with the given key that is not zero or false.
func IsSet(object any, key string) bool {
	params, t, ok := catalog.ParamsOf(object)
	return ok && t.Field(key) != nil && !params.FieldByIndex(t.Field(key).Index).IsZero()
}
