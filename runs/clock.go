package runs

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// BySamplesV1Params are the parameters of [BySamplesV1].
// Each of the three schedules has a type of its own, by which [registry.Set.Identify] tells them apart.
type BySamplesV1Params struct {
	Run      *Run               `toml:"run" doc:"The run that does the counting."`
	Schedule schedules.Schedule `toml:"schedule" doc:"The schedule that gets the run's count in place of the step."`
}

// ByTokensV1Params are the parameters of [ByTokensV1].
type ByTokensV1Params BySamplesV1Params

// ByEpochsV1Params are the parameters of [ByEpochsV1].
type ByEpochsV1Params BySamplesV1Params

// scheduleRegistry is [schedules.Registry]. It mentions [Registry] so that Go makes that first,
// since a parameter of type *Run takes a block only once its registry exists.
var scheduleRegistry = func(*registry.Registry[*Run]) *registry.Registry[schedules.Schedule] {
	return schedules.Registry
}(Registry)

// BySamplesV1 is Megatron-LM's --lr-warmup-samples and --lr-decay-samples. Scores pass through unchanged.
var BySamplesV1 = registry.Register(scheduleRegistry, "by_samples.v1", "A schedule that counts a run's samples in place of steps.",
	clockOf[BySamplesV1Params](Samples), registry.Pure(),
	registry.Example(`run = { "@runs" = "run.v1", steps = 1000, batch_size = 8, changes = [{ steps = 500, batch_size = 32 }] }
schedule = { "@schedules" = "linear.v1", start = 1e-3, stop = 0, steps = 20_000 }`))

// ByTokensV1 is [BySamplesV1] for tokens.
var ByTokensV1 = registry.Register(scheduleRegistry, "by_tokens.v1", "A schedule that counts a run's tokens in place of steps.",
	clockOf[ByTokensV1Params](Tokens), registry.Pure(),
	registry.Example(`run = { "@runs" = "run.v1", steps = 1000, batch_size = 8, seq_length = 125 }
schedule = { "@schedules" = "warmup_cosine.v1", max_rate = 1e-3, warmup_steps = 1e5, total_steps = 1e6 }`))

// ByEpochsV1 is [BySamplesV1] for whole epochs, as when a torch scheduler is stepped once an epoch.
var ByEpochsV1 = registry.Register(scheduleRegistry, "by_epochs.v1", "A schedule that counts a run's whole epochs in place of steps.",
	clockOf[ByEpochsV1Params](Epochs), registry.Pure(),
	registry.Example(`run = { "@runs" = "run.v1", epochs = 10, epoch_steps = 100 }
schedule = { "@schedules" = "multi_step.v1", base_rate = 0.1, milestones = [3, 6, 8] }`))

// clock is a schedule whose inner one counts a unit of a run.
type clock struct {
	unit   Unit
	run    *Run
	inner  schedules.Schedule
	params any
}

// clockOf returns the constructor of the schedule that counts a unit.
func clockOf[P BySamplesV1Params | ByTokensV1Params | ByEpochsV1Params](unit Unit) func(P) (schedules.Schedule, error) {
	return func(params P) (schedules.Schedule, error) {
		p := BySamplesV1Params(params)
		if err := p.Run.require(unit); err != nil {
			return nil, registry.ParamErrorf("run", "%w", err)
		}
		return &clock{unit: unit, run: p.Run, inner: p.Schedule, params: params}, nil
	}
}

func (c *clock) Params() any { return c.params }

func (c *clock) At(p schedules.Progress) (float64, error) {
	step := p.Step
	count, err := c.run.count(c.unit, step)
	if err != nil {
		return 0, err
	}
	p.Step = count
	value, err := c.inner.At(p)
	if err != nil {
		return 0, fmt.Errorf("at step %d, after %d %s: %w", step, count, c.unit, err)
	}
	if math.IsNaN(value) || math.IsInf(value, 0) { // The inner schedule may be a plugin's.
		return 0, fmt.Errorf("the value at step %d overflows, or is undefined", step)
	}
	return value, nil
}

// Events moves each of the inner schedule's events to the step that it belongs to.
func (c *clock) Events() (events []schedules.Event) {
	for _, event := range schedules.Events(c.inner) {
		step, err := c.run.firstStepWith(c.unit, event.Step)
		if err != nil {
			break // No run gets that far.
		}
		events = append(events, schedules.Event{Step: step, What: event.What})
	}
	return events
}

func (c *clock) HoldsUntil(step int64) int64 {
	if piecewise, ok := c.inner.(schedules.Piecewise); ok {
		return c.until(step, piecewise.HoldsUntil)
	}
	return c.until(step, nextCount)
}

func (c *clock) MonotonicUntil(step int64) int64 {
	if monotonic, ok := c.inner.(schedules.Monotonic); ok {
		return c.until(step, monotonic.MonotonicUntil)
	}
	return c.HoldsUntil(step)
}

func nextCount(count int64) int64 { return min(count, math.MaxInt64-1) + 1 }

// until returns the end, in steps, of a stretch that starts at a step. The inner schedule tells that end in its own unit.
func (c *clock) until(step int64, innerEnd func(count int64) int64) int64 {
	count, err := c.run.count(c.unit, step)
	if err != nil {
		return nextCount(step)
	}
	end := innerEnd(count)
	if end == math.MaxInt64 {
		return end
	}
	endStep, err := c.run.firstStepWith(c.unit, end)
	if err != nil {
		return nextCount(step)
	}
	return endStep
}

func (c *clock) Lint(pass *registry.Pass) {
	if warning, isShifted := c.shiftWarning(pass.Span); isShifted {
		pass.Report(warning)
		pass.Descend("schedule", registry.Span{Unit: string(c.unit)})
		return
	}
	c.lintWarmup(pass)
	pass.Descend("schedule", c.innerSpan(pass.Span))
}

// lintWarmup warns of an inner schedule that rises to its peak within the first step, as one does whose warm-up was written in steps.
func (c *clock) lintWarmup(pass *registry.Pass) {
	events := schedules.Events(c.inner)
	firstStep, err := c.run.count(c.unit, 1)
	if err != nil || pass.Span.First > 0 || len(events) == 0 || events[0].What == "" {
		return
	}
	end := events[0].Step
	if end <= 1 || end >= firstStep {
		return
	}
	atStart, errStart := c.inner.At(schedules.Progress{})
	atEnd, errEnd := c.inner.At(schedules.Progress{Step: end})
	if errStart == nil && errEnd == nil && atStart < atEnd {
		pass.Report(registry.Warning{
			Code:  diag.WarmupSkipped,
			Param: "schedule",
			Message: fmt.Sprintf("the warm-up takes %s %s, but the first step alone has %s",
				wording.Thousands(end), c.unit, wording.Thousands(firstStep)),
			Hint: fmt.Sprintf(`the inner schedule counts %s; for so many steps write "${calc: %[1]s(run, steps=%d)}"`, c.unit, end),
		})
	}
}

var shiftedClock = diag.DefineWarning("shifted-clock", "A schedule such as `by_samples.v1` is not given the run's own steps. "+
	"It then reads the wrong count. That happens in a later part of a `sequence.v1`, and inside another such schedule.")

// shiftWarning finds a span whose steps are not the run's. Those that shift.v1 moves ahead are so on purpose.
func (c *clock) shiftWarning(span registry.Span) (warning registry.Warning, isShifted bool) {
	warning.Code = shiftedClock
	switch {
	case span.Unit != "":
		warning.Message = fmt.Sprintf("it is given a count of %s and takes that for a step, so it reads the wrong count of %s", span.Unit, c.unit)
		warning.Hint = "let only one schedule around the others count the run's " + string(c.unit)
	case span.Offset > 0:
		warning.Message = fmt.Sprintf("its steps start again from 0 at step %d of the run, so it reads the %s of %[1]d steps earlier", span.Offset, c.unit)
		warning.Hint = fmt.Sprintf("put the sequence inside by_%s.v1, with its boundaries in %[1]s", c.unit)
	}
	return warning, warning.Message != ""
}

// innerSpan returns the counts that the inner schedule will be asked for, in a span of steps.
func (c *clock) innerSpan(steps registry.Span) registry.Span {
	unknown := registry.Span{Unit: string(c.unit), Muted: steps.Muted}
	span := unknown
	first, err := c.run.count(c.unit, steps.First)
	if err != nil || steps.End <= steps.First {
		return unknown
	}
	span.First = first
	if steps.End == registry.Endless {
		span.End = registry.Endless
		return span
	}
	last, errLast := c.run.count(c.unit, steps.End-1)
	end, errEnd := c.run.count(c.unit, steps.End)
	if errLast != nil || errEnd != nil {
		return unknown
	}
	span.End = max(end, last+1) // The last step may lie within an epoch.
	span.Stride = span.End - last
	return span
}
