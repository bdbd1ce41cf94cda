package samplers_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
)

type scheduleFunc func(step int64) (float64, error)

func (f scheduleFunc) At(p schedules.Progress) (float64, error) { return f(p.Step) }

func TestRandomFollowsItsScheduleAcrossEpochs(t *testing.T) {
	// Floored and at least 1, the sizes are 1 1 1 2 3 4 5 and so on.
	rising := scheduleFunc(func(step int64) (float64, error) { return float64(step) - 0.25, nil })
	for dropLast, epochs := range map[bool][][]int{
		false: {{1, 1, 1, 2, 3, 2}, {5, 5}, {7, 3}, {9, 1}, {10}, {10}},
		true:  {{1, 1, 1, 2, 3}, {4, 5}, {6}, {7}, {8}, {9}, {10}, nil, nil},
	} {
		prepared := setting{"random.v1", params{"batch_size": rising, "drop_last": dropLast}}.prepare(t, dataset(t, wholeSizes(20)))
		// Out of turn, since the planner remembers where the last epoch started.
		for _, epoch := range append([]int{len(epochs) - 1, 1, 3}, upTo(len(epochs))...) {
			var sizes []int
			for _, batch := range planAt(t, prepared, samplers.Position{Epoch: epoch, Rank: 1, WorldSize: 2}).All() {
				sizes = append(sizes, len(batch))
			}
			assert.Equal(t, epochs[epoch], sizes, "epoch %d, drop_last %v", epoch, dropLast)
			planAt(t, prepared, samplers.Position{Epoch: epoch, WorldSize: 2 + epoch%2})
		}
	}
}

func TestRandomRefusesBadBatchSizes(t *testing.T) {
	plateau, err := schedules.Registry.Build(registry.Default(), "plateau.v1", params{"max_patience": 1, "scale": 0.5, "schedule": 8})
	require.NoError(t, err)
	clamped, err := schedules.Registry.Build(registry.Default(), "clamp.v1", params{"min": 1, "schedule": plateau})
	require.NoError(t, err)
	for _, size := range []any{0, 2.5, plateau, clamped} {
		_, err := samplers.Registry.Build(registry.Default(), "random.v1", params{"batch_size": size})
		assert.ErrorContains(t, err, "batch_size")
	}
	for want, schedule := range map[string]scheduleFunc{
		"batch_size: the value is NaN": func(int64) (float64, error) { return math.NaN(), nil },
		"batch_size: overflow":         func(int64) (float64, error) { return 0, errors.New("overflow") },
	} {
		_, err := setting{"random.v1", params{"batch_size": schedule}}.prepare(t, dataset(t, wholeSizes(3))).Cursor(samplers.Position{WorldSize: 1})
		assert.EqualError(t, err, want)
	}
}

func TestLimitOfRandomsScheduleDoesNotDependOnEarlierCalls(t *testing.T) {
	if testing.Short() {
		t.Skip("counts 268 million batches")
	}
	data, err := samplers.EqualSizes(1 << 20)
	require.NoError(t, err)
	ones := scheduleFunc(func(int64) (float64, error) { return 1, nil })
	prepared := setting{"random.v1", params{"batch_size": ones}}.prepare(t, data)
	planAt(t, prepared, samplers.Position{Epoch: 256, WorldSize: 1})
	for range 2 {
		_, err := prepared.Plan(samplers.Position{Epoch: 257, WorldSize: 1})
		assert.ErrorContains(t, err, "past the limit of 268435456 batches")
	}
}
