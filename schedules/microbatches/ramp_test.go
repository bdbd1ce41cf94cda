package microbatches_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/schedules/microbatches"
)

// sizeFunc stands for a plugin's calculator that is not Piecewise.
type sizeFunc func(consumed int64) int64

func (f sizeFunc) At(consumed int64) (microbatches.Batch, error) {
	return microbatches.Batch{RunningSize: f(consumed)}, nil
}

func TestARampLeapsToWhereATrackerWalks(t *testing.T) {
	for _, calculator := range []microbatches.Calculator{
		constant(12).build(t),
		rampup(6, 6, 60, 1000).build(t),
		rampup(7, 1, 60, 500).decreasing().build(t),
		stepwise("0:6 100:60 101:12 400:18").build(t),
		sizeFunc(func(consumed int64) int64 { return 1 + consumed%7 }),
	} {
		var tracker microbatches.Tracker
		require.NoError(t, tracker.Init(calculator))
		start := microbatches.NewRamp(calculator, 0, 0)
		var previous microbatches.Batch
		var nextChange int64
		for step := range int64(100) {
			ramp := *start
			got, err := ramp.AdvanceTo(step)
			require.NoError(t, err)
			require.Equal(t, tracker.Batch(), got)
			require.Equal(t, tracker.Consumed(), ramp.Consumed())
			if got != previous {
				require.Equal(t, step, nextChange)
			}
			previous = got
			nextChange = ramp.NextChange()
			require.NoError(t, tracker.Advance())
		}
	}
}

func TestARampStopsAtAStepThatHasNoBatch(t *testing.T) {
	ramp := microbatches.NewRamp(rampup(6, 3, 12, 24).build(t), 0, 0)
	_, err := ramp.AdvanceTo(50)
	assert.ErrorContains(t, err, "at step 2: after 12 consumed samples the batch size 9")
	assert.Equal(t, int64(2), ramp.Step())
	assert.Equal(t, int64(12), ramp.Consumed())
	assert.Equal(t, int64(math.MaxInt64), ramp.NextChange())
}

func TestABatchThatHoldsForEverHasNoNextChange(t *testing.T) {
	// With 1 sample consumed, steps of 6 samples reach the greatest int64 exactly.
	for consumed := range int64(6) {
		assert.Equal(t, int64(math.MaxInt64), microbatches.NewRamp(constant(6).build(t), 0, consumed).NextChange())
	}
}

func TestARampRefusesWhatNoRunCanDo(t *testing.T) {
	six := constant(6).build(t)
	for want, ramp := range map[string]*microbatches.Ramp{
		"no calculator":     microbatches.NewRamp(nil, 0, 0),
		"at step -1":        microbatches.NewRamp(six, -1, 0),
		"the -1 consumed":   microbatches.NewRamp(six, 0, -1),
		"cannot go back":    microbatches.NewRamp(six, 11, 0),
		"samples overflow":  microbatches.NewRamp(six, 0, math.MaxInt64-59),
		"running size is 0": microbatches.NewRamp(sizeFunc(func(int64) int64 { return 0 }), 0, 0),
	} {
		_, err := ramp.AdvanceTo(10)
		assert.ErrorContains(t, err, want)
	}
}

func TestARampRefusesToGoThroughTooManyStages(t *testing.T) {
	if testing.Short() {
		t.Skip("goes through 20 million stages")
	}
	ramp := microbatches.NewRamp(rampup(6, 6, 6e8, 1<<53).build(t), 0, 0)
	_, err := ramp.AdvanceTo(1e12)
	assert.ErrorContains(t, err, "too far to work out")
}
