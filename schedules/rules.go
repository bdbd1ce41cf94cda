package schedules

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// These are the warnings that only schedules give.
var (
	endsLate = diag.DefineWarning("ends-late", "The run stops before the rate has finished its decay. "+
		"Both this rule and `ends-early` forgive a difference of one step.")
	negativeValue  = diag.DefineWarning("negative-value", "A schedule drops below zero during the run.")
	wrongDirection = diag.DefineWarning("wrong-direction", "A schedule moves the opposite way to the one that was meant. "+
		"A `compounding.v1` moves away from its `stop`, a plateau or a milestone raises the rate, or bounds are swapped. "+
		"A `multi_step.v1` may grow if it is a sampler's batch size, or starts at a whole number above 1.")
)

// warnf reports a warning whose message is formatted.
func warnf(pass *registry.Pass, code, param, hint, format string, args ...any) {
	pass.Report(registry.Warning{Code: code, Param: param, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

// suggesting returns a pass whose warnings offer a whole number as the new value of their parameter.
func suggesting(pass *registry.Pass, value int64) *registry.Pass {
	offering := *pass
	offering.Report = func(w registry.Warning) {
		w.NewValue = strconv.FormatInt(value, 10)
		pass.Report(w)
	}
	return &offering
}

// mute returns the span with more warnings muted.
func mute(span registry.Span, codes ...string) registry.Span {
	span.Muted = slices.Concat(span.Muted, codes)
	return span
}

// lintSign warns of a curve that goes below zero, and reports whether it never does.
// The turns are as for [firstNegative].
func lintSign(pass *registry.Pass, c curve, param, hint string, turns ...int64) (neverNegative bool) {
	step, found := firstNegative(c.at, pass.Span, turns...)
	if found {
		warnf(pass, negativeValue, param, hint, "the value first drops below zero at %s, to %.3g",
			stepName(pass, step+pass.Span.Offset), c.at(step))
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
	if span.End == registry.Endless && span.First+span.Offset == 0 {
		span.End = span.First + 1 // However long the run is, it has a step 0.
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
	warnf(pass, diag.NeverReached, param, fmt.Sprintf("keep %s below %d, or train for longer", param, pass.Span.End),
		"the schedule is used %s, so the %s at %s is never reached%s",
		usedFor(pass), what, stepName(pass, slices.Min(late)), more)
}

// overruled warns of a parameter that another one makes pointless.
func overruled(pass *registry.Pass, param string, value any, because string) {
	warnf(pass, diag.NoEffect, param, "remove "+param, "%s = %v has no effect, since %s", param, value, because)
}
