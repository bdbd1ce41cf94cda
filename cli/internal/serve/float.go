package serve

import (
	"bytes"
	"math"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// float is a number that crosses exactly. JSON has no nan and no inf, so those are strings, which Python's float() reads.
type float float64

// MarshalJSON implements [json.Marshaler].
func (f float) MarshalJSON() ([]byte, error) {
	text := tree.FormatFloat(float64(f))
	if !isFinite(float64(f)) {
		text = strconv.Quote(text)
	}
	return []byte(text), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *float) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
	*f = float(value)
	return err
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
