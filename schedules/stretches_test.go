package schedules_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/scheduletest"
)

// randomBlock returns the name and the parameters of a stateless schedule, with wrappers nested up to a depth.
func randomBlock(r *rand.Rand, depth int) (name, params string) {
	curves := [][2]string{
		{"batch_size_warmup.v1", "final_batch_size = COUNT, warmup_num_steps = STEP"},
		{"compounding.v1", "start = SIGNED, stop = SIGNED, compound = 1.02"},
		{"compounding.v1", "start = SIGNED, stop = SIGNED, compound = 0.97"},
		{"constant.v1", "rate = SIGNED"},
		{"cosine_restarts.v1", "max_rate = SIZE, period = COUNT"},
		{"cosine_restarts.v1", "max_rate = SIZE, period = COUNT, period_mult = 2"},
		{"cyclic_triangular.v1", "min_lr = SIGNED, max_lr = SIGNED, period = COUNT"},
		{"decaying.v1", "base_rate = SIGNED, decay = 0.3, t = -STEP"},
		{"inverse_sqrt.v1", "max_rate = SIZE, warmup_steps = STEP"},
		{"linear.v1", "start = SIGNED, stop = SIGNED, steps = COUNT"},
		{"multi_step.v1", "base_rate = SIZE, milestones = [STEP, STEP], gamma = SIZE"},
		{"one_cycle.v1", "max_rate = SIZE, total_steps = COUNT"},
		{"phases.v1", `phases = [{until = STEP, to = SIGNED, shape = "sqrt"}, {until = 70}, {until = 70, to = SIZE}, ` +
			`{until = 90, to = SIZE, shape = "exponential"}, {until = 120, to = SIGNED, shape = "cosine"}]`},
		{"slanted_triangular.v1", "max_rate = SIGNED, num_steps = 1COUNT, t = SIGNED"},
		{"warmup_cosine.v1", "max_rate = SIZE, warmup_steps = STEP, total_steps = COUNT"},
		{"warmup_linear.v1", "initial_rate = SIGNED, warmup_steps = STEP, total_steps = STEP"},
		{"warmup_polynomial.v1", "max_rate = SIZE, warmup_steps = STEP, total_steps = COUNT, power = SIZE"},
		{"warmup_stable_decay.v1", "max_rate = SIZE, warmup_steps = STEP, total_steps = COUNT, decay_steps = STEP"},
	}
	wrappers := [][2]string{
		{"clamp.v1", "schedule = INNER, min = 1, max = 4"},
		{"constant_then.v1", "schedule = INNER, rate = SIGNED, steps = STEP"},
		{"product.v1", "schedules = [INNER, INNER]"},
		{"product.v1", "schedules = [INNER, INNER, INNER]"},
		{"sequence.v1", "schedules = [INNER, INNER, INNER], boundaries = [STEP, 80]"},
		{"shift.v1", "schedule = INNER, by = STEP"},
	}
	choices := curves
	if depth > 0 {
		choices = wrappers
	}
	choice := choices[r.IntN(len(choices))]
	params = choice[1]
	fill := func(word string, value func() any) {
		for strings.Contains(params, word) {
			params = strings.Replace(params, word, fmt.Sprint(value()), 1)
		}
	}
	fill("STEP", func() any { return r.IntN(60) })
	fill("COUNT", func() any { return 1 + r.IntN(90) })
	fill("SIZE", func() any { return float64(1+r.IntN(24)) / 4 })
	fill("SIGNED", func() any { return float64(r.IntN(32)-8) / 4 })
	fill("INNER", func() any {
		innerName, innerParams := randomBlock(r, r.IntN(depth))
		return fmt.Sprintf(`{"@schedules" = %q, %s}`, innerName, innerParams)
	})
	return choice[0], params
}

func TestStretchesAgreeWithEveryStep(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 240 {
		name, params := randomBlock(r, i%3)
		s := build(t, name, params)
		require.Implements(t, (*schedules.Monotonic)(nil), s)
		require.Implements(t, (*schedules.Piecewise)(nil), s)
		require.NoError(t, scheduletest.Check(func() (schedules.Schedule, error) { return s, nil }), "%s: %s", name, params)

		const length = 300
		whole := func(step int64) float64 { return math.Floor(valueAt(t, s, schedules.Progress{Step: step})) }
		nextChange := int64(math.MaxInt64)
		for step := int64(length); step >= 0; step-- {
			if whole(step) != whole(step+1) {
				nextChange = step + 1
			}
			got := schedules.NextWholeChange(s, step)
			require.True(t, step < got && got <= nextChange, "%s: %s: from %d to %d, past %d", name, params, step, got, nextChange)
		}
	}
}

// counting counts the values that a monotonic schedule is asked for.
type counting struct {
	schedules.Schedule
	schedules.Monotonic
	calls int
}

func (c *counting) At(p schedules.Progress) (float64, error) {
	c.calls++
	return c.Schedule.At(p)
}

func TestAWalkCostsByItsChanges(t *testing.T) {
	const ramp = `{"@schedules" = "linear.v1", start = 8, stop = 64, steps = 100_000_000_000}`
	for _, c := range []struct {
		name, params        string
		leaps, callsPerLeap int
	}{
		{"linear.v1", "start = 8, stop = 64, steps = 100_000_000_000", 57, 80},
		{"linear.v1", "start = 0, stop = 1024, steps = 1024", 1025, 2},
		{"clamp.v1", "min = 16, max = 32, schedule = " + ramp, 17, 80},
		{"constant_then.v1", "rate = 8, steps = 5, schedule = " + ramp, 57, 80},
		{"product.v1", "schedules = [2, " + ramp + "]", 113, 80},
		{"product.v1", "schedules = [" + ramp + ", " + ramp + "]", 64*64 - 8*8 + 1, 80},
		{"sequence.v1", "boundaries = [7], schedules = [8, " + ramp + "]", 57, 80},
		{"shift.v1", "by = 1, schedule = " + ramp, 57, 80},
		{"phases.v1", "start = 8, phases = [{until = 100_000_000_000, to = 64}]", 57, 80},
	} {
		inner := build(t, c.name, c.params)
		s := &counting{Schedule: inner, Monotonic: inner.(schedules.Monotonic)}
		leaps := 0
		for step := int64(0); step < math.MaxInt64 && leaps <= c.leaps; leaps++ {
			step = schedules.NextWholeChange(s, step)
		}
		assert.Equal(t, c.leaps, leaps, "%s: %s", c.name, c.params)
		assert.LessOrEqual(t, s.calls, c.leaps*c.callsPerLeap+200, "%s: %s", c.name, c.params)
	}
}

func TestNextWholeChangeAtTheLimits(t *testing.T) {
	silent := scheduleFunc(func(schedules.Progress) (float64, error) { return 1, nil })
	assert.EqualValues(t, 6, schedules.NextWholeChange(silent, 5))
	assert.EqualValues(t, 6, schedules.NextWholeChange(build(t, "plateau.v2", "schedule = 8"), 5))
	assert.EqualValues(t, math.MaxInt64-9, schedules.NextWholeChange(build(t, "shift.v1", "schedule = 8, by = 10"), 5),
		"the first step that overflows")
}

func TestStretchesOfSharedGraphsTakeBoundedWork(t *testing.T) {
	s := build(t, "linear.v1", "start = 0, stop = 1, steps = 10")
	for range 80 {
		var err error
		s, err = schedules.ProductV1.New(schedules.ProductV1Params{Schedules: []schedules.Schedule{s, s}})
		require.NoError(t, err)
	}
	assert.EqualValues(t, 1, schedules.NextWholeChange(s, 0))
}
