package microbatches_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/schedules/microbatches"
)

func track(t *testing.T, b block) *microbatches.Tracker {
	t.Helper()
	var tracker microbatches.Tracker
	require.NoError(t, tracker.Init(b.build(t)))
	return &tracker
}

func TestTrackerNeedsACalculator(t *testing.T) {
	var tracker microbatches.Tracker
	_, restoreErr := tracker.PrepareRestore([]byte(`{"consumed_samples": 0}`))
	for _, err := range []error{tracker.Update(0), tracker.Advance(), tracker.Init(nil), restoreErr} {
		assert.ErrorContains(t, err, "no calculator")
	}
}

func TestSecondInitIsAnError(t *testing.T) {
	tracker := track(t, constant(23).decreasing())
	assert.ErrorContains(t, tracker.Init(constant(6).build(t)), "already")
	assert.Equal(t, batch(23, 18, 3), tracker.Batch())
}

func TestReconfigureReplacesAndStartsAgain(t *testing.T) {
	var tracker microbatches.Tracker
	require.NoError(t, tracker.Reconfigure(constant(24).build(t)))
	require.NoError(t, tracker.Update(500))
	assert.Equal(t, batch(24, 24, 4), tracker.Batch())
	require.NoError(t, tracker.Reconfigure(rampup(6, 6, 18, 100).build(t)))
	assert.Equal(t, batch(6, 6, 1), tracker.Batch())
	assert.Zero(t, tracker.Consumed())
}

func TestUpdateFollowsTheConsumedSamplesBothWays(t *testing.T) {
	tracker := track(t, rampup(6, 6, 18, 100))
	for _, c := range []struct{ consumed, microbatches int64 }{{50, 2}, {101, 3}, {49, 1}} {
		require.NoError(t, tracker.Update(c.consumed))
		assert.Equal(t, c.consumed, tracker.Consumed())
		assert.Equal(t, c.microbatches, tracker.Batch().NumMicrobatches)
	}
}

func TestAdvanceConsumesTheRunningSize(t *testing.T) {
	for _, c := range []struct {
		block block
		want  []int64
	}{
		{rampup(6, 6, 18, 36), []int64{6, 12, 18, 30, 42, 60, 78}},
		{constant(23).decreasing(), []int64{18, 36, 54}},
	} {
		tracker := track(t, c.block)
		for _, want := range c.want {
			require.NoError(t, tracker.Advance())
			assert.Equal(t, want, tracker.Consumed())
		}
	}
}

func TestAFailedMoveChangesNothing(t *testing.T) {
	tracker := track(t, rampup(6, 4, 18, 90))
	require.NoError(t, tracker.Update(24))
	before := *tracker
	assert.ErrorContains(t, tracker.Advance(), "after 30 consumed samples the batch size 10 is not divisible")
	assert.Error(t, tracker.Update(-1))
	assert.Error(t, tracker.Reconfigure(nil))
	assert.Equal(t, before, *tracker)

	require.NoError(t, tracker.Update(math.MaxInt64-1))
	assert.ErrorContains(t, tracker.Advance(), "overflows")
}

func TestTrackerResumesWithAnotherCalculator(t *testing.T) {
	old := track(t, constant(18))
	require.NoError(t, old.Update(54))
	state, err := old.SaveState()
	require.NoError(t, err)

	tracker := track(t, rampup(6, 6, 18, 100))
	commit, err := tracker.PrepareRestore(state)
	require.NoError(t, err)
	assert.Zero(t, tracker.Consumed())
	commit()
	assert.EqualValues(t, 54, tracker.Consumed())
	assert.Equal(t, batch(12, 12, 2), tracker.Batch())
}

func TestTrackerResumesPastAFirstStageThatCannotBeSplit(t *testing.T) {
	for size, b := range map[int64]block{
		3: rampup(3, 15, 18, 90).decreasing(),
		4: stepwise("0:4 90:18"),
		8: rampup(8, 10, 18, 90),
	} {
		tracker := track(t, b)
		assert.Zero(t, tracker.Batch())
		_, tooEarly := tracker.PrepareRestore([]byte(`{"consumed_samples": 89}`))
		for _, err := range []error{tracker.Advance(), tracker.Update(0), tooEarly} {
			var cause *microbatches.IndivisibleError
			require.ErrorAs(t, err, &cause)
			assert.Equal(t, microbatches.IndivisibleError{GlobalSize: size, MicroSize: 2, DataParallelSize: 3}, *cause)
		}
		commit, err := tracker.PrepareRestore([]byte(`{"consumed_samples": 90}`))
		require.NoError(t, err)
		commit()
		require.NoError(t, tracker.Advance())
		assert.EqualValues(t, 108, tracker.Consumed())
	}
}
