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
	const latePlateau = `boundaries = [7], schedules = [3, { "@schedules" = "plateau.v1", max_patience = 1, scale = 0.5, schedule = 1 }]`
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		stepper := schedules.NewStepper(build(t, "sequence.v1", latePlateau))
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
		replay, err := schedules.NewReplay(build(t, "sequence.v1", latePlateau), scores)
		require.NoError(t, err)
		for step := random.Int64N(30); step < 30; step += random.Int64N(10) {
			got, err := replay.At(step)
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
	_, err = replay.At(-1)
	assert.ErrorContains(t, err, "at least 0")
	_, err = replay.At(math.MaxInt64)
	require.NoError(t, err)
	_, err = replay.At(5)
	assert.ErrorContains(t, err, "cannot go back to step 5")
}
