package schedules_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// cuttingPlateaus take a factor, and cut by it at every score that is no better.
var cuttingPlateaus = map[string]string{
	"plateau.v1": "schedule = 64, max_patience = 1, scale = %v",
	"plateau.v2": "schedule = 64, patience = 0, factor = %v",
}

func stateOf(t *testing.T, s schedules.Schedule) []byte {
	t.Helper()
	state, err := s.(registry.Stateful).SaveState()
	require.NoError(t, err)
	return state
}

func restoredPlateau(t *testing.T, name string, factor float64, state []byte) schedules.Schedule {
	t.Helper()
	s := build(t, name, fmt.Sprintf(cuttingPlateaus[name], factor))
	commit, err := s.(registry.Stateful).PrepareRestore(state)
	require.NoError(t, err)
	commit()
	return s
}

func TestPastCutsKeepTheirSize(t *testing.T) {
	for name, params := range cuttingPlateaus {
		s := build(t, name, fmt.Sprintf(params, 0.5))
		for step := range int64(3) {
			valueAt(t, s, scored(step, 1))
		}
		s = restoredPlateau(t, name, 0.25, stateOf(t, s))
		assert.Equal(t, 16.0, valueAt(t, s, scored(2, 1)), name)
		assert.Equal(t, 4.0, valueAt(t, s, scored(3, 1)), name)

		// The stored file is this state as users have it, so it must never be regenerated.
		stored, err := os.ReadFile("testdata/" + strings.ReplaceAll(name, ".", "_") + "_two_factors.json")
		require.NoError(t, err)
		for _, state := range [][]byte{stateOf(t, s), stored} {
			s = restoredPlateau(t, name, 0.125, state)
			assert.Equal(t, 4.0, valueAt(t, s, scored(3, 1)), name)
			assert.Equal(t, 0.5, valueAt(t, s, scored(4, 1)), name)
		}
		damaged := strings.Replace(string(stored), `"earlier_cuts":2`, `"earlier_cuts":4`, 1)
		_, err = s.(registry.Stateful).PrepareRestore([]byte(damaged))
		assert.ErrorContains(t, err, "damaged", name)
	}
}

func TestRestoringWithTheSameFactorChangesNoBit(t *testing.T) {
	for name, params := range cuttingPlateaus {
		steady := build(t, name, fmt.Sprintf(params, 0.7))
		stopped := build(t, name, fmt.Sprintf(params, 0.7))
		for step := range int64(50) {
			stopped = restoredPlateau(t, name, 0.7, stateOf(t, stopped))
			require.Equal(t, valueAt(t, steady, scored(step, 1)), valueAt(t, stopped, scored(step, 1)), name)
		}
	}
}

func TestAStateWithoutAFactorTakesThePresentOne(t *testing.T) {
	s := restoredPlateau(t, "plateau.v1", 0.5, []byte(`{"has_score":true,"best":1,"score_step":2,"patience":0,"plateaus":2}`))
	assert.Equal(t, 16.0, valueAt(t, s, scored(2, 1)))
	s = restoredPlateau(t, "plateau.v1", 0.1, stateOf(t, s))
	assert.Equal(t, 16.0, valueAt(t, s, scored(2, 1)))
}
