package schedules_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/schedules"
)

func TestTheShapesOfAPhase(t *testing.T) {
	for shape, want := range map[string]float64{
		"linear": 4.75, "cosine": 16 - 7.5*(1+math.Sqrt2/2), "sqrt": 8.5, "exponential": 2, "constant": 16,
	} {
		s := build(t, "phases.v1", `start = 1, phases = [{until = 10}, {until = 14, to = 16, shape = "`+shape+`"}]`)
		assert.InDelta(t, 1, valueAt(t, s, schedules.Progress{Step: 9}), 0, shape)
		assert.InDelta(t, want, valueAt(t, s, schedules.Progress{Step: 11}), 1e-14, shape)
		assert.InDelta(t, 16, valueAt(t, s, schedules.Progress{Step: math.MaxInt64}), 0, shape)
	}
}

func TestAnExponentialPhaseBetweenDistantEnds(t *testing.T) {
	for _, ends := range []string{"start = 1e-300, phases = [{to = 1e300", "start = 1e300, phases = [{to = 1e-300"} {
		s := build(t, "phases.v1", ends+`, until = 2, shape = "exponential"}]`)
		assert.InDelta(t, 1, valueAt(t, s, schedules.Progress{Step: 1}), 1e-14, ends)
	}
}
