// Package statejson holds what the saved states of all components have in common.
package statejson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Decode reads saved state into the struct that state points to. An unknown key, a missing key and
// a null are errors, so that a damaged state, or that of another kind of component, is never half taken.
//
// A field whose json tag says omitzero or omitempty is optional: where its key is missing, the field is left
// as it is. A released state can therefore gain such a field, and what users saved before still restores.
func Decode(data []byte, state any) error {
	var got map[string]json.RawMessage
	if err := json.Unmarshal(data, &got); err != nil {
		return fmt.Errorf("the state is not a JSON object: %w", err)
	}
	gotKeys := slices.Sorted(maps.Keys(got))
	wantKeys := expectedKeys(reflect.TypeOf(state).Elem(), got)
	slices.Sort(wantKeys)
	if !slices.Equal(gotKeys, wantKeys) {
		return fmt.Errorf("the state is of another kind: it has the keys %q, not %q", gotKeys, wantKeys)
	}
	for _, key := range gotKeys {
		if bytes.Equal(got[key], []byte("null")) {
			return fmt.Errorf("the state is damaged: %s is null", key)
		}
	}
	if err := json.Unmarshal(data, state); err != nil {
		return fmt.Errorf("the state is damaged: %w", err)
	}
	return nil
}

// expectedKeys returns the keys of a struct's required fields, and of those optional fields that are present.
func expectedKeys(structType reflect.Type, present map[string]json.RawMessage) []string {
	var keys []string
	for field := range structType.Fields() {
		tag := field.Tag.Get("json")
		if field.Anonymous && tag == "" && field.Type.Kind() == reflect.Struct {
			keys = append(keys, expectedKeys(field.Type, present)...)
			continue
		}
		if !field.IsExported() || tag == "-" {
			continue
		}
		name, rest, _ := strings.Cut(tag, ",")
		key := cmp.Or(name, field.Name)
		options := strings.Split(rest, ",")
		optional := slices.Contains(options, "omitzero") || slices.Contains(options, "omitempty")
		if !optional || present[key] != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// Float is a number that may be infinite. JSON has no infinity, so that is saved as a string.
type Float float64

// MarshalJSON implements [json.Marshaler].
func (f Float) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(f), 0) {
		return json.Marshal(fmt.Sprint(float64(f)))
	}
	return json.Marshal(float64(f))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Float) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
	if err != nil || math.IsNaN(value) {
		return fmt.Errorf("%s is not a number", data)
	}
	*f = Float(value)
	return nil
}
