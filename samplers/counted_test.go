package samplers_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

func TestABatchSizeScheduleGoesOnFromTheBatchesTakenOnAnyRanks(t *testing.T) {
	data := dataset(t, wholeSizes(2000))
	growing := inOrderBy(ramp(t, 10, 1034, 1024)) // Batch number n has 10 + n samples.
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		cursor := newCursor(t, growing.prepare(t, data), 0, 1+random.IntN(4))
		taken := 0
		for range 4 {
			for range random.IntN(3) {
				count := random.IntN(cursor.Remaining() + 1)
				require.NoError(t, cursor.MoveTo(cursor.Taken()+count))
				taken += count
				cursor = restored(t, growing.prepare(t, data), 0, 1+random.IntN(4), save(t, cursor))
			}
			taken += len(drain(cursor))
			require.NoError(t, cursor.NextEpoch())
			batch, _ := cursor.Next()
			require.Len(t, batch, 10+taken, "seed %d, epoch %d", seed, cursor.Epoch())
			taken++
		}
	}
}

func TestOnlyASamplerThatNeedsTheCountOfBatchesSavesIt(t *testing.T) {
	for _, s := range settings(t) {
		cursor := newCursor(t, s.prepare(t, dataset(t, wholeSizes(50))), 0, 2)
		want := int64(cursor.Remaining())
		if _, isNumber := s.params["batch_size"].(int); isNumber || s.name != "random.v1" {
			want = 0
		}
		next, err := cursor.NextPosition()
		require.NoError(t, err)
		assert.Equal(t, samplers.Position{Epoch: 1, WorldSize: 2, BatchesBefore: want}, next, s)
	}
	_, err := inOrderBy(2).prepare(t, dataset(t, wholeSizes(5))).Plan(samplers.Position{WorldSize: 1, BatchesBefore: -1})
	assert.ErrorContains(t, err, "earlier batches must be at least 0")
}

func TestLooksAtSizes(t *testing.T) {
	for _, s := range settings(t) {
		assert.Equal(t, s.name != "random.v1", samplers.LooksAtSizes(t.Context(), s.build(t)), s)
	}
}

func TestAStateSavedWithoutSizesGoesOnWithThem(t *testing.T) {
	sizes := wholeSizes(600)
	equal, err := samplers.EqualSizes(len(sizes))
	require.NoError(t, err)
	for _, s := range []setting{
		{"token_budget.v1", params{"max_tokens": 100}},
		{"packed.v1", params{"max_tokens": 100}},
		{"length_grouped.v1", params{"batch_size": 7}},
		{"sortagrad.v1", params{"batch_size": 4}},
	} {
		blind := s.prepare(t, equal)
		state := stateAfter(t, blind, 2, 1)
		taken := sorted(batchesAt(t, blind, samplers.Position{WorldSize: 2})[:2]...)
		for _, data := range []*samplers.Sizes{dataset(t, sizes), withGaps(t, sizes)} {
			prepared := s.prepare(t, data)
			_, err := newCursor(t, prepared, 0, 1).PrepareRestore([]byte(state))
			require.ErrorIs(t, err, samplers.ErrOtherSampler)
			require.ErrorContains(t, err, "size 1")

			cursor := rebatched(t, prepared, 0, 1, state, nil)
			first, _ := cursor.Next()
			// A later state of the epoch needs no permission.
			rest := drain(restored(t, s.prepare(t, data), 0, 1, save(t, cursor)))
			assert.Equal(t, drain(cursor), rest, s)
			all := sorted(batchesAt(t, prepared, samplers.Position{WorldSize: 1})...)
			assert.Equal(t, without(all, taken), sorted(append(rest, first)...), s)
			if s.params["max_tokens"] != nil {
				assert.Less(t, len(slices.MaxFunc(rest, func(a, b []int) int { return len(a) - len(b) })), 50, "the budget counts real sizes")
			}
		}

		fewer := newCursor(t, s.prepare(t, dataset(t, sizes[1:])), 0, 1)
		fewer.AllowRebatch(nil)
		_, err = fewer.PrepareRestore([]byte(state))
		assert.ErrorContains(t, err, "other data")
	}
}
