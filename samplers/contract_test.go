package samplers_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/samplertest"
)

func TestSettingsCoverEverySampler(t *testing.T) {
	var registered, covered []string
	for _, entry := range registry.Default().Entries() {
		if entry.Registry == samplers.Registry.Name() {
			registered = append(registered, entry.Name)
		}
	}
	for _, s := range settings(t) {
		covered = append(covered, s.name)
	}
	assert.ElementsMatch(t, registered, slices.Compact(covered))
}

func TestEverySamplerKeepsTheContract(t *testing.T) {
	equal, err := samplers.EqualSizes(50)
	require.NoError(t, err)
	datasets := []samplers.Dataset{
		dataset(t, wholeSizes(1)), dataset(t, wholeSizes(5)), dataset(t, wholeSizes(301)), dataset(t, fractionalSizes(97)),
		withGaps(t, wholeSizes(100)), dataset(t, make([]float64, 20)), equal,
	}
	for _, s := range settings(t) {
		assert.NoError(t, samplertest.Check(s.build(t), datasets...), s)
	}
}

func TestBucketKeepsTheContractWithThreeSizes(t *testing.T) {
	var builder samplers.SizesBuilder
	for sizes := range slices.Chunk(wholeSizes(1500), 3) {
		if sizes[2] > 90 {
			builder.Skip("too long")
		} else {
			require.NoError(t, builder.Add(8*sizes[0], 3*sizes[1], sizes[2]/2))
		}
	}
	data, err := builder.Build()
	require.NoError(t, err)
	for _, p := range []params{
		{"max_pixel_nums": 1_000_000, "oversize": "skip"},
		{"max_pixel_nums": 300_000, "oversize": "skip", "min_batch_size": 2, "max_batch_size": 5},
		{"fix_batch_size": 3, "oversize": "skip", "seps": []int{400, 150, 25}},
	} {
		assert.NoError(t, samplertest.Check(setting{"bucket.v1", p}.build(t), data), p)
	}
	_, err = samplers.Prepare(t.Context(), setting{"bucket.v1", params{"fix_batch_size": 3, "seps": []int{10}}}.build(t), data)
	assert.ErrorContains(t, err, "its length is 1 and the number of sizes 3")
}

func TestPlansAccountForEveryIndexOfTheUsersData(t *testing.T) {
	const count = 200
	for _, s := range settings(t) {
		prepared, at := s.prepare(t, withGaps(t, wholeSizes(count))), samplers.Position{Epoch: 1, WorldSize: 3}
		plan, used := planAt(t, prepared, at), slices.Concat(batchesAt(t, prepared, at)...)
		dropped, repeated := samplesOf(plan.Dropped()), samplesOf(plan.Repeated())
		assert.Equal(t, sorted(upTo(count), repeated), sorted(used, dropped), s)
		assert.False(t, slices.ContainsFunc(used, func(index int) bool { return index%3 == 1 }), s)
		stats := plan.Stats()
		assert.Equal(t, []int{len(used), len(dropped), len(repeated)}, []int{stats.Samples, stats.Dropped, stats.Repeated}, s)
	}
}
