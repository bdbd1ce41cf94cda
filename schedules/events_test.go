package schedules_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

func eventsText(s schedules.Schedule) string {
	var lines []string
	for _, event := range schedules.Events(s) {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(event.Step, " ", event.What)))
	}
	return strings.Join(lines, "; ")
}

func TestEventsOfTheBuiltIns(t *testing.T) {
	const (
		cosine    = `{ "@schedules" = "warmup_cosine.v1", max_rate = 1, warmup_steps = 10, total_steps = 100 }`
		cuts      = `{ "@schedules" = "multi_step.v1", base_rate = 1, milestones = [19, 20, 21] }`
		cosineHas = "10 the warm-up ends; 10 the decay begins; 100 the decay ends"
	)
	cases := []struct{ name, params, want string }{
		{"batch_size_warmup.v1", "final_batch_size = 512, warmup_num_steps = 600",
			"200 the batch size changes; 400 the batch size changes; 600 the warm-up ends"},
		{"batch_size_warmup.v1", "final_batch_size = 512, num_intervals = 1", ""},
		{"branch.v1", "at = 50, phases = [{ until = 60, to = 0 }], schedule = " + cosine,
			"10 the warm-up ends; 10 the decay begins; 50 the branch begins; 50 the decay begins; 60 the decay ends"},
		{"branch.v1", "at = 200, scale = 0.5, schedule = " + cosine, cosineHas + "; 200 the branch begins"},
		{"clamp.v1", "min = 0.5, schedule = " + cosine, cosineHas},
		{"compounding.v1", "start = 4, stop = 32, compound = 2", "3 the growth ends"},
		{"compounding.v1", "start = 32, stop = 3, compound = 0.5, t = 1", "0 the decay begins; 3 the decay ends"},
		{"compounding.v1", "start = 4, stop = 32, compound = 0.5", ""},
		{"compounding.v1", "start = 4, stop = 0, compound = 0.5", ""},
		{"compounding.v1", "start = 4, stop = 4, compound = 2", ""},
		{"constant.v1", "rate = 1", ""},
		{"constant_then.v1", "rate = 1, steps = 20, schedule = " + cuts,
			"20 the constant phase ends; 20 the value is cut; 21 the value is cut"},
		{"constant_then.v1", "rate = 1, steps = 0, schedule = " + cosine, cosineHas},
		{"cosine_restarts.v1", "max_rate = 1, period = 250, period_mult = 2", "250 the first cycle ends"},
		{"cyclic_triangular.v1", "min_lr = 0, max_lr = 1, period = 125", "124 the wave has its first peak"},
		{"decaying.v1", "base_rate = 1, decay = 0.1", ""},
		{"inverse_sqrt.v1", "max_rate = 1, warmup_steps = 10, timescale = 77", "10 the warm-up ends; 10 the decay begins"},
		{"inverse_sqrt.v1", "max_rate = 1, warmup_steps = 0", "0 the decay begins"},
		{"linear.v1", "start = 0, stop = 1, steps = 8", "8 the warm-up ends"},
		{"linear.v1", "start = 1, stop = 0, steps = 8", "0 the decay begins; 8 the decay ends"},
		{"linear.v1", "start = 1, stop = 1, steps = 8", ""},
		{"multi_step.v1", "base_rate = 1, milestones = [9, 5, 9]", "5 the value is cut; 9 the value is cut"},
		{"multi_step.v1", "base_rate = 1, milestones = [5], gamma = 2", "5 the value is raised"},
		{"multi_step.v1", "base_rate = 1, milestones = [5, 9], gamma = 0", "5 the value is cut"},
		{"one_cycle.v1", "max_rate = 1, total_steps = 100, pct_start = 0.29",
			"28 the warm-up ends; 28 the decay begins; 100 the decay ends"},
		{"one_cycle.v1", "max_rate = 1, total_steps = 100, pct_start = 0", "0 the decay begins; 100 the decay ends"},
		{"one_cycle.v1", "max_rate = 1, total_steps = 100, pct_start = 1", "99 the warm-up ends"},
		{"phases.v1", `phases = [{until = 10, to = 1}, {until = 20}, {until = 30, to = 0.5}, {until = 40, to = 0.1, shape = "constant"}, {until = 50, to = 1}]`,
			"10 the warm-up ends; 20 the decay begins; 30 the decay ends; 30 the value is cut; 40 the rise begins; 50 the rise ends"},
		{"phases.v1", "phases = [{until = 0, to = 1}, {until = 5}, {until = 5, to = 2}, {until = 9, to = 3}]",
			"5 the value is raised; 5 the warm-up begins; 9 the warm-up ends"},
		{"shift.v1", "by = 20, schedule = " + cuts, "0 the value is cut; 1 the value is cut"},
		{"plateau.v1", "max_patience = 3, scale = 0.5, schedule = " + cosine, cosineHas},
		{"plateau.v2", "schedule = " + cosine, cosineHas},
		{"product.v1", "schedules = [" + cosine + ", " + cuts + ", " + cosine + "]",
			"10 the warm-up ends; 10 the decay begins; 19 the value is cut; 20 the value is cut; 21 the value is cut; 100 the decay ends"},
		{"sequence.v1", "boundaries = [20], schedules = [" + cuts + ", " + cosine + "]",
			"19 the value is cut; 20 part 2 of the sequence begins; 30 the warm-up ends; 30 the decay begins; 120 the decay ends"},
		{"sequence.v1", "boundaries = [0], schedules = [" + cuts + ", " + cosine + "]", cosineHas},
		{"sequence.v1", "boundaries = [9223372036854775800], schedules = [1, " + cosine + "]",
			"9223372036854775800 part 2 of the sequence begins"},
		{"slanted_triangular.v1", "max_rate = 1, num_steps = 100", "9 the warm-up ends; 9 the decay begins; 100 the decay ends"},
		{"slanted_triangular.v1", "max_rate = 1, num_steps = 100, t = 30", "0 the decay begins; 70 the decay ends"},
		{"slanted_triangular.v1", "max_rate = 1, num_steps = 100, t = 300", ""},
		{"warmup_cosine.v1", "max_rate = 1, warmup_steps = 10, total_steps = 100", cosineHas},
		{"warmup_cosine.v1", "max_rate = 1, warmup_steps = 200, total_steps = 100", "100 the warm-up ends"},
		{"warmup_linear.v1", "initial_rate = 1, warmup_steps = 10, total_steps = 100", cosineHas},
		{"warmup_linear.v1", "initial_rate = 1, warmup_steps = 200, total_steps = 100", "200 the warm-up ends"},
		{"warmup_polynomial.v1", "max_rate = 1, warmup_steps = 10, total_steps = 100", cosineHas},
		{"warmup_stable_decay.v1", "max_rate = 1, warmup_steps = 10, total_steps = 100, decay_steps = 20",
			"10 the warm-up ends; 80 the decay begins; 100 the decay ends"},
		{"warmup_stable_decay.v1", "max_rate = 1, warmup_steps = 10, total_steps = 100, decay_steps = 95", cosineHas},
	}
	covered := map[string]bool{}
	for _, c := range cases {
		assert.Equal(t, c.want, eventsText(build(t, c.name, c.params)), "%s: %s", c.name, c.params)
		covered[c.name] = true
	}
	forEachBuiltIn(t, func(t *testing.T, entry registry.Entry, s schedules.Schedule) {
		assert.Implements(t, (*schedules.Eventful)(nil), s)
		assert.True(t, covered[entry.Name], "it needs a case above")
	})
}

// silent stands for a plugin's schedule that tells its parameters, and has no other optional method.
type silent struct {
	scheduleFunc
	params any
}

func (s *silent) Params() any { return s.params }

func silentAround(inner ...schedules.Schedule) schedules.Schedule {
	return &silent{scheduleFunc: inner[0].At, params: struct{ Inner []schedules.Schedule }{inner}}
}

func TestEventsAreGuessedFromIntegerParameters(t *testing.T) {
	length := 70
	plugin := &silent{params: struct {
		Warmup, Offset int64
		Length, Unset  *int
		Drops          []int32
		Rate           float64
		Inner          schedules.Schedule
	}{
		Warmup: 30, Offset: -5, Length: &length, Drops: []int32{50, 30, 0}, Rate: 2,
		Inner: build(t, "sequence.v1", `boundaries = [100], schedules = [1, { "@schedules" = "linear.v1", start = 0, stop = 1, steps = 8 }]`),
	}}
	assert.Equal(t, "30; 50; 70; 100; 108", eventsText(plugin))
	assert.Empty(t, schedules.Events(scheduleFunc(nil)))
}

func TestEventsStayFewInSharedGraphs(t *testing.T) {
	s := build(t, "linear.v1", "start = 0, stop = 1, steps = 1")
	for level := range 60 {
		product, err := schedules.ProductV1.New(schedules.ProductV1Params{Schedules: []schedules.Schedule{s, silentAround(s, s)}})
		require.NoError(t, err)
		s, err = schedules.SequenceV1.New(schedules.SequenceV1Params{
			Schedules: []schedules.Schedule{product, product}, Boundaries: []int64{2 << level},
		})
		require.NoError(t, err)
	}
	events := schedules.Events(s)
	require.Len(t, events, 1000)
	assert.Equal(t, int64(1), events[0].Step)
	assert.Equal(t, int64(1<<61-1), events[999].Step)
}

func TestAMillionStagesKeepTheirFirstEventsAndTheirLast(t *testing.T) {
	s := build(t, "batch_size_warmup.v1", "final_batch_size = 2_000_000, warmup_num_steps = 999_999, num_intervals = 1_000_000")
	events := schedules.Events(s)
	require.Len(t, events, 1000)
	assert.Equal(t, int64(999), events[998].Step)
	assert.Equal(t, schedules.Event{Step: 999_999, What: "the warm-up ends"}, events[999])

	s.(schedules.Eventful).Events()[0].Step = 77
	assert.Equal(t, events, schedules.Events(s), "a caller cannot change the schedule's own list")
}

type stated struct {
	silent
	wave bool
}

func (s *stated) IsWave() bool { return s.wave }

func TestHasWave(t *testing.T) {
	waves := map[string]bool{"cosine_restarts.v1": true, "cyclic_triangular.v1": true, "product.v1": true}
	forEachBuiltIn(t, func(t *testing.T, entry registry.Entry, s schedules.Schedule) {
		assert.Equal(t, waves[entry.Name], schedules.HasWave(s))
		assert.Equal(t, waves[entry.Name], schedules.HasWave(silentAround(s)))
	})
	withPeriod := silent{params: struct{ Period int }{5}}
	assert.True(t, schedules.HasWave(&withPeriod))
	assert.False(t, schedules.HasWave(&stated{silent: withPeriod}), "what a schedule says overrules the guess")
	assert.True(t, schedules.HasWave(&stated{wave: true}))
}

func TestHoldsUntil(t *testing.T) {
	for _, c := range []struct {
		name, params string
		step, want   int64
	}{
		{"constant.v1", "rate = 1", 5, math.MaxInt64},
		{"multi_step.v1", "base_rate = 1, milestones = [5, 9]", 5, 9},
		{"multi_step.v1", "base_rate = 1, milestones = [5, 9]", 9, math.MaxInt64},
		{"batch_size_warmup.v1", "final_batch_size = 512, warmup_num_steps = 600", 200, 400},
		{"batch_size_warmup.v1", "final_batch_size = 512, warmup_num_steps = 600", 600, math.MaxInt64},
		{"decaying.v1", "base_rate = 1, decay = 1", 5, 6},
		{"decaying.v1", "base_rate = 1, decay = 1", math.MaxInt64, math.MaxInt64},
	} {
		assert.Equal(t, c.want, build(t, c.name, c.params).(schedules.Piecewise).HoldsUntil(c.step), "%s at %d", c.name, c.step)
	}
}
