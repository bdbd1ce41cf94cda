package samplers_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

func rebatched(t testing.TB, prepared *samplers.Prepared, rank, worldSize int, state string, set *registry.Set) *samplers.Cursor {
	t.Helper()
	cursor := newCursor(t, prepared, rank, worldSize)
	cursor.AllowRebatch(set)
	commit, err := cursor.PrepareRestore([]byte(state))
	require.NoError(t, err, state)
	commit()
	return cursor
}

func drain(cursor *samplers.Cursor) (batches [][]int) {
	for batch, ok := cursor.Next(); ok; batch, ok = cursor.Next() {
		batches = append(batches, batch)
	}
	return batches
}

func stateAfter(t testing.TB, prepared *samplers.Prepared, worldSize, taken int) string {
	t.Helper()
	cursor := newCursor(t, prepared, 0, worldSize)
	require.NoError(t, cursor.MoveTo(taken))
	return save(t, cursor)
}

// finish returns the batches that all ranks have left, step by step, and the state after some steps.
func finish(t *testing.T, worldSize int, cursorOf func(rank int) *samplers.Cursor, stop func(steps int) int) (batches [][]int, taken int, state string) {
	t.Helper()
	steps := cursorOf(0).Remaining()
	taken = stop(steps)
	batches = make([][]int, steps*worldSize)
	var states []string
	for rank := range worldSize {
		cursor := cursorOf(rank)
		start := cursor.Taken()
		require.Equal(t, steps, cursor.Remaining())
		for step, batch := range drain(cursor) {
			require.NotEmpty(t, batch)
			batches[step*worldSize+rank] = batch
		}
		require.NoError(t, cursor.MoveTo(start+taken))
		states = append(states, save(t, cursor))
	}
	require.Len(t, slices.Compact(states), 1, "every rank saves the same state")
	return batches, taken, states[0]
}

func distinct(batches ...[]int) []int { return slices.Compact(sorted(batches...)) }

func without(samples, gone []int) []int {
	return slices.DeleteFunc(slices.Clone(samples), func(sample int) bool { return slices.Contains(gone, sample) })
}

// limits returns the most samples and the most padded or total size that a setting allows in a batch, or 0 for no limit.
func (s setting) limits() (count int, size float64) {
	for _, key := range []string{"batch_size", "max_batch_size", "fix_batch_size"} {
		if limit, ok := s.params[key].(int); ok {
			count = limit
		}
	}
	for _, key := range []string{"max_tokens", "max_pixel_nums"} {
		switch limit := s.params[key].(type) {
		case int:
			size = float64(limit)
		case float64:
			size = limit
		}
	}
	return count, size
}

func requireWithinLimits(t *testing.T, s setting, sizes []float64, batch []int) {
	t.Helper()
	var total, longest float64
	for _, index := range batch {
		total += sizes[index]
		longest = max(longest, sizes[index])
	}
	if s.name != "packed.v1" {
		total = longest * float64(len(batch))
	}
	count, size := s.limits()
	require.True(t, count == 0 || len(batch) <= count, "%v: %v", s, batch)
	require.True(t, size == 0 || total <= size || (len(batch) == 1 && s.params["oversize"] == "alone"), "%v: %v", s, batch)
}

func TestRebatchingDeliversWhatIsOwedOnce(t *testing.T) {
	all := settings(t)
	for seed := range 15 * len(all) {
		random := rand.New(rand.NewPCG(5, uint64(seed)))
		sizes := wholeSizes(1 + random.IntN(200))
		data := withGaps(t, sizes)
		stop := func(steps int) int { return min(random.IntN(steps+1), random.IntN(steps+1)) }
		current := seed % len(all)
		worldSize := 1 + random.IntN(5)
		epoch := random.IntN(3)
		batches, taken, state := finish(t, worldSize, func(rank int) *samplers.Cursor {
			cursor, err := all[current].prepare(t, data).Cursor(samplers.Position{Epoch: epoch, Rank: rank, WorldSize: worldSize})
			require.NoError(t, err)
			return cursor
		}, stop)
		owed := without(distinct(batches...), slices.Concat(batches[:taken*worldSize]...))
		allTaken := taken
		left := batches[taken*worldSize:]
		for range 4 {
			changes := random.IntN(3) > 0
			if changes {
				current = (current + 1 + random.IntN(len(all)-1)) % len(all)
			}
			s := all[current]
			worldSize = 1 + random.IntN(5)
			where := fmt.Sprint("seed ", seed, ": ", s, " on ", worldSize, " after ", state)
			batches, taken, state = finish(t, worldSize, func(rank int) *samplers.Cursor {
				restore := restored
				if changes {
					restore = func(t testing.TB, p *samplers.Prepared, rank, worldSize int, state string) *samplers.Cursor {
						return rebatched(t, p, rank, worldSize, state, nil)
					}
				}
				cursor := restore(t, s.prepare(t, data), rank, worldSize, state)
				require.Equal(t, []int{epoch, allTaken}, []int{cursor.Epoch(), cursor.Taken()}, where)
				return cursor
			}, stop)
			if changes {
				want := owed
				if _, limit := s.limits(); limit > 0 && s.params["oversize"] == "skip" {
					want = slices.DeleteFunc(slices.Clone(owed), func(index int) bool { return sizes[index] > limit })
				}
				require.Equal(t, want, distinct(batches...), where)
				require.Len(t, slices.Concat(batches...), max(len(want), len(batches)), "a repeat only fills an empty batch: %s", where)
			} else {
				requireRedealt(t, left, batches, worldSize, where)
			}
			for _, batch := range batches {
				requireWithinLimits(t, s, sizes, batch)
			}
			owed = without(owed, slices.Concat(batches[:taken*worldSize]...))
			allTaken += taken
			if changes || taken > 0 {
				left = batches[taken*worldSize:] // Otherwise the state has not changed.
			}
			require.Less(t, len(state), 2500, "the state stays small")
		}
	}
}

func inOrderBy(batchSize any) setting {
	return setting{"random.v1", params{"batch_size": batchSize, "shuffle": false}}
}

func TestRebatchingUsesTheNewParameters(t *testing.T) {
	data := dataset(t, slices.Repeat([]float64{1}, 19))
	state := stateAfter(t, inOrderBy(4).prepare(t, data), 1, 2)
	for _, test := range []struct {
		to   setting
		want [][]int
		// counted is where a schedule of the batch size stands in the next epoch.
		counted int64
	}{
		{inOrderBy(6), [][]int{{8, 9, 10, 11, 12, 13}, {14, 15, 16, 17, 18}}, 0},
		{inOrderBy(ramp(t, 1, 11, 10)), [][]int{{8, 9, 10}, {11, 12, 13, 14}, {15, 16, 17, 18}}, 2 + 3},
		{setting{"random.v1", params{"batch_size": 7, "shuffle": false, "drop_last": true}}, [][]int{{8, 9, 10, 11, 12, 13, 14}, {15, 16, 17, 18}}, 0},
		{setting{"random.v1", params{"batch_size": 12, "drop_last": true}}, [][]int{upTo(19)[8:]}, 0},
	} {
		prepared := test.to.prepare(t, data)
		cursor := rebatched(t, prepared, 0, 1, state, nil)
		assert.Equal(t, test.want, drain(cursor), test.to)
		fresh, err := prepared.Cursor(samplers.Position{Epoch: 1, WorldSize: 1, BatchesBefore: test.counted})
		require.NoError(t, err)
		require.NoError(t, cursor.NextEpoch())
		assert.Equal(t, save(t, fresh), save(t, cursor), "the next epoch is an ordinary one")
	}
}

func TestARefusalSaysWhatChanged(t *testing.T) {
	data := dataset(t, wholeSizes(50))
	budget := func(p params) setting { return setting{"token_budget.v1", p} }
	const advice = "restore it with the parameters that it was saved with, and save it again"
	const unknown = "the state has only a digest of them, which does not tell what has changed; " + advice
	for _, test := range []struct {
		was, is setting
		want    string
	}{
		{inOrderBy(8), inOrderBy(4), "batch_size was 8, and is 4"},
		{budget(params{"max_tokens": 3000}), budget(params{"max_tokens": 2000}), "max_tokens was 3000, and is 2000"},
		{budget(params{"max_tokens": 300}), budget(params{"max_tokens": 300, "max_batch_size": 2}),
			"max_batch_size was unset, and is 2"},
		{budget(params{"max_tokens": 300, "seed": 1<<62 + 1}), budget(params{"max_tokens": 150}),
			"max_tokens was 300, and is 150; seed was 4611686018427387905, and is 0"},
		{inOrderBy(ramp(t, 2, 8, 10)), inOrderBy(ramp(t, 2, 4, 10)), "batch_size.stop was 8, and is 4"},
		{inOrderBy(8), budget(params{"max_tokens": 300}), "the sampler was random.v1, and is token_budget.v1"},
	} {
		state := stateAfter(t, test.was.prepare(t, data), 2, 1)
		prepared := test.is.prepare(t, data)
		cursor := newCursor(t, prepared, 0, 2)
		for saved, want := range map[string]string{state: test.want, asReleased(state): unknown} {
			_, err := cursor.PrepareRestore([]byte(saved))
			assert.ErrorIs(t, err, samplers.ErrOtherSampler)
			assert.EqualError(t, err, samplers.ErrOtherSampler.Error()+": "+want)
		}
		want := save(t, rebatched(t, prepared, 0, 2, state, nil))
		savedAgain := save(t, restored(t, test.was.prepare(t, data), 0, 2, asReleased(state)))
		assert.Equal(t, want, save(t, rebatched(t, prepared, 0, 2, savedAgain, nil)), "the advice works")
		cursor.AllowRebatch(nil)
		_, err := cursor.PrepareRestore([]byte(asReleased(state)))
		assert.ErrorContains(t, err, advice)
		atStart := asReleased(stateAfter(t, test.was.prepare(t, data), 2, 0))
		assert.Equal(t, save(t, cursor), save(t, rebatched(t, prepared, 0, 2, atStart, nil)))
	}
}

func TestRebatchingRefusesOtherDataAndDamage(t *testing.T) {
	data := dataset(t, wholeSizes(50))
	prepared := inOrderBy(4).prepare(t, data)
	good := save(t, rebatched(t, prepared, 0, 2, stateAfter(t, inOrderBy(8).prepare(t, data), 2, 1), nil))
	edited := func(old, with string) string {
		require.Contains(t, good, old)
		return strings.ReplaceAll(good, old, with)
	}
	for want, state := range map[string]string{
		"other data":           stateAfter(t, inOrderBy(8).prepare(t, dataset(t, wholeSizes(49))), 2, 1),
		"match their digest":   edited(`"batch_size":8`, `"batch_size":7`),
		"batch_size: ":         edited(`"batch_size":8`, `"batch_size":[8]`),
		"is not registered":    edited(`samplers/random.v1","batch_size":8`, `samplers/gone.v1","batch_size":8`),
		"took 99 batches":      edited(`"batches":1}`, `"batches":99}`),
		"gave other batches":   edited(`"world_size":2,"batches":1}`, `"world_size":3,"batches":1}`),
		"lacks its legs":       edited(`"earlier":[`, `"earlier":[null,`),
		"the state is damaged": edited(`{"world_size":2,"batches":1}`, ``),
	} {
		cursor := newCursor(t, prepared, 0, 2)
		cursor.AllowRebatch(nil)
		before := save(t, cursor)
		_, err := cursor.PrepareRestore([]byte(state))
		assert.ErrorContains(t, err, want)
		assert.Equal(t, before, save(t, cursor))
	}
}

// reordered is a sampler whose code can change while its parameters stay, as a plugin's may between two jobs.
type reordered struct {
	samplers.Sampler
	p sizeParams
}

type sizeParams struct {
	Size int `toml:"size"`
}

func (r reordered) Params() any { return r.p }

func TestRebatchingRefusesAnOldSamplerThatNowGivesOtherBatches(t *testing.T) {
	data, set, shuffles := dataset(t, wholeSizes(50)), registry.Default().Clone(), false
	component := registry.Register(samplers.Registry, "reordered.v1", "", func(p sizeParams) (samplers.Sampler, error) {
		return reordered{setting{"random.v1", params{"batch_size": p.Size, "shuffle": shuffles}}.build(t), p}, nil
	}, registry.Into(set))
	sampler, err := component.New(sizeParams{Size: 8})
	require.NoError(t, err)
	old, err := samplers.Prepare(t.Context(), sampler, data)
	require.NoError(t, err)
	state := stateAfter(t, old, 2, 1)
	cursor := rebatched(t, inOrderBy(4).prepare(t, data), 0, 2, state, set)

	// The first samples have been delivered. A replay in another order would deliver them again, and lose others.
	shuffles = true
	for _, saved := range []string{state, save(t, cursor)} {
		_, err = cursor.PrepareRestore([]byte(saved))
		assert.EqualError(t, err, "the cursor was saved with a sampler that gave other batches")
	}
}

type wrapperParams struct {
	Inner   samplers.Sampler   `toml:"inner" doc:"The sampler that does the work."`
	Weights map[string]float64 `toml:"weights,optional" doc:"A table."`
	Source  netip.Addr         `toml:"source,optional" doc:"A value that is read from text."`
	Wait    time.Duration      `toml:"wait,optional" doc:"A duration."`
	Extra   any                `toml:"extra,optional" doc:"Anything."`
	Long    []int              `toml:"long,optional" doc:"A list that may be too long to save."`
	Count   int                `toml:"count,optional" validate:"gte=1" doc:"A number whose zero breaks its rule."`
	Limit   *int               `toml:"limit" doc:"A number whose zero is not its absence."`
	Stages  []struct {
		Rate  float32
		Since time.Time
	} `toml:"stages,optional" doc:"Tables."`
}

type wrapper struct{ p wrapperParams }

func (w *wrapper) Params() any { return w.p }

func (w *wrapper) Prepare(ctx context.Context, sizes *samplers.Sizes) (samplers.Planner, error) {
	return w.p.Inner.Prepare(ctx, sizes)
}

func TestRebatchingAPluginOfAnotherSet(t *testing.T) {
	set := registry.Default().Clone()
	component := registry.Register(samplers.Registry, "wrapper.v1", "A plugin.",
		func(p wrapperParams) (samplers.Sampler, error) { return &wrapper{p}, nil }, registry.Into(set))
	prepare := func(p wrapperParams) *samplers.Prepared {
		sampler, err := component.New(p)
		require.NoError(t, err)
		prepared, err := samplers.Prepare(t.Context(), sampler, dataset(t, wholeSizes(9)))
		require.NoError(t, err)
		return prepared
	}
	state := stateAfter(t, prepare(wrapperParams{
		Inner: inOrderBy(4).build(t), Weights: map[string]float64{"a": 0.1, "b": math.Inf(1)},
		Source: netip.MustParseAddr("192.0.2.1"),
		Wait:   time.Second, Extra: []any{"x", 2}, Long: upTo(5000), Limit: new(0),
		Stages: []struct {
			Rate  float32
			Since time.Time
		}{{Rate: 0.1, Since: time.Unix(1e9, 0).UTC()}, {}},
	}), 1, 1)
	assert.Less(t, len(state), 700)
	second := prepare(wrapperParams{Inner: inOrderBy(2).build(t), Long: upTo(5000), Count: 3})
	cursor := rebatched(t, second, 0, 1, state, set)
	cursor.Next()
	last := prepare(wrapperParams{Inner: inOrderBy(1).build(t), Long: upTo(5000)})
	assert.Equal(t, [][]int{{6}, {7}, {8}}, drain(rebatched(t, last, 0, 1, save(t, cursor), set)))

	cursor = newCursor(t, prepare(wrapperParams{Inner: inOrderBy(2).build(t)}), 0, 1)
	cursor.AllowRebatch(nil)
	_, err := cursor.PrepareRestore([]byte(state))
	assert.ErrorContains(t, err, "give AllowRebatch the set that has it")
	cursor.AllowRebatch(set)
	_, err = cursor.PrepareRestore([]byte(state))
	assert.ErrorContains(t, err, "long: its value has changed, and only a digest of it was saved")
}

func TestRebatchingNeedsTheOldParameters(t *testing.T) {
	prepare := func(batchSize int) *samplers.Prepared {
		silent := struct{ samplers.Sampler }{inOrderBy(batchSize).build(t)}
		prepared, err := samplers.Prepare(t.Context(), silent, dataset(t, wholeSizes(9)))
		require.NoError(t, err)
		return prepared
	}
	cursor := newCursor(t, prepare(2), 0, 1)
	cursor.AllowRebatch(nil)
	_, err := cursor.PrepareRestore([]byte(stateAfter(t, prepare(4), 1, 1)))
	assert.ErrorContains(t, err, "the sampler has no Params method")
}

// Each line of the file is a state of an epoch that has had two samplers before. The file is never rewritten.
func TestStoredRebatchedStatesRestore(t *testing.T) {
	data := withGaps(t, wholeSizes(600))
	all := settings(t)
	var states []string
	for i, s := range all {
		state := stateAfter(t, all[(i+7)%len(all)].prepare(t, data), 1, 1)
		for _, next := range []setting{all[(i+13)%len(all)], s} {
			cursor := rebatched(t, next.prepare(t, data), 0, 3, state, nil)
			cursor.Next()
			state = save(t, cursor)
		}
		states = append(states, state)
	}
	file, err := os.ReadFile("testdata/cursors_rebatched.txt")
	require.NoError(t, err)
	stored := strings.Fields(string(file))
	require.Equal(t, stored, states)
	for i, s := range all {
		assert.Equal(t, stored[i], save(t, restored(t, s.prepare(t, data), 2, 3, stored[i])))
	}
}

func TestMovingBackSavesAnEarlierState(t *testing.T) {
	prepared := inOrderBy(2).prepare(t, dataset(t, wholeSizes(20)))
	cursor := restored(t, prepared, 0, 1, stateAfter(t, prepared, 2, 3))
	cursor.Next()
	want := save(t, cursor)
	ahead := drain(cursor)
	require.NoError(t, cursor.MoveTo(4))
	assert.Equal(t, want, save(t, cursor))
	assert.Equal(t, ahead, drain(cursor))
	assert.EqualError(t, cursor.MoveTo(2), "the cursor can move to between 3 and 7 batches taken, but not to 2")
	assert.Error(t, cursor.MoveTo(8))
	assert.Equal(t, 7, cursor.Taken())
}
