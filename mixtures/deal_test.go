package mixtures_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/mixtures"
)

// dealt returns the draws of a step, by round and then by rank.
func dealt(t *testing.T, m mixtures.Mixture, step int64, worldSize int) (all []sample) {
	t.Helper()
	var rounds [][]sample
	for rank := range worldSize {
		microbatches, err := mixtures.Microbatches(m, step, rank, worldSize)
		require.NoError(t, err)
		for round, draws := range microbatches {
			if rank == 0 {
				rounds = append(rounds, nil)
			}
			for _, draw := range draws {
				rounds[round] = append(rounds[round], named(m, draw))
			}
		}
	}
	return slices.Concat(rounds...)
}

func TestAStepKeepsItsSamplesInOneOrderOnAnyRanks(t *testing.T) {
	m := build(t, "steps = 9, batch_size = 12, micro_batch_size = 2", twoSources)
	for step := range int64(9) {
		order := dealt(t, m, step, 1)
		assert.ElementsMatch(t, samples(t, m, 12*step, 12), order)
		for _, worldSize := range []int{2, 3, 6} {
			assert.Equal(t, order, dealt(t, m, step, worldSize))
		}
	}
}

func TestEveryRankSeesSourcesThatTakeTurns(t *testing.T) {
	m := build(t, "steps = 1000, batch_size = 2, micro_batch_size = 1", "sources = { a.samples = 50, b.samples = 50 }")
	fromSecond := 0
	for step := range int64(1000) {
		microbatches, err := mixtures.Microbatches(m, step, 0, 2)
		require.NoError(t, err)
		fromSecond += microbatches[0][0].Source
	}
	assert.InDelta(t, 500, fromSecond, 50)
}

// The orders were computed apart from this code, from the definition in docs/reference/compatibility.md.
func TestTheOrderOfAStepIsFrozen(t *testing.T) {
	for _, test := range []struct {
		seed       string
		step, size int64
		first      []int64
	}{
		{"0", 0, 1, []int64{0}},
		{"0", 0, 6, []int64{2, 3, 0, 5, 4, 1}},
		{"0", 1, 6, []int64{3, 1, 5, 0, 4, 2}},
		{"-7", 1, 6, []int64{3, 1, 0, 5, 4, 2}},
		{"3", 1000000000000, 5000, []int64{3502, 43, 2724, 100, 4438, 4737}},
	} {
		dealer := build(t, plainRun, twoSources+"seed = "+test.seed).(mixtures.Dealer)
		for place, want := range test.first {
			assert.Equal(t, want, dealer.Deal(test.step, test.size, int64(place)), test)
		}
	}
}
