package samplers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
)

// quality is the worst of each figure over 20 seeds, with two epochs each.
type quality struct {
	steps              int
	padding, recurring float64
}

func worstQuality(t *testing.T, name string, budget, worldSize int, file string, fields ...string) (worst quality) {
	t.Helper()
	data, err := manifest.V1.New(manifest.V1Params{Path: registry.NewPath(nil, testenv.Data(t, file)), Fields: fields})
	require.NoError(t, err)
	sizes, err := data.Sizes(t.Context())
	require.NoError(t, err)
	for seed := range 20 {
		prepared := setting{name, params{"max_tokens": budget, "seed": seed}}.prepare(t, sizes)
		var epochs [2][][]int
		for epoch := range epochs {
			at := samplers.Position{Epoch: epoch, WorldSize: worldSize}
			epochs[epoch] = batchesAt(t, prepared, at)
			require.Equal(t, upTo(sizes.Len()), sorted(epochs[epoch]...))
			stats := planAt(t, prepared, at).Stats()
			worst.steps, worst.padding = max(worst.steps, stats.BatchesPerRank), max(worst.padding, stats.Padding)
		}
		worst.recurring = max(worst.recurring, recurring(epochs[0], epochs[1]))
	}
	return worst
}

func TestQualityOfTokenBudgetOnLibriSpeech(t *testing.T) {
	for _, worldSize := range []int{1, 4} {
		worst := worstQuality(t, "token_budget.v1", 240, worldSize, "librispeech-dev-clean.json", "original_duration")
		t.Logf("%d ranks: %d batches, %.2f%% padding, %.1f%% recur", worldSize, worst.steps*worldSize, 100*worst.padding, 100*worst.recurring)
		assert.LessOrEqual(t, worst.steps*worldSize, 88)
		assert.LessOrEqual(t, worst.padding, 0.03)
		assert.Less(t, worst.recurring, 0.1)
	}
}

func TestQualityOfPackedOnOpenChat(t *testing.T) {
	for _, goal := range []struct{ worldSize, budget, steps int }{{8, 32768, 37}, {1, 4096, 2330}} {
		worst := worstQuality(t, "packed.v1", goal.budget, goal.worldSize, "openchat-lengths.json")
		t.Logf("%d ranks of %d: %d steps, %.1f%% of packs recur", goal.worldSize, goal.budget, worst.steps, 100*worst.recurring)
		assert.LessOrEqual(t, worst.steps, goal.steps)
		assert.Less(t, worst.recurring, 0.1)
	}
}
