package samplers_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

func newCursor(t testing.TB, prepared *samplers.Prepared, rank, worldSize int) *samplers.Cursor {
	t.Helper()
	cursor, err := prepared.Cursor(samplers.Position{Rank: rank, WorldSize: worldSize})
	require.NoError(t, err)
	return cursor
}

func save(t testing.TB, cursor *samplers.Cursor) string {
	t.Helper()
	state, err := cursor.SaveState()
	require.NoError(t, err)
	return string(state)
}

func restored(t testing.TB, prepared *samplers.Prepared, rank, worldSize int, state string) *samplers.Cursor {
	t.Helper()
	cursor := newCursor(t, prepared, rank, worldSize)
	commit, err := cursor.PrepareRestore([]byte(state))
	require.NoError(t, err)
	commit()
	return cursor
}

func TestResumedAndUninterruptedRunsAreIdentical(t *testing.T) {
	data := withGaps(t, wholeSizes(60))
	for _, s := range settings(t) {
		steady, crashing := newCursor(t, s.prepare(t, data), 1, 3), newCursor(t, s.prepare(t, data), 1, 3)
		for steady.Epoch() < 3 {
			crashing = restored(t, s.prepare(t, data), 1, 3, save(t, crashing))
			require.Equal(t, save(t, steady), save(t, crashing), s)
			require.Equal(t, steady.Remaining(), crashing.Remaining(), s)
			want, ok := steady.Next()
			got, _ := crashing.Next()
			require.Equal(t, want, got, s)
			if !ok {
				require.NoError(t, steady.NextEpoch())
				require.NoError(t, crashing.NextEpoch())
			}
		}
	}
}

func TestCursorsDeliverWhatWasOwedOnOtherRanks(t *testing.T) {
	for i, s := range settings(t) {
		random, prepared := rand.New(rand.NewPCG(4, uint64(i))), s.prepare(t, withGaps(t, wholeSizes(131)))
		first := newCursor(t, prepared, 0, 4)
		require.NoError(t, first.NextEpoch())
		state, owed := save(t, first), batchesAt(t, prepared, samplers.Position{Epoch: 1, WorldSize: 4})
		for range 6 {
			worldSize := 1 + random.IntN(5)
			steps := restored(t, prepared, 0, worldSize, state).Remaining()
			taken, got, states := min(steps, 1+random.IntN(3)), make([][]int, steps*worldSize), []string{}
			for rank := range worldSize {
				cursor := restored(t, prepared, rank, worldSize, state)
				require.Equal(t, []int{1, steps}, []int{cursor.Epoch(), cursor.Remaining()})
				for step := range steps {
					if got[step*worldSize+rank], _ = cursor.Next(); step+1 == taken {
						states = append(states, save(t, cursor))
					}
				}
			}
			requireRedealt(t, owed, got, worldSize, fmt.Sprint(s, state, worldSize))
			if taken == 0 {
				break
			}
			require.Len(t, slices.Compact(states), 1, "every rank saves the same state")
			state, owed = states[0], got[taken*worldSize:]
		}
	}
}

func TestTheEpochAfterAResumeIsLaidOutForTheNewRanks(t *testing.T) {
	prepared := setting{"packed.v1", params{"max_tokens": 300}}.prepare(t, dataset(t, wholeSizes(100)))
	before := newCursor(t, prepared, 0, 4)
	before.Next()
	after, fresh := restored(t, prepared, 1, 3, save(t, before)), newCursor(t, prepared, 1, 3)
	require.NoError(t, after.NextEpoch())
	require.NoError(t, fresh.NextEpoch())
	assert.Equal(t, save(t, fresh), save(t, after))
}

func TestRestoringRefusesAndChangesNothing(t *testing.T) {
	sizes, usual := wholeSizes(30), setting{"sortagrad.v1", params{"batch_size": 2}}
	stateOf := func(s setting, data *samplers.Sizes) string {
		cursor := newCursor(t, s.prepare(t, data), 0, 2)
		cursor.Next()
		return save(t, cursor)
	}
	good := stateOf(usual, dataset(t, sizes))
	edited := func(old, with string) string { return strings.Replace(good, old, with, 1) }
	for name, test := range map[string]struct{ state, want string }{
		"a sample less":               {stateOf(usual, dataset(t, sizes[1:])), "other data"},
		"another size, in like order": {stateOf(usual, dataset(t, slices.Concat([]float64{7.5}, sizes[1:]))), "other data"},
		"samples left out":            {stateOf(usual, withGaps(t, sizes)), "other data"},
		"a seed that shows later":     {stateOf(setting{"sortagrad.v1", params{"batch_size": 2, "seed": 1}}, dataset(t, sizes)), "other parameters"},
		"another sampler":             {stateOf(inOrder, dataset(t, sizes)), "another sampler"},
		"another epoch":               {edited(`"epoch":0`, `"epoch":1`), "other batches"},
		"a negative epoch":            {edited(`"epoch":0`, `"epoch":-1`), "at least 0"},
		"past the end":                {edited(`"batches":1`, `"batches":9`), "took 9 batches"},
		"no ranks":                    {edited(`"world_size":2`, `"world_size":0`), "world size"},
		"no legs":                     {edited(`{"world_size":2,"batches":1}`, ``), "damaged"},
		"a leg with no count":         {edited(`,"batches":1}`, `}`), "damaged"},
		"a null count":                {edited(`"batches":1}`, `"batches":null}`), "damaged"},
		"another kind":                {`{"step":3}`, "another kind"},
		"cut off":                     {good[:len(good)/2], "not a JSON object"},
	} {
		cursor := newCursor(t, usual.prepare(t, dataset(t, sizes)), 0, 2)
		cursor.Next()
		cursor.Next()
		before := save(t, cursor)
		_, err := cursor.PrepareRestore([]byte(test.state))
		assert.ErrorContains(t, err, test.want, name)
		_, err = cursor.PrepareRestore([]byte(good))
		assert.NoError(t, err)
		assert.Equal(t, before, save(t, cursor), "only commit moves the cursor")
	}
}

type pluginParams struct {
	Weights map[string]float64 `toml:"weights,optional" doc:"A table."`
	Source  netip.Addr         `toml:"source,optional" doc:"A value that is read from text."`
}

// plugin has parameters that do not show in its first epoch.
type plugin struct {
	samplers.Sampler
	p pluginParams
}

func (p plugin) Params() any { return p.p }

func TestRestoringNoticesEveryKindOfParameter(t *testing.T) {
	component := registry.Register(samplers.Registry, "plugin.v1", "A plugin.",
		func(p pluginParams) (samplers.Sampler, error) { return &plugin{inOrder.build(t), p}, nil }, registry.Into(registry.Default().Clone()))
	var all []samplers.Sampler
	for _, p := range []pluginParams{
		{}, {Weights: map[string]float64{"a": 1, "b": 2}}, {Weights: map[string]float64{"a": 2, "b": 1}}, {Source: netip.MustParseAddr("192.0.2.1")},
	} {
		sampler, err := component.New(p)
		require.NoError(t, err)
		all = append(all, sampler)
	}
	for _, stop := range []float64{5, 6} {
		all = append(all, setting{"random.v1", params{"batch_size": ramp(t, 2, stop, 1000), "shuffle": false}}.build(t))
	}
	cursor := func(i int) *samplers.Cursor {
		prepared, err := samplers.Prepare(t.Context(), all[i], dataset(t, wholeSizes(9)))
		require.NoError(t, err)
		return newCursor(t, prepared, 0, 1)
	}
	for i := range all {
		for j := range all {
			_, err := cursor(j).PrepareRestore([]byte(save(t, cursor(i))))
			assert.Equal(t, i == j, err == nil, "saved by %d, restored by %d: %v", i, j, err)
		}
	}
}

func FuzzCursorRestore(f *testing.F) {
	prepared := setting{"token_budget.v1", params{"max_tokens": 200}}.prepare(f, withGaps(f, wholeSizes(60)))
	state := save(f, newCursor(f, prepared, 0, 2))
	for _, worldSize := range []int{2, 5, 1} {
		f.Add(state)
		cursor := restored(f, prepared, 0, worldSize, state)
		cursor.Next()
		state = save(f, cursor)
	}
	f.Add(state)
	f.Add(`{"epoch":0,"legs":[null],"data":"","sampler":"","batches":""}`)
	f.Fuzz(func(t *testing.T, state string) {
		var saved struct{ Legs []samplers.Leg }
		_ = json.Unmarshal([]byte(state), &saved) // Only to see how long it would take.
		if slices.ContainsFunc(saved.Legs, func(leg samplers.Leg) bool { return leg.WorldSize > 1<<12 && leg.WorldSize <= 1<<24 }) {
			t.Skip("millions of ranks are valid, but slow")
		}
		cursor := newCursor(t, prepared, 1, 3)
		before := save(t, cursor)
		commit, err := cursor.PrepareRestore([]byte(state))
		require.Equal(t, before, save(t, cursor))
		if err != nil {
			return
		}
		commit()
		twin := restored(t, prepared, 1, 3, save(t, cursor))
		require.Equal(t, cursor.Remaining(), twin.Remaining())
		for batch, ok := cursor.Next(); ok; batch, ok = cursor.Next() {
			again, _ := twin.Next()
			require.NotEmpty(t, batch)
			require.Equal(t, batch, again)
		}
	})
}
