package schedules_test

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// halvingPlateaus each halve their value at every score that is no better.
var halvingPlateaus = map[string]string{
	"plateau.v1": "schedule = 8, max_patience = 1, scale = 0.5",
	"plateau.v2": "schedule = 8, patience = 0, factor = 0.5",
}

func scored(step int64, score float64) schedules.Progress {
	return schedules.Progress{Step: step}.WithScore(step, score)
}

func TestPlateausFollowScores(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		name, params string
		scores, want []float64
	}{
		{"plateau.v1", "max_patience = 2, scale = 0.5", []float64{1, 1, 2, 2, 1, 0, 2}, []float64{8, 8, 8, 8, 4, 4, 2}},
		{"plateau.v1", "max_patience = 1, scale = 0.5", []float64{-inf, 0, inf, inf}, []float64{8, 8, 8, 4}},
		{"plateau.v2", "patience = 1, factor = 0.5", []float64{2, 2, 1, 1, 1}, []float64{8, 8, 8, 8, 4}},
		{"plateau.v2", `patience = 0, factor = 0.5, mode = "max"`, []float64{1, 2, 1}, []float64{8, 8, 4}},
		{"plateau.v2", "patience = 0, factor = 0.5, threshold = 0.1", []float64{10, 9.5, 8.9}, []float64{8, 4, 4}},
		{"plateau.v2", "patience = 0, factor = 0.5, cooldown = 2", []float64{1, 1, 1, 1, 1}, []float64{8, 4, 4, 4, 2}},
		{"plateau.v2", "patience = 0, factor = 0.5, min_rate = 3", []float64{1, 1, 1, 1}, []float64{8, 4, 3, 3}},
		{"plateau.v2", "patience = 0, factor = 0.5, min_rate = 30", []float64{1, 1}, []float64{8, 8}},
		{"plateau.v2", "patience = 0, factor = 0.5", []float64{inf, 1, -inf, -inf}, []float64{4, 4, 4, 2}},
	} {
		s := build(t, c.name, "schedule = 8, "+c.params)
		var got []float64
		for step, score := range c.scores {
			got = append(got, valueAt(t, s, scored(int64(step), score)))
		}
		assert.Equal(t, c.want, got, "%s: %s", c.name, c.params)
	}
}

func TestPlateausAreUnchangedByWhatTheyRefuse(t *testing.T) {
	for name, params := range halvingPlateaus {
		s := build(t, name, params)
		valueAt(t, s, scored(10, 1))
		before, err := s.(registry.Stateful).SaveState()
		require.NoError(t, err)
		for want, p := range map[string]schedules.Progress{
			"NaN":                           scored(11, math.NaN()),
			"step 9 after one from step 10": scored(9, 1),
			"at least 0":                    schedules.Progress{Step: -1}.WithScore(11, 1),
		} {
			_, err = s.At(p)
			assert.ErrorContains(t, err, want, name)
			after, err := s.(registry.Stateful).SaveState()
			require.NoError(t, err)
			assert.Equal(t, before, after, "%s: %s", name, want)
		}
	}
}

func TestPlateausCountAScoreOnceForAllGoroutines(t *testing.T) {
	for name, params := range halvingPlateaus {
		s := build(t, name, params)
		for step, want := range []float64{8, 4, 2, 1} {
			var group sync.WaitGroup
			for range 8 {
				group.Go(func() {
					got, err := s.At(scored(int64(step), 1))
					assert.NoError(t, err)
					assert.Equal(t, want, got, name)
				})
			}
			group.Wait()
		}
	}
}

func TestScoresDoNotReachAPlateauBeforeItsTurn(t *testing.T) {
	const plateau = `{ "@schedules" = "plateau.v1", schedule = 8, max_patience = 1, scale = 0.5 }`
	for name, params := range map[string]string{
		"constant_then.v1": "rate = 1, steps = 3, schedule = " + plateau,
		"sequence.v1":      "boundaries = [3], schedules = [1, " + plateau + "]",
	} {
		s := build(t, name, params)
		for step, want := range []float64{1, 1, 1, 8, 4} {
			assert.Equal(t, want, valueAt(t, s, scored(int64(step), 0)), name)
		}
	}
}
