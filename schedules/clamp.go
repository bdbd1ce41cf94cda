package schedules

import (
	"slices"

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

func newClamp(p ClampV1Params) (Schedule, error) { return &clamp{wrap(p, p.Schedule)}, nil }

func (s *clamp) At(p Progress) (float64, error) {
	if p.Step < 0 {
		return 0, negativeStep(p.Step)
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

func (s *clamp) Lint(pass *registry.Pass) {
	span := pass.Span
	if s.p.Max != nil {
		lintSign(pass, ConstantV1Params{*s.p.Max}, "max", "make max positive")
	}
	switch {
	case s.p.Min == nil || *s.p.Min < 0:
	case *s.p.Min > 0:
		span.Muted = slices.Concat(span.Muted, []string{negativeValue, endsEarly})
	default:
		span.Muted = slices.Concat(span.Muted, []string{negativeValue})
		s.lintFlatTail(pass)
	}
	if s.endsOnFloor(span) {
		span.Muted = slices.Concat(span.Muted, []string{endsLate})
	}
	pass.Descend("schedule", span)
}

// endsOnFloor reports whether the value is down at min by the last step, so that the rest of the decay is not missed.
func (s *clamp) endsOnFloor(span registry.Span) bool {
	inner, ok := s.p.Schedule.(*formula)
	return ok && s.p.Min != nil && span.Bounded() && inner.curve.at(span.End-1) <= *s.p.Min
}

// lintFlatTail warns where a floor of zero turns a line that keeps falling into a rate of zero.
func (s *clamp) lintFlatTail(pass *registry.Pass) {
	inner, ok := s.p.Schedule.(*formula)
	if !ok || !pass.Span.Bounded() {
		return
	}
	switch inner.curve.(type) {
	case SlantedTriangularV1Params, LinearV1Params:
		step, found := firstNegative(inner.curve, pass.Span)
		if found && step > pass.Span.First && step < pass.Span.End-slack {
			warnZero(pass, "min", "lengthen the inner schedule, or raise min", step)
		}
	}
}
