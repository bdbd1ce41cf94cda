package statejson_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/state/statejson"
)

type released struct {
	Step int `json:"step"`
	Best statejson.Float
}

// grown is the released state after it has gained fields.
type grown struct {
	released
	Tokens  int             `json:"tokens,omitzero"`
	Sources []string        `json:"sources,omitempty"`
	Last    struct{ N int } `json:"last,omitempty"`
	Cache   int             `json:"-"`
}

func TestAStateCanGainOptionalFields(t *testing.T) {
	old := released{Step: 3, Best: statejson.Float(math.Inf(-1))}
	data, err := json.Marshal(old)
	require.NoError(t, err)
	var restored grown
	require.NoError(t, statejson.Decode(data, &restored))
	assert.Equal(t, grown{released: old}, restored)

	full := grown{released: old, Tokens: 7, Sources: []string{"web"}}
	data, err = json.Marshal(full)
	require.NoError(t, err)
	require.NoError(t, statejson.Decode(data, &restored))
	assert.Equal(t, full, restored)
	assert.ErrorContains(t, statejson.Decode(data, &released{}), "another kind", "an older reader must not lose the new fields")
}

func TestDamagedAndForeignStatesAreRefused(t *testing.T) {
	for data, want := range map[string]string{
		`{"step": 1}`:                            `it has the keys ["step"], not ["Best" "step"]`,
		`{"step": 1, "tokens": 2}`:               `it has the keys ["step" "tokens"], not ["Best" "step" "tokens"]`,
		`{"step": 1, "Best": 0, "other": 2}`:     "another kind",
		`{"step": 1, "Best": 0, "Tokens": 2}`:    "another kind",
		`{"step": 1, "Best": 0, "-": 2}`:         "another kind",
		`{"step": null, "Best": 0}`:              "step is null",
		`{"step": 1, "Best": 0, "tokens": null}`: "tokens is null",
		`{"step": 1, "Best": 0, "tokens": "2"}`:  "damaged",
		`{"step": 1, "Best": "NaN"}`:             "not a number",
		`null`:                                   "another kind",
		`[]`:                                     "not a JSON object",
	} {
		assert.ErrorContains(t, statejson.Decode([]byte(data), &grown{}), want, data)
	}
}
