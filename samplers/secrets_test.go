package samplers_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

type keyedParams struct {
	Size  int
	Key   string
	Keys  []string
	Extra any
	Label string
}

type keyed struct {
	samplers.Sampler
	p keyedParams
}

func (k *keyed) Params() any { return k.p }

const keyedConfig = `
	"@samplers" = "keyed.v1"
	size = "${env:SIZE}"
	key = "Bearer ${env:KEY}"
	keys = ["${env:KEY}"]
	extra = { deep = ["${env:KEY}"] }
	label = "plain"`

func keyedSet(t *testing.T) *registry.Set {
	t.Helper()
	set := registry.Default().Clone()
	registry.Register(samplers.Registry, "keyed.v1", "Has keys.", func(p keyedParams) (samplers.Sampler, error) {
		return &keyed{inOrderBy(p.Size).build(t), p}, nil
	}, registry.Into(set))
	return set
}

func preparedFrom(t *testing.T, set *registry.Set, text, size, key string) *samplers.Prepared {
	t.Helper()
	t.Setenv("SIZE", size)
	t.Setenv("KEY", key)
	cfg, err := config.Parse("s.toml", []byte(text), config.Components(set))
	require.NoError(t, err)
	var sampler samplers.Sampler
	_, err = cfg.Resolve(&sampler)
	require.NoError(t, err)
	prepared, err := samplers.Prepare(t.Context(), sampler, dataset(t, wholeSizes(20)))
	require.NoError(t, err)
	return prepared
}

func TestAStateHasOnlyDigestsOfTextFromVariables(t *testing.T) {
	set := keyedSet(t)
	prepared := preparedFrom(t, set, keyedConfig, "4", "hunter2")
	state := stateAfter(t, prepared, 1, 1)
	signature, err := prepared.Signature()
	require.NoError(t, err)
	for _, saved := range []string{state, string(signature)} {
		assert.NotContains(t, saved, "hunter2")
		assert.Contains(t, saved, `"label":"plain","size":4`)
	}
	// Earlier releases saved the same as a config that writes the text out.
	old := stateAfter(t, preparedFrom(t, set, strings.ReplaceAll(keyedConfig, "${env:KEY}", "hunter2"), "4", ""), 1, 1)
	require.Contains(t, old, "hunter2")

	for _, saved := range []string{state, old} {
		assert.Equal(t, state, save(t, restored(t, prepared, 0, 1, saved)))

		halved := preparedFrom(t, set, keyedConfig, "2", "hunter2")
		_, err := newCursor(t, halved, 0, 1).PrepareRestore([]byte(saved))
		assert.EqualError(t, err, samplers.ErrOtherSampler.Error()+": size was 4, and is 2")
		later := save(t, rebatched(t, halved, 0, 1, saved, set))
		assert.NotContains(t, later, "hunter2")
		assert.Len(t, drain(rebatched(t, halved, 0, 1, later, set)), 8)

		_, err = newCursor(t, preparedFrom(t, set, keyedConfig, "4", "other"), 0, 1).PrepareRestore([]byte(saved))
		assert.EqualError(t, err,
			samplers.ErrOtherSampler.Error()+": extra has changed; key has changed; keys has changed")
	}
}

func TestAChoiceFromAVariableMayChangeInMidEpoch(t *testing.T) {
	const text = "'@samplers' = 'token_budget.v1'\nmax_tokens = '${env:SIZE}'\noversize = '${env:KEY}'"
	state := stateAfter(t, preparedFrom(t, nil, text, "200", "alone"), 1, 1)
	assert.NotContains(t, state, "alone")
	assert.NotEmpty(t, drain(rebatched(t, preparedFrom(t, nil, text, "100", "skip"), 0, 1, state, nil)))
}

func TestAStoredStateWithDigestsOfTextRestores(t *testing.T) {
	state, err := os.ReadFile("testdata/cursor_concealed.json")
	require.NoError(t, err)
	set := keyedSet(t)
	cursor := rebatched(t, preparedFrom(t, set, keyedConfig, "2", "hunter2"), 0, 1, string(state), set)
	assert.Equal(t, upTo(20)[4:], sorted(drain(cursor)...))
}
