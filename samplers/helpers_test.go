package samplers_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
)

type params = map[string]any

// setting is a sampler as a config names it.
type setting struct {
	name   string
	params params
}

func (s setting) String() string { return fmt.Sprint(s.name, " ", s.params) }

func (s setting) build(t testing.TB) samplers.Sampler {
	t.Helper()
	sampler, err := samplers.Registry.Build(registry.Default(), s.name, s.params)
	require.NoError(t, err)
	return sampler
}

func (s setting) prepare(t testing.TB, data samplers.Dataset) *samplers.Prepared {
	t.Helper()
	prepared, err := samplers.Prepare(t.Context(), s.build(t), data)
	require.NoError(t, err)
	return prepared
}

// ramp is a batch size that goes from start to stop in so many steps.
func ramp(t testing.TB, start, stop float64, steps int) schedules.Schedule {
	t.Helper()
	schedule, err := schedules.Registry.Build(registry.Default(), "linear.v1", params{"start": start, "stop": stop, "steps": steps})
	require.NoError(t, err)
	return schedule
}

// settings has every sampler, with parameters that suit one size from 1 to 100.
func settings(t testing.TB) []setting {
	return []setting{
		{"sortagrad.v1", params{"batch_size": 4}},
		{"sortagrad.v1", params{"batch_size": 1}},
		{"sortagrad.v1", params{"batch_size": 5, "sortagrad": false, "drop_last": true}},
		{"sortagrad.v1", params{"batch_size": 3, "shuffle_method": "instance_shuffle", "drop_last": true, "seed": 9}},
		{"sortagrad.v1", params{"batch_size": 200, "shuffle": false}},
		{"bucket.v1", params{"max_pixel_nums": 400, "oversize": "skip", "seps": []int{10}}},
		{"bucket.v1", params{"max_pixel_nums": 250, "oversize": "skip", "min_batch_size": 3, "seps": []float64{12.5}}},
		{"bucket.v1", params{"fix_batch_size": 4, "oversize": "skip", "seps": []int{50}}},
		{"random.v1", params{"batch_size": 4}},
		{"random.v1", params{"batch_size": 7, "shuffle": false, "drop_last": true}},
		{"random.v1", params{"batch_size": ramp(t, 1, 9, 40)}},
		{"random.v1", params{"batch_size": ramp(t, 9, 0, 40), "drop_last": true}},
		{"length_grouped.v1", params{"batch_size": 4}},
		{"length_grouped.v1", params{"batch_size": 3, "drop_last": true, "seed": 1}},
		{"token_budget.v1", params{"max_tokens": 400}},
		{"token_budget.v1", params{"max_tokens": 95, "max_batch_size": 3, "oversize": "skip"}},
		{"token_budget.v1", params{"max_tokens": 60.5, "oversize": "alone", "seed": -1}},
		{"packed.v1", params{"max_tokens": 400}},
		{"packed.v1", params{"max_tokens": 95, "oversize": "skip"}},
		{"packed.v1", params{"max_tokens": 60.5, "oversize": "alone", "seed": -1}},
	}
}

// wholeSizes returns sizes from 1 to 100. The first is small, so that no setting leaves out every sample.
func wholeSizes(count int) []float64 {
	random, sizes := rand.NewPCG(1, uint64(count)), make([]float64, count)
	for i := range sizes {
		sizes[i] = float64(1 + random.Uint64()%100)
	}
	sizes[0] = 7
	return sizes
}

// fractionalSizes returns sizes from 1 to 100 in thousandths, few of which a float holds exactly.
func fractionalSizes(count int) []float64 {
	random, sizes := rand.NewPCG(2, uint64(count)), make([]float64, count)
	for i := range sizes {
		sizes[i] = float64(1000+random.Uint64()%99_000) / 1000
	}
	return sizes
}

func dataset(t testing.TB, sizes []float64) *samplers.Sizes {
	t.Helper()
	data, err := samplers.NewSizes(sizes)
	require.NoError(t, err)
	return data
}

// withGaps leaves out every third sample, from sample 1 on.
func withGaps(t testing.TB, sizes []float64) *samplers.Sizes {
	t.Helper()
	var builder samplers.SizesBuilder
	for i, size := range sizes {
		if i%3 == 1 {
			builder.Skip("unwanted")
		} else {
			require.NoError(t, builder.Add(size))
		}
	}
	data, err := builder.Build()
	require.NoError(t, err)
	return data
}

func planAt(t testing.TB, prepared *samplers.Prepared, at samplers.Position) *samplers.Plan {
	t.Helper()
	plan, err := prepared.Plan(at)
	require.NoError(t, err)
	return plan
}

// batchesAt returns the batches of all ranks, step by step, and requires that the ranks have as many.
func batchesAt(t testing.TB, prepared *samplers.Prepared, at samplers.Position) [][]int {
	t.Helper()
	batches := make([][]int, planAt(t, prepared, at).Len()*at.WorldSize)
	for at.Rank = range at.WorldSize {
		plan := planAt(t, prepared, at)
		require.Equal(t, len(batches)/at.WorldSize, plan.Len(), "batches of rank %d", at.Rank)
		for step, batch := range plan.All() {
			batches[step*at.WorldSize+at.Rank] = batch
		}
	}
	return batches
}

func sorted(batches ...[]int) []int {
	samples := append([]int{}, slices.Concat(batches...)...)
	slices.Sort(samples)
	return samples
}

func upTo(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func samplesOf(groups []samplers.Group) (samples []int) {
	for _, group := range groups {
		samples = append(samples, group.Samples...)
	}
	return samples
}
