package schedules_test

import (
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/schedules"
)

func TestStepperPassesOnTheLatestScore(t *testing.T) {
	var seen []schedules.Progress
	stepper := schedules.NewStepper(scheduleFunc(func(p schedules.Progress) (float64, error) {
		seen = append(seen, p)
		return 0, nil
	}))
	next := func() {
		_, err := stepper.Next()
		require.NoError(t, err)
	}
	next()
	require.NoError(t, stepper.Observe(3))
	require.NoError(t, stepper.Observe(7))
	next()
	require.ErrorContains(t, stepper.Observe(math.NaN()), "step 2 is NaN")
	next()
	assert.Equal(t, []schedules.Progress{{}, scored(1, 7), schedules.Progress{Step: 2}.WithScore(1, 7)}, seen)
	assert.EqualValues(t, 3, stepper.Step())
}

func TestStepperStaysAtAStepThatFails(t *testing.T) {
	stepper := schedules.NewStepper(scheduleFunc(func(schedules.Progress) (float64, error) { return 0, io.EOF }))
	_, err := stepper.Next()
	assert.ErrorIs(t, err, io.EOF)
	assert.Zero(t, stepper.Step())
}

func TestStepperRestoresAtTheCommitAndNeverWrapsAround(t *testing.T) {
	const state = `{"step":9223372036854775807,"score":"-Inf","score_step":3,"has_score":true}`
	stepper := schedules.NewStepper(build(t, "constant.v1", "rate = 1"))
	commit, err := stepper.PrepareRestore([]byte(state))
	require.NoError(t, err)
	assert.Zero(t, stepper.Step())
	commit()
	_, err = stepper.Next()
	assert.ErrorContains(t, err, "overflows")
	saved, err := stepper.SaveState()
	require.NoError(t, err)
	assert.Equal(t, state, string(saved))
}

func TestStepperRefusesDamagedState(t *testing.T) {
	for _, state := range []string{
		`{}`,
		`{"step":-1,"score":0,"score_step":0,"has_score":false}`,
		`{"step":1,"score":0,"score_step":2,"has_score":true}`,
		`{"step":1.5,"score":0,"score_step":0,"has_score":true}`,
		`{"step":1,"score":"NaN","score_step":0,"has_score":true}`,
	} {
		_, err := schedules.NewStepper(nil).PrepareRestore([]byte(state))
		assert.Error(t, err, state)
	}
}
