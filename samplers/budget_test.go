package samplers_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

// costs has what a batch takes of the budget, for each sampler that fills one.
var costs = map[string]func(sizes []float64, batch []int) float64{
	"token_budget.v1": func(sizes []float64, batch []int) (longest float64) {
		for _, sample := range batch {
			longest = max(longest, sizes[sample])
		}
		return longest * float64(len(batch))
	},
	"packed.v1": func(sizes []float64, batch []int) (total float64) {
		for _, sample := range batch {
			total += sizes[sample]
		}
		return total
	},
}

// recurring returns the share of the batches that the others have too, in any order.
func recurring(batches, others [][]int) float64 {
	known, count := map[string]bool{}, 0
	for _, batch := range others {
		known[fmt.Sprint(sorted(batch))] = true
	}
	for _, batch := range batches {
		if known[fmt.Sprint(sorted(batch))] {
			count++
		}
	}
	return float64(count) / float64(len(batches))
}

func TestBudgetIsKeptAndEachSampleUsedOnce(t *testing.T) {
	for name, cost := range costs {
		for _, sizes := range [][]float64{wholeSizes(500), fractionalSizes(500), wholeSizes(9), make([]float64, 30), slices.Repeat([]float64{0.1}, 3000)} {
			for _, budget := range []float64{100, 333.3, 1e9} {
				prepared := setting{name, params{"max_tokens": budget}}.prepare(t, dataset(t, sizes))
				for epoch, worldSize := range []int{1, 3, 8} {
					where := fmt.Sprintf("%s, %d samples, budget %v, %d ranks", name, len(sizes), budget, worldSize)
					batches := batchesAt(t, prepared, samplers.Position{Epoch: epoch, WorldSize: worldSize})
					for _, batch := range batches {
						require.LessOrEqual(t, cost(sizes, batch), budget, where)
					}
					used := sorted(batches...)
					require.Len(t, used, max(len(sizes), len(batches)), "repeats only to give each rank a batch: %s", where)
					require.Equal(t, upTo(len(sizes)), slices.Compact(used), where)
				}
			}
		}
	}
}

func TestTokenBudgetKeepsMaxBatchSize(t *testing.T) {
	prepared := setting{"token_budget.v1", params{"max_tokens": 400, "max_batch_size": 6}}.prepare(t, dataset(t, wholeSizes(500)))
	assert.Equal(t, 6, planAt(t, prepared, samplers.Position{WorldSize: 2}).Stats().LargestBatch)
}

func TestRanksGetLikeWork(t *testing.T) {
	for name, cost := range costs {
		for _, sizes := range [][]float64{wholeSizes(3000), fractionalSizes(2000)} {
			prepared := setting{name, params{"max_tokens": 2000}}.prepare(t, dataset(t, sizes))
			for epoch, worldSize := range []int{2, 4, 8, 16} {
				// A step takes as long as its heaviest batch.
				var worked, waited float64
				for step := range slices.Chunk(batchesAt(t, prepared, samplers.Position{Epoch: epoch, WorldSize: worldSize}), worldSize) {
					heaviest := 0.0
					for _, batch := range step {
						worked, heaviest = worked+cost(sizes, batch), max(heaviest, cost(sizes, batch))
					}
					waited += heaviest * float64(worldSize)
				}
				assert.Greater(t, worked/waited, 0.95, "%s on %d ranks", name, worldSize)
			}
		}
	}
}

func TestEachSeedAndEpochMakesOtherBatches(t *testing.T) {
	for name := range costs {
		for _, sizes := range [][]float64{wholeSizes(2000), fractionalSizes(2000), slices.Repeat([]float64{50}, 500)} {
			var earlier [][][]int
			for seed := range 2 {
				prepared := setting{name, params{"max_tokens": 2000, "seed": seed}}.prepare(t, dataset(t, sizes))
				for epoch := range 2 {
					batches := batchesAt(t, prepared, samplers.Position{Epoch: epoch, WorldSize: 2})
					for _, others := range earlier {
						assert.Less(t, recurring(batches, others), 0.15, "%s, seed %d, epoch %d", name, seed, epoch)
					}
					earlier = append(earlier, batches)
				}
			}
		}
	}
}

func TestOversize(t *testing.T) {
	// Samples 1 and 4 are left out, 3 is over the budget and 5 just fills it.
	data, at := withGaps(t, []float64{0, 99, 2, 10.5, 99, 10, 3}), samplers.Position{WorldSize: 1}
	for name := range costs {
		_, err := samplers.Prepare(t.Context(), setting{name, params{"max_tokens": 10}}.build(t), data)
		assert.ErrorContains(t, err, "sample 3 has the size 10.5", name)

		skipping := setting{name, params{"max_tokens": 10, "oversize": "skip"}}
		assert.Equal(t, []int{0, 2, 5, 6}, sorted(batchesAt(t, skipping.prepare(t, data), at)...), name)
		assert.Equal(t, []samplers.Group{{Reason: "unwanted", Samples: []int{1, 4}}, {Reason: "larger than max_tokens", Samples: []int{3}}},
			planAt(t, skipping.prepare(t, data), at).Dropped(), name)
		_, err = samplers.Prepare(t.Context(), skipping.build(t), dataset(t, []float64{11}))
		assert.ErrorContains(t, err, "every sample is larger", name)

		batches := batchesAt(t, setting{name, params{"max_tokens": 10, "oversize": "alone"}}.prepare(t, data), at)
		assert.Contains(t, batches, []int{3}, name)
		assert.Equal(t, []int{0, 2, 3, 5, 6}, sorted(batches...), name)
	}
}
