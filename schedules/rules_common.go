package schedules

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/catalog/described"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// lintValues judges any schedule by its values alone. It finds what no single part of
// a combination can see, and serves a plugin's schedule that has no rules of its own.
func lintValues(object any, pass *registry.Pass) {
	s, ok := object.(Schedule)
	if !ok {
		return
	}
	if _, isConstant := curveOf(s).(ConstantV1Params); isConstant {
		return // A constant zero is how something is switched off.
	}
	v := surveyOf(s, pass.Span)
	if v == nil || slices.Min(v.values) < 0 {
		return
	}
	if v.peak() == 0 {
		lintAllZero(pass, zeroedBy(s))
		return
	}
	if lintSettling(pass, v) {
		lintFading(pass, v)
	}
}

// curveOf returns the curve of a formula, and nil for any other schedule.
func curveOf(s Schedule) curve {
	if f, ok := s.(*formula); ok {
		return f.curve
	}
	return nil
}

// lintAllZero warns of a schedule that is zero in all of its span. The parameter to blame may be "".
func lintAllZero(pass *registry.Pass, param string) {
	span := pass.Span
	if span.End-span.First <= slack(span) {
		return // Every warm-up starts at zero.
	}
	hint := "make the value positive"
	if param != "" {
		hint = "make " + param + " positive"
	}
	if span.First+span.Offset > 0 {
		warnZero(pass, param, hint, span.First)
		return
	}
	warnf(pass, diag.EndsEarly, param, hint+", or write the number 0 if this is meant to be off",
		"the rate is zero for all %s, so the run learns nothing", stepCount(pass, span.End-span.First))
}

// zeroedBy returns the parameter that makes a schedule zero throughout, or "" if no single one is known to.
func zeroedBy(s Schedule) string {
	if c, ok := s.(*clamp); ok && c.p.Max != nil && *c.p.Max == 0 {
		return "max"
	}
	switch c := curveOf(s).(type) {
	case WarmupLinearV1Params:
		return "initial_rate"
	case SlantedTriangularV1Params:
		return "max_rate"
	case CyclicTriangularV1Params:
		return "max_lr"
	case LinearV1Params:
		return "start"
	case DecayingV1Params:
		return "base_rate"
	case *multiStep:
		if c.rates[0] == 0 {
			return "base_rate"
		}
	}
	return ""
}

// lintSettling warns of cuts, or a warm-up and decay, that are over too early. It reports whether it gave no warning.
// A decay with no warm-up is left alone, since exploration and dropout are meant to settle early.
func lintSettling(pass *registry.Pass, v *survey) (fits bool) {
	span := pass.Span
	settled := v.tailStart(func(value float64) bool { return value == v.final() })
	if v.final() == v.peak() || settled > v.lastEvent {
		return true
	}
	warmsUp := v.values[0] < v.peak()
	// One drop from a first phase, such as random play before training, is no sign of a mistake.
	isCut := v.cuts() > 1 || v.cuts() == 1 && hasMilestones(v.schedule)
	slopesDown := v.at(settled-2) > v.at(settled-1) && v.at(settled-1) > v.final()
	switch {
	case isCut && isTooSoon(span, v.lastEvent):
		warnTooSoon(pass, "", tooSoonHint(span), "the cuts are", settled)
	case warmsUp && isTooSoon(span, v.lastEvent):
		warnTooSoon(pass, "", tooSoonHint(span), "the warm-up and the decay are", settled)
	case warmsUp && slopesDown && isLowFloor(v.final()/v.peak()) && leavesMuch(span, v.lastEvent):
		warnLowFloor(pass, "", "lengthen the decay, or raise the value that it ends at", settled, v.final()/v.peak())
	default:
		return true
	}
	return false
}

// hasMilestones reports whether a schedule, or any inside it, has a parameter named "milestones".
func hasMilestones(s Schedule) bool {
	return hasPart(s, func(part any) bool { return described.HasParam(part, "milestones") })
}

// lintFading warns of a rate that stays below a millionth of its peak for much of the run.
func lintFading(pass *registry.Pass, v *survey) {
	limit := negligibleShare * v.peak()
	from := v.tailStart(func(value float64) bool { return value < limit })
	if !leavesMuch(pass.Span, from) {
		return
	}
	param, hint := fadedBy(pass, v.schedule)
	if _, isLinear := curveOf(v.schedule).(LinearV1Params); isLinear {
		pass = suggesting(pass, pass.Span.End)
	}
	warnf(pass, diag.EndsEarly, param, hint,
		"from %s on the rate stays below a millionth of its peak of %.3g, and the next %s learn next to nothing",
		stepName(pass, from+pass.Span.Offset), v.peak(), stepCount(pass, pass.Span.End-from))
}

// fadedBy returns the parameter that makes a schedule fade away, and a hint. The parameter is "" if no single one does.
func fadedBy(pass *registry.Pass, s Schedule) (param, hint string) {
	switch curveOf(s).(type) {
	case *compounding:
		return "compound", "compound applies at every " + unitName(pass.Span) + ": bring it closer to 1, or raise stop"
	case DecayingV1Params:
		return "decay", "lower decay"
	case LinearV1Params:
		return "steps", setHint("steps", pass.Span.End) + ", or raise stop"
	case WarmupPolynomialV1Params:
		return "power", "lower power, or raise min_rate"
	case InverseSqrtV1Params:
		return "timescale", "raise timescale"
	case *multiStep:
		return "gamma", "bring gamma closer to 1, or use fewer milestones"
	}
	return "", "slow the decay, or raise the value that it ends at"
}

// lintFloor warns of a floor that an inner schedule never rises above.
func lintFloor(pass *registry.Pass, inner Schedule, param string, floor float64, outcome string) {
	if floor <= 0 {
		return
	}
	v := surveyOf(inner, pass.Span)
	if v == nil || v.peak() <= 0 || !v.staysBelow(floor) {
		return
	}
	warnf(pass, diag.NoEffect, param, fmt.Sprintf("keep %s below %v, or raise the inner schedule", param, v.peak()),
		"the inner schedule peaks at %.3g and never rises above %s = %v, so %s", v.peak(), param, floor, outcome)
}
