package schedules_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/schedules"
)

func TestAReplayGivesWhatAStepperDoes(t *testing.T) {
	// Two parts of a sequence share one plateau, which is in use for stretches that may lie between two scores.
	newSchedule := func() schedules.Schedule {
		plateau := build(t, "plateau.v1", "max_patience = 1, scale = 0.5, schedule = 1")
		pause := build(t, "constant.v1", "rate = 7")
		s, err := schedules.SequenceV1.New(schedules.SequenceV1Params{
			Schedules:  []schedules.Schedule{pause, plateau, pause, plateau, pause, plateau},
			Boundaries: []int64{2, 3, 6, 12, 20},
		})
		require.NoError(t, err)
		return s
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		stepper := schedules.NewStepper(newSchedule())
		var scores []schedules.Score
		var want []float64
		for step := range int64(30) {
			if random.IntN(4) == 0 {
				score := schedules.Score{Step: step, Value: random.Float64()}
				scores = append(scores, score)
				require.NoError(t, stepper.Observe(score.Value))
			}
			value, err := stepper.Next()
			require.NoError(t, err)
			want = append(want, value)
		}
		replay, err := schedules.NewReplay(newSchedule(), scores)
		require.NoError(t, err)
		for step := random.Int64N(30); step < 30; step += random.Int64N(10) {
			got, err := replay.AdvanceTo(step)
			require.NoError(t, err)
			require.Equal(t, want[step], got, "step %d with the scores %v", step, scores)
		}
	}
}

func TestAReplayRefusesBadScoresAndSteps(t *testing.T) {
	s := build(t, "constant.v1", "rate = 1")
	for want, scores := range map[string][]schedules.Score{
		"at least 0, but one is -1":    {{Step: -1}},
		"step 2 after one from step 3": {{Step: 3}, {Step: 2}},
		"step 3 after one from step 3": {{Step: 3}, {Step: 3}},
		"step 4 is NaN":                {{Step: 4, Value: math.NaN()}},
	} {
		_, err := schedules.NewReplay(s, scores)
		assert.ErrorContains(t, err, want)
	}
	replay, err := schedules.NewReplay(s, nil)
	require.NoError(t, err)
	_, err = replay.AdvanceTo(-1)
	assert.ErrorContains(t, err, "at least 0")
	_, err = replay.AdvanceTo(math.MaxInt64)
	require.NoError(t, err)
	_, err = replay.AdvanceTo(5)
	assert.ErrorContains(t, err, "cannot go back to step 5")
}

func TestAReplayOfNoScheduleIsRefusedAtOnce(t *testing.T) {
	_, err := schedules.NewReplay(nil, nil)
	assert.EqualError(t, err, "the schedule is nil")
}
