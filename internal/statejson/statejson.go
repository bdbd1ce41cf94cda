// Package statejson holds what the saved states of all components have in common.
package statejson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Decode reads saved state into the struct that state points to. The keys must be exactly
// the struct's and none null, so that another kind's state, or a damaged one, is never half taken.
func Decode(data []byte, state any) error {
	var got, want map[string]json.RawMessage
	if err := json.Unmarshal(data, &got); err != nil {
		return fmt.Errorf("the state is not a JSON object: %w", err)
	}
	blank, err := json.Marshal(state)
	if err := errors.Join(err, json.Unmarshal(blank, &want)); err != nil {
		return err
	}
	gotKeys, wantKeys := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))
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
