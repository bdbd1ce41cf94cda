package schedules

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// ShiftV1Params are the parameters of [ShiftV1].
type ShiftV1Params struct {
	Schedule Schedule `toml:"schedule" doc:"The schedule to start further in."`
	By       int64    `toml:"by" validate:"gte=0" doc:"Added to the step. With 1, a warm-up does not spend its first step at a rate of 0."`
}

// ShiftV1 gives the value that a schedule has some steps later. A score reaches that schedule with its step unchanged.
var ShiftV1 = registry.Register(Registry, "shift.v1", "A schedule, started some steps in.",
	newShift, registry.Pure(),
	registry.Example(`by = 50
schedule = { "@schedules" = "warmup_cosine.v1", max_rate = 1e-3, warmup_steps = 100, total_steps = 1050 }`))

type shift struct{ wrapper[ShiftV1Params] }

func newShift(p ShiftV1Params) (Schedule, error) { return &shift{wrapper: wrap(p, p.Schedule)}, nil }

// lastStep returns the last step that can be shifted without an overflow.
func (s *shift) lastStep() int64 { return math.MaxInt64 - s.p.By }

func (s *shift) At(p Progress) (float64, error) {
	switch {
	case p.Step < 0:
		return 0, stepcount.NegativeError(p.Step)
	case p.Step > s.lastStep():
		return 0, fmt.Errorf("step %d overflows when it is shifted by %d", p.Step, s.p.By)
	}
	p.Step += s.p.By
	return ask(s.p.Schedule, p)
}

func (s *shift) HoldsUntil(step int64) int64 { return s.stretchAt(step).held }

func (s *shift) MonotonicUntil(step int64) int64 { return s.stretchAt(step).end }

func (s *shift) stretchAt(step int64) stretch {
	if step > s.lastStep() {
		return flatUntil(stepAfter(step))
	}
	moveBack := func(innerStep int64) int64 {
		if innerStep == math.MaxInt64 {
			return stepAfter(s.lastStep())
		}
		return innerStep - s.p.By
	}
	inner := stretchOf(s.p.Schedule, step+s.p.By)
	return stretch{held: moveBack(inner.held), end: moveBack(inner.end)}
}

func (s *shift) Events() []Event { return s.events.get(s.findEvents) }

func (s *shift) findEvents() []Event {
	events := Events(s.p.Schedule)
	for i := range events {
		events[i].Step -= s.p.By // The cache drops those that come to lie before step 0.
	}
	return events
}

func (s *shift) Lint(pass *registry.Pass) {
	if s.p.By == 0 {
		warnf(pass, diag.NoEffect, "by", "make by at least 1, or use the inner schedule without shift.v1",
			"by = 0 has no effect, since it leaves the schedule as it is")
	}
	pass.Descend("schedule", s.innerSpan(pass.Span))
}

func (s *shift) innerSpan(span registry.Span) registry.Span {
	endOverflows := span.End != registry.Endless && span.End >= s.lastStep()
	if span.End <= span.First || span.First >= s.lastStep() || endOverflows {
		return withoutBounds(span)
	}
	if span.First == 0 {
		span = mute(span, diag.WarmupSkipped) // Only the shift skips anything, and that is what it is for.
	}
	span.First += s.p.By
	span.End = addSteps(span.End, s.p.By)
	span.Offset -= s.p.By
	return span
}
