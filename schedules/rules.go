package schedules

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/regimen/regimen/registry"
)

// The codes of the warnings that schedules give.
const (
	warmupTooLong  = "warmup-too-long"
	warmupSkipped  = "warmup-skipped"
	endsEarly      = "ends-early"
	endsLate       = "ends-late"
	neverReached   = "never-reached"
	negativeValue  = "negative-value"
	wrongDirection = "wrong-direction"
	noEffect       = "no-effect"
)

// slack is by how many steps a schedule may miss the run's length without a warning.
// It forgives the habit of writing a run's last step, such as 999, where its length, 1000, is meant.
const slack = 1

// warnf reports a warning whose message is formatted.
func warnf(pass *registry.Pass, code, param, hint, format string, args ...any) {
	pass.Report(registry.Warning{Code: code, Param: param, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

// mute returns the span with more warnings muted.
func mute(span registry.Span, codes ...string) registry.Span {
	span.Muted = slices.Concat(span.Muted, codes)
	return span
}

// landmark is a step that a lint rule judges, with the parameter that sets it and that a warning points at.
type landmark struct {
	param string
	step  int64
}

// lintShape judges a schedule that rises until peak and falls until end. It gives
// one warning about their lengths at most, and reports whether it gave none.
func lintShape(pass *registry.Pass, peak, end landmark, fallsToZero bool) (fits bool) {
	if peak.step > end.step {
		warnf(pass, warmupTooLong, peak.param, fmt.Sprintf("lower %s, or raise %s", peak.param, end.param),
			"the warm-up takes %d steps but the whole schedule %d, so the rate never decays", peak.step, end.step)
		return false
	}
	return lintWarmup(pass, peak) && lintDecay(pass, end, fallsToZero)
}

// lintWarmup warns of a warm-up whose start or end lies outside the span, and reports whether its end fits.
func lintWarmup(pass *registry.Pass, peak landmark) (fits bool) {
	span := pass.Span
	if span.First > 0 && peak.step > 0 {
		warnf(pass, warmupSkipped, peak.param, "use sequence.v1, which starts each part from its own step 0",
			"the first %d of the %d warm-up steps are never used: "+
				"constant_then.v1 passes the absolute step, so this schedule starts at its step %d",
			min(span.First, peak.step), peak.step, span.First)
	}
	if span.Bounded() && peak.step > span.End {
		warnf(pass, warmupTooLong, peak.param, "lower "+peak.param,
			"the warm-up takes %d steps but the schedule is used for %d, so it never reaches its peak", peak.step, span.End)
		return false
	}
	return true
}

// lintDecay warns of a decay that the span cuts short, or that reaches zero too early. It reports whether the decay fits.
func lintDecay(pass *registry.Pass, end landmark, fallsToZero bool) (fits bool) {
	span := pass.Span
	hint := fmt.Sprintf("set %s to %d", end.param, span.End)
	switch {
	case !span.Bounded():
		return true
	case end.step-slack > span.End:
		warnf(pass, endsLate, end.param, hint,
			"the decay ends at step %d but the schedule is used for %d steps, so the rate never comes all the way down",
			end.step, span.End)
	case fallsToZero && end.step < span.End-slack:
		warnZero(pass, end.param, hint, max(end.step, span.First))
	default:
		return true
	}
	return false
}

// warnZero warns of a rate that is zero from a step to the span's end.
func warnZero(pass *registry.Pass, param, hint string, from int64) {
	warnf(pass, endsEarly, param, hint,
		"the rate has fallen to zero by step %d, and the next %d steps learn nothing",
		from+pass.Span.Offset, pass.Span.End-from)
}

// lintSign warns of a curve that goes below zero, and reports whether it never does.
// The turns are as for [firstNegative].
func lintSign(pass *registry.Pass, c curve, param, hint string, turns ...int64) (neverNegative bool) {
	step, found := firstNegative(c.at, pass.Span, turns...)
	if found {
		warnf(pass, negativeValue, param, hint, "the value first drops below zero at step %d, to %.3g",
			step+pass.Span.Offset, c.at(step))
	}
	return !found
}

// blame returns the parameter to blame for a negative value: the first, unless only the second is below zero.
func blame(first string, a float64, second string, b float64) string {
	if a >= 0 && b < 0 {
		return second
	}
	return first
}

// firstNegative returns the first step of the span at which a value is below zero. The turns are the steps
// at which the value changes direction. Between two turns it crosses zero once at most, so bisection finds the step.
func firstNegative(at func(int64) float64, span registry.Span, turns ...int64) (step int64, found bool) {
	if span.End == registry.Endless && span.First == 0 && span.Offset == 0 {
		span.End = 1 // However long the run is, it has a step 0.
	}
	if !span.Bounded() {
		return 0, false
	}
	// Rounding can leave a value that is zero on paper a hair below it, which is no fault.
	const hair = 1e-12
	negative := func(step int64) bool { return at(step) < -hair*math.Abs(at(max(0, step-1))) }
	from := span.First
	for _, to := range append(slices.Sorted(slices.Values(turns)), span.End-1) {
		to = min(max(to, from), span.End-1)
		if negative(from) {
			return from, true
		}
		if negative(to) {
			distance := sort.Search(int(to-from), func(i int) bool { return negative(from + int64(i)) })
			return from + int64(distance), true
		}
		from = to
	}
	return 0, false
}

// lintUnreached warns of steps that lie at or past the span's end.
func lintUnreached(pass *registry.Pass, param, what string, steps []int64) {
	late := slices.DeleteFunc(slices.Clone(steps), func(step int64) bool { return step < pass.Span.End })
	if !pass.Span.Bounded() || len(late) == 0 {
		return
	}
	more := ""
	if len(late) > 1 {
		more = fmt.Sprintf(", nor are the %d after it", len(late)-1)
	}
	warnf(pass, neverReached, param, fmt.Sprintf("keep %s below %d, or train for longer", param, pass.Span.End),
		"the schedule is used for %d steps, so the %s at step %d is never reached%s",
		pass.Span.End, what, slices.Min(late), more)
}

// overruled warns of a parameter that another one makes pointless.
func overruled(pass *registry.Pass, param string, value any, because string) {
	warnf(pass, noEffect, param, "remove "+param, "%s = %v has no effect, since %s", param, value, because)
}
