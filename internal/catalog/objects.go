package catalog

import (
	"cmp"
	"reflect"
	"slices"
)

// ParamError is a fault that a component lays at one of its parameters.
type ParamError struct {
	Key string
	Err error
}

// Error returns the key and the fault.
func (e *ParamError) Error() string { return e.Key + ": " + e.Err.Error() }

// Unwrap returns the fault.
func (e *ParamError) Unwrap() error { return e.Err }

// ParamsOf returns an object's parameters and their description, if the object tells them.
func ParamsOf(object any) (reflect.Value, *Type, bool) {
	described, ok := object.(interface{ Params() any })
	if !ok {
		return reflect.Value{}, nil, false
	}
	params := reflect.Indirect(reflect.ValueOf(described.Params()))
	if params.Kind() != reflect.Struct {
		return reflect.Value{}, nil, false
	}
	t, err := TypeOf(params.Type())
	return params, t, err == nil
}

// SortedKeys returns the keys of a map whose keys are strings, in order.
func SortedKeys(m reflect.Value) []reflect.Value {
	return slices.SortedFunc(m.Seq(), func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
}

// Walk visits an object and, as far as [ParamsOf] shows them, the components inside it.
// One that is shared is visited once, and objects of the same shape are walked in the same order.
func Walk(object any, visit func(object any)) {
	w := walker{visit, map[any]bool{}}
	w.object(object)
}

type walker struct {
	visit func(any)
	seen  map[any]bool
}

func (w walker) object(object any) {
	if reflect.ValueOf(object).Kind() == reflect.Pointer {
		if w.seen[object] {
			return
		}
		w.seen[object] = true
	}
	w.visit(object)
	if params, t, ok := ParamsOf(object); ok {
		w.value(params, t)
	}
}

func (w walker) value(v reflect.Value, t *Type) {
	switch {
	case v.IsZero():
	case t.Kind == Component:
		w.object(v.Interface())
	case t.Kind == Pointer:
		w.value(v.Elem(), t.Elem)
	case t.Kind == Map:
		for _, key := range SortedKeys(v) {
			w.value(v.MapIndex(key), t.Elem)
		}
	case t.Kind == List:
		for _, item := range v.Seq2() {
			w.value(item, t.Elem)
		}
	case t.Kind == Struct:
		for _, f := range t.Fields {
			w.value(v.FieldByIndex(f.Index), f.Type)
		}
	}
}
