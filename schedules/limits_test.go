package schedules_test

import (
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// scheduleFunc stands for a plugin's schedule.
type scheduleFunc func(schedules.Progress) (float64, error)

func (f scheduleFunc) At(p schedules.Progress) (float64, error) { return f(p) }

func TestParametersThatDoNotFitTogether(t *testing.T) {
	for _, c := range []struct{ name, params, want string }{
		{"clamp.v1", "schedule = 1", "at least one of min and max"},
		{"clamp.v1", "schedule = 1, min = 2, max = 1", "min"},
		{"sequence.v1", "schedules = [1, 2], boundaries = []", "2 schedules need 1"},
		{"sequence.v1", "schedules = [1, 2, 3], boundaries = [5, 5]", "increasing"},
		{"phases.v1", "phases = []", "at least 1 item"},
		{"phases.v1", "phases = [{until = 5}, {until = 4}]", "phases.1.until: 4 is before"},
		{"phases.v1", `phases = [{until = 5, to = 1, shape = "exponential"}]`, "phases.0.shape"},
		{"phases.v1", `start = 1, phases = [{until = 5, to = 0, shape = "exponential"}]`, "phases.0.to"},
		{"shift.v1", "schedule = 1, by = -1", "by"},
		{"product.v1", "schedules = []", "at least 1 item"},
		{"slanted_triangular.v1", "max_rate = 1, num_steps = 9", "zero steps"},
		{"one_cycle.v1", "max_rate = 1, total_steps = 2, pct_start = 0.5", "no length"},
		{"warmup_cosine.v1", "max_rate = 1, min_rate = 2, warmup_steps = 0, total_steps = 1", "min_rate"},
	} {
		_, err := tryBuild(t, c.name, c.params)
		assert.ErrorContains(t, err, c.want, "%s: %s", c.name, c.params)
	}
}

func TestOverflowTowardsStopGivesStop(t *testing.T) {
	for params, want := range map[string]float64{
		"start = 1, stop = 64, compound = 2":     64,
		"start = -1, stop = -64, compound = 2":   -64,
		"start = 1, stop = 0.25, compound = 0.5": 0.25,
	} {
		assert.Equal(t, want, valueAt(t, build(t, "compounding.v1", params), schedules.Progress{Step: math.MaxInt64}), params)
	}
}

func TestOtherOverflowIsAnError(t *testing.T) {
	for name, params := range map[string]string{
		"compounding.v1": "start = 2, stop = 1, compound = 2",
		"decaying.v1":    "base_rate = 1, decay = 1, t = -5001",
		"multi_step.v1":  "base_rate = 1e300, gamma = 1e300, milestones = [1]",
		"phases.v1":      "start = -1e308, phases = [{until = 9000, to = 1e308}]",
		"shift.v1":       "schedule = 1, by = 9223372036854775000",
		"product.v1":     "schedules = [1e300, 1e300]",
	} {
		_, err := build(t, name, params).At(schedules.Progress{Step: 5000})
		assert.ErrorContains(t, err, "step 5000 overflows", name)
	}
}

func TestWrappersPassOnErrorsAndNoNaN(t *testing.T) {
	var value float64
	var failure error
	inner := scheduleFunc(func(schedules.Progress) (float64, error) { return value, failure })
	for name, params := range map[string]map[string]any{
		"clamp.v1":         {"schedule": inner, "min": 0},
		"constant_then.v1": {"schedule": inner, "rate": 1, "steps": 0},
		"plateau.v1":       {"schedule": inner, "max_patience": 1, "scale": 0.5},
		"plateau.v2":       {"schedule": inner},
		"product.v1":       {"schedules": []any{inner}},
		"shift.v1":         {"schedule": inner, "by": 1},
		"sequence.v1":      {"schedules": []any{inner}, "boundaries": []int{}},
	} {
		s, err := schedules.Registry.Build(registry.Default(), name, params)
		require.NoError(t, err)
		failure = nil
		for _, value = range []float64{math.NaN(), math.Inf(1)} {
			_, err = s.At(schedules.Progress{})
			assert.Error(t, err, "%s over %v", name, value)
		}
		value, failure = 1, io.EOF
		_, err = s.At(schedules.Progress{})
		assert.ErrorIs(t, err, io.EOF, name)
	}
}

func TestProductsOfSharedProductsFailRatherThanHang(t *testing.T) {
	s := build(t, "constant.v1", "rate = 1")
	for range 80 {
		var err error
		s, err = schedules.ProductV1.New(schedules.ProductV1Params{Schedules: []schedules.Schedule{s, s}})
		require.NoError(t, err)
	}
	_, err := s.At(schedules.Progress{})
	assert.ErrorContains(t, err, "limit")
}
