package schedules

import (
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// This file judges a schedule as the program gets it, by what published recipes do. Each bound
// leaves room for the most extreme recipe that we know, since a false alarm costs more than a miss.

var rateJump = diag.DefineWarning("rate-jump", "The rate jumps by a factor of 4 or more at the step where a rise ends.")

// whole is an outermost schedule under judgement.
type whole struct {
	*survey
	pass   *registry.Pass
	events []Event
	// steps is the run's length, and isRate says that a key names the schedule as a learning rate.
	steps  int64
	isRate bool
}

// lintWhole gives one warning at most.
func lintWhole(object any, pass *registry.Pass) {
	s, ok := object.(Schedule)
	if !ok || pass.Span.Purpose == registry.ForOther {
		return
	}
	w := &whole{pass: pass, events: Events(s), steps: pass.Span.End, isRate: pass.Span.Purpose == registry.ForRate}
	rules := []func() bool{w.squared, w.implausible, w.flat}
	span := pass.Span
	if span.Bounded() {
		rules = append(rules, w.capped, w.shortWarmup, w.shortPeriod, w.shortDecay, w.jump, w.idleEpoch, w.lateRise, w.settledEarly)
	} else {
		span.End = 1 << 20 // The peak does not depend on the length, if the run gets there.
	}
	if w.survey = surveyOf(s, span); w.survey != nil && slices.Min(w.values) >= 0 && w.peak() > 0 {
		for _, rule := range rules {
			if rule() {
				return
			}
		}
	}
}

// warn reports a warning at the parameter that has a value, and returns true.
func (w *whole) warn(code string, value float64, hint, format string, args ...any) bool {
	warnf(w.pass, code, keyWith(w.schedule, value), hint, format, args...)
	return true
}

// eventStep returns the step of the first event with a phrase, or 0.
func (w *whole) eventStep(what string) int64 {
	if i := slices.IndexFunc(w.events, func(e Event) bool { return e.What == what }); i >= 0 {
		return w.events[i].Step
	}
	return 0
}

// squared finds a product in which two factors each carry the rate. A constant factor of a hundredth may be meant.
func (w *whole) squared() bool {
	const surelyARate, atMostARate = 5e-3, 0.5
	for path, part := range partsOf(w.schedule, true) {
		factors, isProduct := part.(*product)
		if !w.isRate || !isProduct {
			continue
		}
		var peaks []float64
		for _, factor := range factors.p.Schedules {
			if v := surveyOf(factor, registry.Span{End: w.survey.steps[len(w.survey.steps)-1] + 1}); v != nil {
				peaks = append(peaks, v.peak())
			}
		}
		slices.Sort(peaks)
		if len(peaks) > 1 && (peaks[1] <= surelyARate || peaks[1] < atMostARate && peaks[0] == peaks[1] && !neverMoves(factors)) {
			warnf(w.pass, diag.ImplausibleSize, path+"schedules", "let one factor carry the rate, and the others peak at 1",
				"two factors peak at %.3g and %.3g, so the rate peaks at their product, %.3g", peaks[0], peaks[1], w.peak())
			return true
		}
	}
	return false
}

// neverMoves reports whether one of a product's factors is a number.
func neverMoves(p *product) bool {
	return slices.ContainsFunc(p.p.Schedules, func(factor Schedule) bool { return stretchOf(factor, 0).held == math.MaxInt64 })
}

func (w *whole) implausible() bool {
	hint := stepcount.DoubtRate(w.peak())
	// In a run of unknown length, a schedule that is still rising tells no peak.
	isKnown := w.pass.Span.Bounded() || w.final() == w.at(math.MaxInt64/2) || w.final() < w.peak()
	return w.isRate && isKnown && hint != "" && w.warn(diag.ImplausibleSize, w.peak(), hint, "the rate peaks at %.3g, which no recipe has", w.peak())
}

// capped finds a ceiling that hides nearly all of a schedule. A Noam schedule is capped near its start only.
func (w *whole) capped() bool {
	c, isClamp := w.schedule.(*clamp)
	if !isClamp || c.p.Max == nil || !(valueOrNaN(c.p.Schedule, w.steps/2) >= *c.p.Max*10) {
		return false
	}
	return w.warn(diag.NoEffect, *c.p.Max, "if that is meant as the floor, write min in place of max",
		"half-way through the run the inner schedule is still at %.3g, so max = %v hides it", valueOrNaN(c.p.Schedule, w.steps/2), *c.p.Max)
}

// flat finds a decay or a wave whose floor is its peak.
func (w *whole) flat() bool {
	for path, part := range partsOf(w.schedule, false) {
		param, floor, peak := "min_rate", 0.0, 1.0
		switch c := curveOf(part).(type) {
		case WarmupCosineV1Params:
			if c.TotalSteps > c.WarmupSteps {
				floor, peak = c.MinRate, c.MaxRate
			}
		case WarmupStableDecayV1Params:
			if c.DecaySteps > 0 {
				floor, peak = c.MinRate, c.MaxRate
			}
		case *cosineRestarts:
			floor, peak = c.MinRate, c.MaxRate
		case CyclicTriangularV1Params:
			param, floor, peak = "min_lr", c.MinLR, c.MaxLR
		}
		// A momentum may cycle from 0.85 to 0.95, so only a rate's floor is suspect if it is merely near.
		if floor == peak || w.isRate && floor > 0.85*peak {
			warnf(w.pass, diag.NoEffect, path+param, fmt.Sprintf("lower %s, for example to %.3g; for a warm-up with no decay, use linear.v1", param, peak/10),
				"%s = %v is %.3g%% of the peak, so the rate hardly decays", param, floor, 100*floor/peak)
			return true
		}
	}
	return false
}

// wrongUnit warns of a length so short that it must be in epochs or, if mayBePercent, in percent of the run.
// Read as epochs, it must fit into the run so many times.
func (w *whole) wrongUnit(what string, length, fits int64, mayBePercent bool) bool {
	epoch := w.pass.Span.Epoch
	var guess string
	var meant int64
	switch {
	case length < 2:
		return false // One step is how people switch it off.
	case epoch >= 10*length && w.steps/epoch >= fits*length:
		guess, meant = "counts epochs", length*epoch
	case mayBePercent && length <= 50 && w.steps >= 200*length:
		guess, meant = "is a percentage of the run", w.steps/100*length
	default:
		return false
	}
	pass, param := w.pass, keyWith(w.schedule, float64(length))
	hint := fmt.Sprintf("if that %s, make it %d steps", guess, meant)
	if param != "" {
		pass, hint = suggesting(pass, meant), fmt.Sprintf("if that %s, %s", guess, setHint(landmark{param: param}.key(), meant))
	}
	warnf(pass, diag.WrongUnit, param, hint, "%s takes only %d of the run's %d steps", what, length, w.steps)
	return true
}

func (w *whole) shortWarmup() bool {
	end := w.eventStep(warmupEnds)
	return end > 0 && w.at(0) < w.at(end) && w.wrongUnit("the warm-up", end, 4, false)
}

func (w *whole) shortPeriod() bool {
	for _, part := range partsOf(w.schedule, true) {
		var period int64
		switch c := curveOf(part).(type) {
		case *cosineRestarts:
			period = c.Period
		case CyclicTriangularV1Params:
			period = c.Period
		}
		if w.wrongUnit("the period", period, 2, false) {
			return true
		}
	}
	return false
}

// shortDecay finds a last decay, after a stable phase, that is over in an instant.
func (w *whole) shortDecay() bool {
	var begins, ends int64
	for _, event := range w.events {
		switch event.What {
		case decayBegins:
			begins = event.Step
		case decayEnds:
			ends = event.Step
		}
	}
	return ends >= w.steps-1 && w.at(begins-2) == w.at(begins-1) && w.wrongUnit("the decay", ends-begins, 2, true)
}

func (w *whole) jump() bool {
	const factor = 4
	for _, event := range w.events {
		step := event.Step
		if step < 3 || step >= w.steps {
			continue
		}
		before, after := w.at(step-1), w.at(step)
		if w.at(step-3) < w.at(step-2) && w.at(step-2) < before && (after > factor*before || before > factor*after) && after < math.Inf(1) {
			return w.warn(rateJump, after, "let the rise end at the value that the next part starts from",
				"the rate rises to %.3g, and then jumps to %.3g at step %d", before, after, step)
		}
	}
	return false
}

// idleEpoch finds a warm-up from 0 that moves once an epoch.
func (w *whole) idleEpoch() bool {
	epoch := w.pass.Span.Epoch
	first := gallop(0, w.steps, func(step int64) bool { return w.at(step) > 0 })
	isStair := first < w.steps && w.at(first) == w.at(first+1) && (w.at(first) < w.peak() || w.eventStep(warmupEnds) == first)
	return epoch > 2 && max(first-epoch, epoch-first) <= 1 && isStair &&
		w.warn(diag.EndsEarly, math.NaN(), "start the warm-up above 0, or put its schedule inside a shift.v1 with by = 1",
			"the rate is 0 for the whole first epoch, so its %d steps learn nothing", first)
}

// lateRise finds a rate that is highest near the run's end. A range test is, but it is short and has no warm-up.
func (w *whole) lateRise() bool {
	const longestRangeTest, shortestRun = 10_000, 1000
	top := w.survey.steps[slices.Index(w.values, w.peak())]
	warmup := w.eventStep(warmupEnds)
	switch {
	case top < w.steps-w.steps/3 || HasWave(w.schedule):
		return false
	case warmup > 0 && warmup < w.steps/2 && top >= w.steps-w.steps/10 && w.final() >= 2*w.at(warmup):
		return w.warn(wrongDirection, w.at(w.lastEvent), "check the exponent of the value that the last phase goes to",
			"the rate ends at %.3g, above the %.3g that the warm-up reaches", w.final(), w.at(warmup))
	case w.isRate && w.final() == w.peak() && w.steps > longestRangeTest:
		return w.warn(wrongDirection, w.at(w.lastEvent), "swap the two ends, or shorten the warm-up",
			"the rate rises for %d of the run's %d steps, and never decays", top+1, w.steps)
	case w.isRate && w.final() < w.peak() && warmup >= top && w.steps >= shortestRun:
		return w.warn(diag.WarmupTooLong, float64(warmup), "shorten the warm-up", "the warm-up takes %d of the run's %d steps", warmup, w.steps)
	}
	return false
}

// settledEarly finds a rate that is at its floor, or all but spent, for most of the run.
// With no warm-up, only its name tells it from an exploration rate, which is meant to settle early.
func (w *whole) settledEarly() bool {
	warmsUp := w.values[0] < w.peak()
	if !w.isRate && !warmsUp || 2*w.final() > w.peak() {
		return false
	}
	settled := w.tailStart(func(value float64) bool { return value == w.final() })
	slopesDown := w.at(settled-2) > w.at(settled-1) && w.at(settled-1) > w.final()
	hint := fmt.Sprintf("make the decay end with the run, at step %d", w.steps)
	pass, param := w.pass, keyWith(w.schedule, float64(settled))
	if key := (landmark{param: param}).key(); isFormula(w.schedule) && slices.Contains([]string{"total_steps", "steps"}, key) {
		pass, hint = suggesting(pass, w.steps), setHint(key, w.steps)
	}
	for path, part := range partsOf(w.schedule, true) {
		switch c := curveOf(part).(type) {
		case *compounding:
			if epoch := w.pass.Span.Epoch; c.Compound < 1 {
				param, hint = path+"compound", fmt.Sprintf("compound applies at every step: set it to %.9g to reach stop as the run ends", math.Pow(c.Stop/c.Start, 1/float64(w.steps)))
				if epoch > 1 {
					hint += ", or put the schedule inside by_epochs.v1"
				}
			}
		case DecayingV1Params:
			param, hint = path+"decay", "decay applies at every step: lower it"
		case *multiStep:
			param, hint = path+"milestones", tooSoonHint(w.pass.Span)
		case InverseSqrtV1Params:
			return false // It has no floor, and is meant to fall fast at first.
		}
	}
	isEarly := slopesDown && warmsUp && settled <= w.steps/3+1 || (slopesDown || hasMilestones(w.schedule)) && settled <= w.steps/10
	if isEarly {
		warnf(pass, diag.EndsEarly, param, hint, "the rate is at its floor of %.3g from step %d on, which is %.3g%% of the way through the run",
			w.final(), settled, 100*float64(settled)/float64(w.steps))
		return true
	}
	spent := w.tailStart(func(value float64) bool { return isLowFloor(value / w.peak()) })
	if w.isRate && spent <= w.steps/10 {
		warnLowFloor(w.pass, param, hint, spent, w.at(spent)/w.peak())
		return true
	}
	return false
}
