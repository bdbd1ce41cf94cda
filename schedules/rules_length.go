package schedules

import (
	"fmt"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// negligibleShare is the share of its peak below which a rate learns nothing.
const negligibleShare = 1e-6

// isLowFloor reports whether a decay that ends at this share of its peak has all but stopped the training.
func isLowFloor(share float64) bool {
	const rounding = 1e-12 // A floor that is 1% on paper counts.
	return share <= 0.01+rounding
}

// leavesMuch reports whether over a twentieth of the run lies between a step and the span's end.
func leavesMuch(span registry.Span, step int64) bool {
	left := span.End - max(step, span.First)
	return span.Bounded() && left > max(slack(span), (span.Offset+span.End)/20)
}

// isTooSoon reports whether a step lies within the first 2% of a span.
func isTooSoon(span registry.Span, step int64) bool {
	return span.Bounded() && step > 0 && step <= span.End/50
}

func setHint(param string, value int64) string { return fmt.Sprintf("set %s to %d", param, value) }

// landmark is a step that a lint rule judges, with the parameter that sets it and that a warning points at.
type landmark struct {
	param string
	step  int64
}

// key returns the last key of the landmark's parameter, which may be a path.
func (l landmark) key() string { return l.param[strings.LastIndex(l.param, ".")+1:] }

// decay is the fall of a schedule, which ends at its landmark.
type decay struct {
	landmark
	// floor is the value at the end, as a share of the peak.
	floor float64
	// toZero says that the value at the end is zero, or is meant to stand for it.
	toZero bool
	// afterWarmup says that the fall follows a warm-up, which marks the schedule as a learning rate.
	afterWarmup bool
	// hint says how to make the decay end with the span, where setting the parameter to the span's end would not do.
	hint string
	// shift is how far the parameter lies past the landmark's step.
	shift int64
}

// decayTo returns the decay of a schedule that warms up to maxRate, and then falls to minRate by total_steps.
func decayTo(totalSteps int64, minRate, maxRate float64) decay {
	return decay{
		landmark:    landmark{param: "total_steps", step: totalSteps},
		floor:       minRate / maxRate,
		toZero:      minRate == 0,
		afterWarmup: true,
	}
}

// fittingHint says how to make the decay end with the span.
func (d decay) fittingHint(span registry.Span) string {
	hint := d.hint
	if hint == "" {
		hint = setHint(d.key(), span.End+d.shift)
	}
	if unitHint := wrongUnitHint(span); unitHint != "" && isTooSoon(span, d.step) {
		hint += "; " + unitHint
	}
	return hint
}

// offering returns a pass whose warnings offer the value that [decay.fittingHint] names, if that one value is enough.
func (d decay) offering(pass *registry.Pass) *registry.Pass {
	if d.hint != "" || !pass.Span.Bounded() {
		return pass
	}
	return suggesting(pass, pass.Span.End+d.shift)
}

// lintShape judges a schedule that rises until peak and then falls. It gives one warning about their lengths at most.
func lintShape(pass *registry.Pass, peak landmark, end decay) {
	falls := end.floor != 1 && pass.Span.Purpose != registry.ForOther
	if peak.step > end.step || falls && leavesNoDecay(pass.Span, peak.step, end.step) {
		hint := "lower " + peak.param
		if peak.param == "warmup_steps" && peak.step < pass.Span.End-slack(pass.Span) {
			hint += ", or raise " + end.param
		}
		warnf(pass, diag.WarmupTooLong, peak.param, hint,
			"the warm-up takes %s and the whole schedule %s, so the rate never decays", stepCount(pass, peak.step), bareCount(pass, end.step))
		return
	}
	if lintWarmup(pass, peak) && (!falls || lintRoomToDecay(pass, peak)) {
		lintDecay(pass, end)
	}
}

// leavesNoDecay reports whether a warm-up lasts until an end.
func leavesNoDecay(span registry.Span, peak, end int64) bool {
	return peak > slack(span) && peak >= end-slack(span)
}

// lintRoomToDecay warns of a warm-up that ends with the span although a decay should follow. It reports whether there is room.
func lintRoomToDecay(pass *registry.Pass, peak landmark) (fits bool) {
	if !pass.Span.Bounded() || !leavesNoDecay(pass.Span, peak.step, pass.Span.End) {
		return true
	}
	warnf(pass, diag.WarmupTooLong, peak.param, "lower "+peak.param,
		"the warm-up takes %s and the schedule is used %s, so the rate never decays", stepCount(pass, peak.step), usedForBare(pass))
	return false
}

// lintWarmup warns of a warm-up whose start or end lies outside the span, and reports whether its end fits.
func lintWarmup(pass *registry.Pass, peak landmark) (fits bool) {
	span := pass.Span
	if span.First > 0 && peak.step > 0 {
		warnf(pass, diag.WarmupSkipped, peak.param, "use sequence.v1, which starts each part from its own "+unitName(span)+" 0",
			"the first %s of the %s of the warm-up are never used: "+
				"constant_then.v1 passes the absolute %s, so this schedule starts at %s",
			bareCount(pass, min(span.First, peak.step)), stepCount(pass, peak.step), unitName(span), ownStepName(pass, span.First))
	}
	if span.Bounded() && peak.step > span.End {
		warnf(pass, diag.WarmupTooLong, peak.param, "lower "+peak.param,
			"the warm-up takes %s but the schedule is used %s, so it never reaches its peak", stepCount(pass, peak.step), usedForBare(pass))
		return false
	}
	return true
}

// lintDecay warns of a decay that the span cuts short, or that is over too early.
func lintDecay(pass *registry.Pass, end decay) {
	span := pass.Span
	if !span.Bounded() {
		return
	}
	hint := end.fittingHint(span)
	pass = end.offering(pass)
	switch {
	case end.step-slack(span) > span.End:
		warnf(pass, endsLate, end.param, hint,
			"the decay ends at %s but the schedule is used %s, so the rate never comes all the way down",
			stepName(pass, end.step), usedFor(pass))
	case end.toZero && leavesSteps(span, end.step):
		warnZero(pass, end.param, hint, max(end.step, span.First))
	case end.afterWarmup && end.floor < 1 && isTooSoon(span, end.step):
		warnTooSoon(pass, end.param, hint, "the warm-up and the decay are", end.step)
	case end.afterWarmup && isLowFloor(end.floor) && leavesMuch(span, end.step):
		warnLowFloor(pass, end.param, hint, max(end.step, span.First), end.floor)
	}
}

// warnZero warns of a rate that is zero from a step to the span's end.
func warnZero(pass *registry.Pass, param, hint string, from int64) {
	warnf(pass, diag.EndsEarly, param, hint, "the rate has fallen to zero by %s, and the next %s learn nothing",
		stepName(pass, from+pass.Span.Offset), stepCount(pass, pass.Span.End-from))
}

// warnLowFloor warns of a rate that is a small share of its peak from a step to the span's end.
func warnLowFloor(pass *registry.Pass, param, hint string, from int64, share float64) {
	warnf(pass, diag.EndsEarly, param, hint, "the rate has fallen to %.2g%% of its peak by %s, and the next %s learn little",
		100*share, stepName(pass, from+pass.Span.Offset), stepCount(pass, pass.Span.End-from))
}

// warnTooSoon warns of a schedule that has done all that it does by an early step. The subject includes its verb.
func warnTooSoon(pass *registry.Pass, param, hint, subject string, end int64) {
	warnf(pass, diag.EndsEarly, param, hint, "%s over by %s, within the first 2%% of the %s that the schedule is used for",
		subject, stepName(pass, end), stepCount(pass, pass.Span.End))
}

// lintCutFactor warns of a plateau whose first cut leaves nothing of the rate.
func lintCutFactor(pass *registry.Pass, param string, factor float64) {
	if factor < negligibleShare {
		warnf(pass, diag.EndsEarly, param, param+" multiplies the rate: set "+param+" to 0.1, for example",
			"with %s = %v the first cut leaves nothing of the rate, and the rest of the run learns nothing", param, factor)
	}
}
