package mixtures_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/mixtures"
)

const skipSources = "sources = { a = { samples = 500, weight = 3 }, b = { samples = 70, weight = 2 } }\n"

func TestASkipGivesTheMicrobatchesOfLaterSteps(t *testing.T) {
	whole := build(t, plainRun, skipSources)
	skipping := build(t, plainRun, skipSources+"skips = [{ at = 9, steps = 200 }, { at = 4, steps = 3 }]")
	for step, later := range map[int64]int64{3: 3, 4: 7, 8: 11, 9: 212, 99: 302} {
		want, err := mixtures.Microbatches(whole, later, 1, 2)
		require.NoError(t, err)
		got, err := mixtures.Microbatches(skipping, step, 1, 2)
		require.NoError(t, err)
		assert.Equal(t, want, got, step)
	}
}

func TestASkipStaysWithinTheStageThatIsDue(t *testing.T) {
	m := build(t, plainRun+", changes = [{ steps = 6, batch_size = 16 }]", "shuffle = false\n"+
		"sources = { a = { samples = 999, weight = 1 }, b = { samples = 999, weight = 0 } }\n"+
		"stages = [{ steps = 5, weights.b = 1 }, { steps = 8, weights.a = 1 }]\nskips = [{ at = 4, steps = 3 }, { at = 5, steps = 1 }]")
	// The steps 4, 5 and 6 have 32 samples, and the step 5 alone has 8.
	for position, want := range map[int64]sample{31: {"a", 31}, 32: {"a", 64}, 39: {"a", 71}, 40: {"b", 8}, 80: {"a", 72}} {
		assert.Equal(t, []sample{want}, samples(t, m, position, 1), position)
	}
	for position, want := range map[int64][]int64{32: {32, 0}, 33: {33, 0}, 41: {40, 1}, 90: {50, 40}} {
		assert.Equal(t, want, countsAt(t, m, position), "the counts leave out what is skipped")
	}
}

func TestASkipMayBeAddedFromTheSavedStepOn(t *testing.T) {
	stored, err := os.ReadFile("testdata/cursor-skips.json")
	require.NoError(t, err)
	restore := func(skips string) error {
		_, err := cursorAt(t, build(t, plainRun, skipSources+"skips = "+skips), 0, 0, 1).PrepareRestore(stored)
		return err
	}
	require.NoError(t, restore("[{ at = 2, steps = 5 }, { at = 10, steps = 1 }]"))
	assert.ErrorContains(t, restore("[{ at = 2, steps = 5 }, { at = 9, steps = 1 }]"), "the skips before step 10 were [{ at = 2, steps = 5 }]")
	assert.ErrorContains(t, restore("[]"), "and are []")
}
