package catalog

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
)

// ErrIncomplete is wrapped by an error about something that is absent.
var ErrIncomplete = errors.New("the config is incomplete")

// ParamError is a fault that a component lays at one of its parameters.
type ParamError struct {
	Key string
	Err error
	// Known has the keys that would have been right, if the fault is that the last key of Key is none of them.
	Known []string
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
