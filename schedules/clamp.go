package schedules

import (
	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// ClampV1Params are the parameters of [ClampV1].
type ClampV1Params struct {
	Schedule Schedule `toml:"schedule" doc:"The schedule to bound."`
	Min      *float64 `toml:"min" validate:"finite,ltefield=Max" doc:"The lowest value."`
	Max      *float64 `toml:"max" validate:"finite" doc:"The highest value."`
}

// ClampV1 keeps a schedule within bounds.
var ClampV1 = registry.Register(Registry, "clamp.v1", "A schedule, kept within bounds.", newClamp, registry.Pure(),
	registry.Example(`schedule = { "@schedules" = "one_cycle.v1", max_rate = 1e-3, total_steps = 1000 }
min = 2e-4
max = 8e-4`))

// Validate requires a bound.
func (p ClampV1Params) Validate() error {
	if p.Min == nil && p.Max == nil {
		return registry.ParamErrorf("min", "at least one of min and max is needed")
	}
	return nil
}

type clamp struct{ wrapper[ClampV1Params] }

func newClamp(p ClampV1Params) (Schedule, error) { return &clamp{wrapper: wrap(p, p.Schedule)}, nil }

func (s *clamp) At(p Progress) (float64, error) {
	if p.Step < 0 {
		return 0, stepcount.NegativeError(p.Step)
	}
	value, err := s.p.Schedule.At(p)
	if err != nil {
		return 0, err
	}
	if s.p.Min != nil {
		value = max(value, *s.p.Min)
	}
	if s.p.Max != nil {
		value = min(value, *s.p.Max)
	}
	return finite(value, p.Step)
}

func (s *clamp) HoldsUntil(step int64) int64 { return s.stretchAt(step).held }

func (s *clamp) MonotonicUntil(step int64) int64 { return s.stretchAt(step).end }

func (s *clamp) stretchAt(step int64) stretch {
	inner := stretchOf(s.p.Schedule, step)
	if inner.held == inner.end {
		return inner
	}
	value, err := s.At(Progress{Step: step})
	isAt := func(bound *float64) bool { return err == nil && bound != nil && value == *bound }
	if isAt(s.p.Min) || isAt(s.p.Max) {
		inner.held = gallop(inner.held, inner.end, func(later int64) bool {
			laterValue, err := s.At(Progress{Step: later})
			return err != nil || laterValue != value
		})
	}
	return inner
}

// Events are those of the inner schedule, whose phases begin and end whether or not a bound hides its value.
func (s *clamp) Events() []Event { return s.eventsOf(s.p.Schedule) }

func (s *clamp) Lint(pass *registry.Pass) {
	if s.p.Max != nil {
		lintSign(pass, ConstantV1Params{Rate: *s.p.Max}, "max", "make max positive")
	}
	span := pass.Span
	if s.p.Min != nil && *s.p.Min > 0 {
		span = mute(span, negativeValue, diag.EndsEarly)
		s.lintHighFloor(pass)
	}
	if s.p.Min != nil && *s.p.Min == 0 {
		span = mute(span, negativeValue)
		s.lintFlatTail(pass)
	}
	if s.endsOnFloor(span) {
		span = mute(span, endsLate)
	}
	pass.Descend("schedule", span)
}

// lintHighFloor warns of a floor that hides the whole inner schedule.
func (s *clamp) lintHighFloor(pass *registry.Pass) {
	if constant, ok := curveOf(s.p.Schedule).(ConstantV1Params); ok && constant.Rate == *s.p.Min {
		return // The floor guards the number against an override, and hides nothing.
	}
	lintFloor(pass, s.p.Schedule, "min", *s.p.Min, "the value is always min")
}

// endsOnFloor reports whether the value is down at min by the last step, so that the rest of the decay is not missed.
func (s *clamp) endsOnFloor(span registry.Span) bool {
	return s.p.Min != nil && span.Bounded() && isPlain(s.p.Schedule) && s.unclamped(span.End-1) <= *s.p.Min
}

// lintFlatTail warns where a floor of zero turns a schedule that falls below zero, and stays there, into a rate of zero.
func (s *clamp) lintFlatTail(pass *registry.Pass) {
	span := pass.Span
	if !span.Bounded() || !isPlain(s.p.Schedule) || HasWave(s.p.Schedule) {
		return
	}
	crossing, found := firstNegative(s.unclamped, span)
	if !found || crossing <= span.First || !leavesSteps(span, crossing) {
		return
	}
	for _, event := range Events(s.p.Schedule) {
		inTail := crossing < event.Step && event.Step < span.End
		if inTail && s.unclamped(event.Step) > 0 {
			return // The value comes back.
		}
	}
	warnZero(pass, "min", "lengthen the inner schedule, or raise min", crossing)
}

func (s *clamp) unclamped(step int64) float64 { return valueOrNaN(s.p.Schedule, step) }

// isPlain reports whether a schedule has no state and holds no other component.
// The values of such a schedule are known before the run, and quick to get.
func isPlain(s Schedule) bool {
	parts := 0
	return !hasPart(s, func(part any) bool {
		parts++
		_, stateful := part.(registry.Stateful)
		return stateful || parts > 1
	})
}
