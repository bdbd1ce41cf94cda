package serve

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/syntax/tree"
)

type valuesResult struct {
	// Value is what resolve prints as JSON, in which dates, nan and inf are strings.
	Value json.RawMessage `json:"value"`
	// Floats and Times are the places of those strings. A place is the keys and indexes that lead to it.
	Floats [][]any `json:"floats"`
	Times  [][]any `json:"times"`
}

func values(c *loaded, p pathParams) (*valuesResult, error) {
	meaning, err := c.checked.Meaning(p.Path)
	if err != nil {
		return nil, err
	}
	text, err := meaning.JSON(export.Style{})
	if err != nil {
		return nil, err
	}
	result := &valuesResult{Value: text, Floats: [][]any{}, Times: [][]any{}}
	result.findStrings(meaning, []any{})
	return result, nil
}

// findStrings records the places in v, which is at place, of the values that JSON can only have as strings.
func (r *valuesResult) findStrings(v *export.Value, place []any) {
	switch scalar := v.Scalar.(type) {
	case float64:
		if !isFinite(scalar) {
			r.Floats = append(r.Floats, slices.Clone(place))
		}
	case time.Time:
		r.Times = append(r.Times, slices.Clone(place))
	}
	for i, item := range v.Items {
		if v.Kind == tree.Array {
			r.findStrings(item, append(place, i))
		} else {
			r.findStrings(item, append(place, item.Key))
		}
	}
}

type fingerprintParams struct {
	Path   string   `json:"path"`
	Ignore []string `json:"ignore"`
}

// fingerprint and lint check the config anew, so that their answers are those of the
// commands, whatever has been built since and whatever scores it has been given.
func fingerprint(c *loaded, p fingerprintParams) (string, error) {
	return c.checked.Config().WithoutData().Check().Fingerprint(p.Path, p.Ignore...)
}

func lint(c *loaded, _ nothing) (reported, error) {
	return reported(c.checked.Config().Check().Lint()), nil
}
