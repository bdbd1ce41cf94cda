package catalog

import (
	"encoding"
	"reflect"
	"time"
)

// Kind says what a parameter accepts.
type Kind uint8

// The kinds of parameter.
const (
	Bool Kind = iota
	Int
	Float
	String
	Duration
	Time
	Text // an encoding.TextUnmarshaler
	Path
	List
	Map
	Struct
	Pointer
	Component
	Any
)

// IsPrimitive reports whether k is a boolean, a number, a string, a duration or a time.
// Those are the kinds that a rule can compare with another parameter.
func (k Kind) IsPrimitive() bool {
	return k == Bool || k == Int || k == Float || k == String || k == Duration || k == Time
}

// IsParsed reports whether a value of kind k has a Go type of its own, which is made from a scalar.
func (k Kind) IsParsed() bool { return k == Duration || k == Time || k == Text || k == Path }

// IsContainer reports whether a value of kind k is written as an array or a table.
func (k Kind) IsContainer() bool { return k == List || k == Map || k == Struct }

// MayHoldBlocks reports whether a leaf of kind k can be a block, or have one inside it.
func (k Kind) MayHoldBlocks() bool { return k == Struct || k == Component || k == Any }

// kindOf returns the kind of a Go type. It reports false if no config can fill the type.
func kindOf(t reflect.Type) (Kind, bool) {
	zero := reflect.Zero(t)
	switch {
	case t.Kind() == reflect.Interface && t.NumMethod() == 0, isVerbatim(t):
		return Any, true
	case isComponent(t):
		return Component, true
	case t == reflect.TypeFor[time.Duration]():
		return Duration, true
	case t == reflect.TypeFor[time.Time]():
		return Time, true
	case t.ConvertibleTo(reflect.TypeFor[FilePath]()):
		return Path, true
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return Text, true
	case zero.CanInt(), zero.CanUint():
		return Int, true
	case zero.CanFloat():
		return Float, true
	case t.Kind() == reflect.Map:
		return Map, t.Key().Kind() == reflect.String
	}
	kind, ok := plainKinds[t.Kind()]
	return kind, ok
}

var plainKinds = map[reflect.Kind]Kind{
	reflect.Bool:    Bool,
	reflect.String:  String,
	reflect.Slice:   List,
	reflect.Array:   List,
	reflect.Struct:  Struct,
	reflect.Pointer: Pointer,
}

// isComponent reports whether only a block can fill a Go type.
func isComponent(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Interface, reflect.Func:
		return true
	case reflect.Pointer, reflect.Struct:
		return len(registriesOf(t)) > 0
	}
	return false
}

// kindWords has each kind's name, as declarations spell it, and the words that say what it accepts.
var kindWords = map[Kind]struct{ name, wanted string }{
	Bool:      {"bool", "a boolean, true or false"},
	Int:       {"int", "an integer"},
	Float:     {"float", "a number"},
	String:    {"string", "a string"},
	Duration:  {"duration", `a duration such as "1h30m"`},
	Time:      {"datetime", "a date or a time"},
	Text:      {"string", "a string"},
	Path:      {"path", "a path, as a string"},
	List:      {"[]any", "an array"},
	Map:       {"table", "a table"},
	Struct:    {"table", "a table"},
	Component: {"block", "a block"},
	Any:       {"any", "any value"},
}
