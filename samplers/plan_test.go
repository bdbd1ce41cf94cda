package samplers_test

import (
	"context"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

var inOrder = setting{"random.v1", params{"batch_size": 2, "shuffle": false}}

func TestPrepareRefuses(t *testing.T) {
	sampler, data := inOrder.build(t), dataset(t, wholeSizes(5))
	_, err := samplers.Prepare(t.Context(), nil, data)
	assert.ErrorContains(t, err, "both a sampler and a dataset")
	_, err = samplers.Prepare(t.Context(), sampler, &samplers.Sizes{})
	assert.ErrorContains(t, err, "no samples")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = samplers.Prepare(ctx, sampler, data)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestPlanRefusesBadPositions(t *testing.T) {
	prepared := inOrder.prepare(t, dataset(t, wholeSizes(8)))
	for want, at := range map[string]samplers.Position{
		"the world size must be from 1":     {},
		"the rank must be from 0 to 1":      {Rank: 2, WorldSize: 2},
		"the rank must be from 0 to 0":      {Rank: -1, WorldSize: 1},
		"the epoch must be at least 0":      {Epoch: -1, WorldSize: 1},
		"in an earlier leg, the world size": {WorldSize: 1, Done: []samplers.Leg{{}}},
		"leg 1 took -1 batches":             {WorldSize: 1, Done: []samplers.Leg{{WorldSize: 1, Batches: -1}}},
		"leg 2 took 3 batches":              {WorldSize: 1, Done: []samplers.Leg{{WorldSize: 2, Batches: 1}, {WorldSize: 1, Batches: 3}}},
	} {
		_, err := prepared.Plan(at)
		assert.ErrorContains(t, err, want)
	}
}

func TestBatchesAreTheCallersToKeep(t *testing.T) {
	for _, s := range settings(t) {
		at := samplers.Position{WorldSize: 2, Done: []samplers.Leg{{WorldSize: 3}}}
		plan := planAt(t, s.prepare(t, withGaps(t, wholeSizes(300))), at)
		var kept [][]int
		for _, batch := range plan.All() {
			kept = append(kept, batch)
		}
		for i, batch := range kept {
			require.Equal(t, plan.Batch(i), batch, s)
			clear(append(batch, 0))
			clear(plan.Batch(i))
		}
		assert.Panics(t, func() { plan.Batch(plan.Len()) })
	}
}

func TestPlansCanBeMadeConcurrently(t *testing.T) {
	data := dataset(t, wholeSizes(100))
	for _, s := range settings(t) {
		shared, alone := s.prepare(t, data), s.prepare(t, data)
		var group sync.WaitGroup
		for epoch := range 4 {
			at := samplers.Position{Epoch: epoch, WorldSize: 1 + epoch%2}
			want := planAt(t, alone, at).Stats()
			group.Go(func() {
				if plan, err := shared.Plan(at); assert.NoError(t, err) {
					assert.Equal(t, want, plan.Stats(), s)
				}
			})
		}
		group.Wait()
	}
}

func TestStats(t *testing.T) {
	// The ranks get {0, 2} {4} and {1, 3} {0}.
	plan := planAt(t, inOrder.prepare(t, dataset(t, []float64{1, 2, 5, 4, 1})), samplers.Position{WorldSize: 2})
	stats := plan.Stats()
	assert.InDelta(t, 1-14.0/20, stats.Padding, 1e-12)
	stats.Padding = 0
	assert.Equal(t, samplers.Stats{
		WorldSize: 2, BatchesPerRank: 2, Batches: 4, Samples: 6, Repeated: 1, LargestBatch: 2, LargestPaddedSize: 10, LargestTotalSize: 6,
	}, stats)
}

func TestPaddingCyclesWithFewerSamplesThanRanks(t *testing.T) {
	prepared := inOrder.prepare(t, dataset(t, wholeSizes(2)))
	assert.Equal(t, [][]int{{0}, {1}, {0}, {1}, {0}}, batchesAt(t, prepared, samplers.Position{WorldSize: 5}))
}

func TestDroppedSamplesComeWithTheReason(t *testing.T) {
	for _, test := range []struct {
		setting
		sizes   []float64
		ranks   int
		reason  string
		samples []int
	}{
		{setting{"random.v1", params{"batch_size": 2, "shuffle": false, "drop_last": true}}, []float64{3, 2, 1}, 1, "drop_last", []int{2}},
		{setting{"sortagrad.v1", params{"batch_size": 2, "drop_last": true}}, []float64{3, 2, 1}, 1, "drop_last", []int{0}},
		{setting{"bucket.v1", params{"fix_batch_size": 2, "oversize": "skip", "seps": []int{10}}}, []float64{1, 50, 2}, 1, "fewer than fix_batch_size", []int{1}},
		{setting{"bucket.v1", params{"max_pixel_nums": 40, "oversize": "skip", "seps": []int{10}}}, []float64{1, 50, 2}, 1, "over max_pixel_nums", []int{1}},
		{setting{"bucket.v1", params{"max_pixel_nums": 999, "min_batch_size": 2, "seps": []int{10}}}, []float64{1, 50, 2}, 1, "fewer than min_batch_size", []int{1}},
		{setting{"bucket.v1", params{"fix_batch_size": 1, "seps": []int{10}}}, []float64{1}, 2, "left over", []int{0}},
	} {
		dropped := planAt(t, test.prepare(t, dataset(t, test.sizes)), samplers.Position{WorldSize: test.ranks}).Dropped()
		require.Len(t, dropped, 1, test.setting)
		assert.Contains(t, dropped[0].Reason, test.reason)
		assert.Equal(t, test.samples, dropped[0].Samples, test.setting)
	}
}

func TestSeedPlusEpochMustFitIn32Bits(t *testing.T) {
	data := dataset(t, wholeSizes(40))
	for name, p := range map[string]params{
		"sortagrad.v1":      {"batch_size": 2, "sortagrad": false},
		"random.v1":         {"batch_size": 2},
		"length_grouped.v1": {"batch_size": 2},
		"bucket.v1":         {"fix_batch_size": 2, "oversize": "skip", "seps": []int{50}},
	} {
		p["seed"] = int64(math.MaxUint32)
		want := batchesAt(t, setting{name, p}.prepare(t, data), samplers.Position{WorldSize: 1})
		p["seed"] = int64(math.MaxUint32 - 1)
		prepared := setting{name, p}.prepare(t, data)
		assert.Equal(t, want, batchesAt(t, prepared, samplers.Position{Epoch: 1, WorldSize: 1}), name)
		for _, epoch := range []int{2, math.MaxInt} {
			_, err := prepared.Plan(samplers.Position{Epoch: epoch, WorldSize: 1})
			assert.ErrorContains(t, err, "seed + epoch must be from 0 to 4294967295", name)
		}
	}
}
