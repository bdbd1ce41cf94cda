package schedules

import (
	"fmt"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

func (c *phases) lint(pass *registry.Pass) {
	for i, given := range c.params.Phases {
		if given.To == nil && given.Shape != "linear" && given.Shape != "constant" {
			warnf(pass, diag.NoEffect, phaseKey(i, "shape"), "remove shape, or give the phase a value to go to",
				"shape = %s has no effect, since a phase without to holds its value", strconv.Quote(given.Shape))
		}
	}
	neverNegative := c.lintSign(pass)
	if pass.Span.Bounded() && c.lintReach(pass) && neverNegative {
		c.lintLastChange(pass)
	}
}

// lintSign warns of a value below zero, and reports whether there is none.
func (c *phases) lintSign(pass *registry.Pass) (neverNegative bool) {
	var turns []int64
	for _, end := range c.ends {
		turns = append(turns, end-1, end)
	}
	step, found := firstNegative(c.at, pass.Span, turns...)
	if !found {
		return true
	}
	// The key to blame is the latest negative one that the value comes from or goes to.
	for i := min(passed(c.ends, step), len(c.list)-1); i >= 0; i-- {
		if to := c.params.Phases[i].To; to != nil && *to < 0 {
			return lintSign(pass, c, phaseKey(i, "to"), "make to at least 0", turns...)
		}
	}
	return lintSign(pass, c, "start", "make start at least 0", turns...)
}

// lintReach warns of the first change of value that starts past the span's end, and reports whether there is none.
func (c *phases) lintReach(pass *registry.Pass) (allReached bool) {
	end := pass.Span.End
	for i, phase := range c.list {
		if phase.start < end || !phase.changes() {
			continue
		}
		hint := fmt.Sprintf("lower each until so that the last phase starts before %d and ends there, or train for longer", end)
		warnf(pass, diag.NeverReached, phaseKey(i, "until"), hint,
			"the schedule is used %s, so the phase that starts at %s is never reached", usedFor(pass), stepName(pass, phase.start))
		return false
	}
	return true
}

// lintLastChange judges where the value settles. The phases that change the value all start before the span's end.
func (c *phases) lintLastChange(pass *registry.Pass) {
	span := pass.Span
	last := -1
	first := c.at(c.list[0].start)
	peak := first
	for i, phase := range c.list {
		if phase.changes() {
			last = i
			peak = max(peak, phase.to)
		}
	}
	if last < 0 {
		return
	}
	phase := c.list[last]
	end := decay{landmark: landmark{param: phaseKey(last, "until"), step: phase.until}}
	if last+1 < len(c.list) {
		end.hint = setHint("until", span.End) + ", and remove the phases after this one"
	}
	switch {
	case !phase.slopes():
		from := max(phase.start, span.First)
		if phase.to == 0 && peak > 0 && leavesSteps(span, from) {
			warnZero(pass, phaseKey(last, "to"), "make to positive, or end the run here", from)
		}
	case phase.to < phase.from && peak > 0:
		end.floor = phase.to / peak
		end.toZero = phase.to == 0
		end.afterWarmup = first < peak
		lintDecay(pass, end)
	case phase.to > phase.from && phase.until-slack(span) > span.End:
		warnf(end.offering(pass), endsLate, end.param, end.fittingHint(span),
			"the rise ends at %s but the schedule is used %s, so the value never gets to %v",
			stepName(pass, phase.until), usedFor(pass), phase.to)
	}
}
