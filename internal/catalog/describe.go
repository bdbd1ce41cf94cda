package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
)

var (
	typesMu sync.Mutex
	types   = map[reflect.Type]*Type{}
)

// TypeOf describes a Go type. It fails if no config can fill the type, or a tag in it is wrong.
func TypeOf(goType reflect.Type) (*Type, error) {
	typesMu.Lock()
	defer typesMu.Unlock()
	if t, ok := types[goType]; ok {
		return t, nil
	}
	// Types may contain themselves, so they are published only once all are complete.
	pending := describer{}
	var t *Type
	if err := pending.describe(goType, &t); err != nil {
		return nil, err
	}
	maps.Copy(types, pending)
	return t, nil
}

// describer holds the types that one call of [TypeOf] has begun to describe.
type describer map[reflect.Type]*Type

// describe sets *dst before it descends, so that the rules of a type that contains itself find their way through it.
func (d describer) describe(goType reflect.Type, dst **Type) error {
	if known := cmp.Or(types[goType], d[goType]); known != nil {
		*dst = known
		return nil
	}
	kind, ok := kindOf(goType)
	if !ok || pointsAtItself(goType) {
		return fmt.Errorf("a config cannot fill a %s", goType)
	}
	t := &Type{Kind: kind, Go: goType}
	d[goType] = t
	*dst = t
	switch kind {
	case List, Map, Pointer:
		return d.describe(goType.Elem(), &t.Elem)
	case Struct:
		return d.describeStruct(t)
	}
	return nil
}

func pointsAtItself(t reflect.Type) bool {
	var seen []reflect.Type
	for t.Kind() == reflect.Pointer && !slices.Contains(seen, t) {
		seen = append(seen, t)
		t = t.Elem()
	}
	return t.Kind() == reflect.Pointer
}
