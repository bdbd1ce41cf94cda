package schedules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/schedules"
)

const (
	rising = `schedule = { "@schedules" = "linear.v1", start = 0, stop = 100, steps = 100 }, at = 40, `
	halved = `{ "@schedules" = "plateau.v2", schedule = 8, factor = 0.5, patience = 0 }`
)

func TestBranchValues(t *testing.T) {
	for course, want := range map[string]map[int64]float64{
		`scale = 0.5`: {39: 39, 40: 20, 100: 50},
		`phases = [{ until = 56, to = 0, shape = "sqrt" }]`:         {39: 39, 40: 40, 44: 20, 56: 0, 900: 0},
		`phases = [{ until = 50 }, { until = 60, to = 20 }]`:        {45: 40, 55: 30, 61: 20},
		`phases = [{ until = 40, to = 2 }, { until = 44, to = 6 }]`: {39: 39, 40: 2, 41: 3},
	} {
		s := build(t, "branch.v1", rising+course)
		for step, value := range want {
			assert.InDelta(t, value, valueAt(t, s, schedules.Progress{Step: step}), 1e-12, "%s at %d", course, step)
		}
	}
}

func TestBranchMistakes(t *testing.T) {
	for params, want := range map[string]string{
		`schedule = 1, at = 5`: "exactly one of phases and scale",
		`schedule = 1, at = 5, scale = 2, phases = [{ until = 9 }]`:                     "exactly one of phases and scale",
		`schedule = 1, at = 5000, phases = [{ until = 400, to = 0 }]`:                   "400 is before at = 5000",
		`schedule = 0, at = 5, phases = [{ until = 9, to = 1, shape = "exponential" }]`: "must start from a positive value",
	} {
		_, err := tryBuild(t, "branch.v1", params)
		assert.ErrorContains(t, err, want)
	}
}

func TestLaterScoresReachOnlyAScaledBranch(t *testing.T) {
	scores := []schedules.Score{{Step: 1, Value: 1}, {Step: 10, Value: 1}, {Step: 11, Value: 1}}
	for course, want := range map[string]float64{"phases = [{ until = 14, to = 0 }]": 2, "scale = 0.5": 1, "phases = [{ until = 14 }]": 4} {
		replay, err := schedules.NewReplay(build(t, "branch.v1", "at = 10, schedule = "+halved+", "+course), scores)
		require.NoError(t, err)
		value, err := replay.AdvanceTo(12)
		require.NoError(t, err)
		assert.InDelta(t, want, value, 0, course)
	}
}

func TestAPlateauKeepsItsStateInsideBranches(t *testing.T) {
	resolve := func(lr string) (s schedules.Schedule, _ *config.Graph) {
		cfg, err := config.Parse("run.toml", []byte("lr = "+lr))
		require.NoError(t, err)
		graph, err := cfg.ResolveAt("lr", &s)
		require.NoError(t, err)
		return s, graph
	}
	lr := halved
	s, graph := resolve(lr)
	valueAt(t, s, schedules.Progress{Step: 1}.WithScore(1, 1))
	valueAt(t, s, schedules.Progress{Step: 2}.WithScore(2, 1))
	for _, want := range []float64{2, 1} {
		saved, err := graph.Save()
		require.NoError(t, err)
		lr = `{ "@schedules" = "branch.v1", at = 3, scale = 0.5, schedule = ` + lr + " }"
		s, graph = resolve(lr)
		require.NoError(t, graph.Restore(saved))
		assert.InDelta(t, want, valueAt(t, s, schedules.Progress{Step: 3}), 0)
	}
	saved, err := graph.Save()
	require.NoError(t, err)
	s, graph = resolve(`{ "@schedules" = "branch.v1", at = 1, phases = [{ until = 9 }], schedule = ` + halved + " }")
	require.NoError(t, graph.Restore(saved))
	_, err = s.At(schedules.Progress{Step: 3})
	assert.ErrorContains(t, err, "the branch is at step 1, but its schedule has had a score from step 2")
}
