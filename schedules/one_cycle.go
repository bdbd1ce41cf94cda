package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// OneCycleV1Params are the parameters of [OneCycleV1].
type OneCycleV1Params struct {
	MaxRate        float64 `toml:"max_rate" validate:"finite,gt=0" doc:"The value at the peak."`
	TotalSteps     int64   `toml:"total_steps" validate:"gte=1" doc:"Length of the cycle. Its last value holds from then on."`
	PctStart       float64 `toml:"pct_start" default:"0.3" validate:"finite,gte=0,lte=1" doc:"The share of the steps spent rising."`
	DivFactor      float64 `toml:"div_factor" default:"25" validate:"finite,gt=0" doc:"The peak divided by the first value."`
	FinalDivFactor float64 `toml:"final_div_factor" default:"1e4" validate:"finite,gt=0" doc:"The first value divided by the last."`
}

// OneCycleV1 is torch's OneCycleLR, with two cosine phases.
var OneCycleV1 = registry.Register(Registry, "one_cycle.v1", "A cosine rise and a cosine fall to almost nothing.",
	newFormula[OneCycleV1Params], registry.Pure(),
	registry.Example("max_rate = 1e-3\ntotal_steps = 1000"))

// Validate refuses a rise that ends where it starts, by which the original would divide.
func (p OneCycleV1Params) Validate() error {
	if p.peak() == 0 {
		return registry.ParamErrorf("pct_start",
			"%v of total_steps = %d leaves the rise no length; raise either", p.PctStart, p.TotalSteps)
	}
	return nil
}

// peak returns where the value is highest, which may lie between two steps.
func (p OneCycleV1Params) peak() float64 { return float64(p.PctStart*float64(p.TotalSteps)) - 1 }

// risingSteps returns the length of the rise in whole steps, of which the last is at the peak.
func (p OneCycleV1Params) risingSteps() int64 {
	steps := math.Round(p.PctStart * float64(p.TotalSteps))
	if steps >= float64(p.TotalSteps) {
		return p.TotalSteps
	}
	return int64(steps)
}

func (p OneCycleV1Params) at(step int64) float64 {
	firstRate := p.MaxRate / p.DivFactor
	lastStep := float64(p.TotalSteps - 1)
	now := min(float64(step), lastStep)
	peak := p.peak()
	if now <= peak {
		return between(p.MaxRate, firstRate, cosineFall(now/peak))
	}
	return between(firstRate/p.FinalDivFactor, p.MaxRate, cosineFall((now-peak)/(lastStep-peak)))
}

func (p OneCycleV1Params) stretchAt(step int64) stretch {
	lastStep := p.TotalSteps - 1
	if step >= lastStep {
		return flatUntil(math.MaxInt64)
	}
	falls := func(step int64) bool { return float64(step) > p.peak() }
	return slopeUntil(step, gallop(step, lastStep, falls), lastStep)
}

func (p OneCycleV1Params) events() []Event {
	peak := p.risingSteps() - 1
	if p.PctStart == 1 {
		return []Event{{Step: peak, What: warmupEnds}}
	}
	return riseAndFall(peak, peak, p.TotalSteps)
}

func (p OneCycleV1Params) lint(pass *registry.Pass) {
	// An end a little above max_rate is how a momentum is cycled against the rate.
	const leastDivisor = 0.5
	switch {
	case pass.Span.Purpose == registry.ForOther:
	case p.DivFactor <= leastDivisor:
		warnf(pass, wrongDirection, "div_factor", "div_factor divides max_rate: make it greater than 1",
			"with div_factor = %v the rate starts at %.3g, above max_rate = %v", p.DivFactor, p.MaxRate/p.DivFactor, p.MaxRate)
		return
	case p.DivFactor*p.FinalDivFactor <= leastDivisor:
		warnf(pass, wrongDirection, "final_div_factor", "final_div_factor divides the first value: make it greater than 1",
			"with final_div_factor = %v the rate ends at %.3g, above max_rate = %v",
			p.FinalDivFactor, p.MaxRate/p.DivFactor/p.FinalDivFactor, p.MaxRate)
		return
	}
	// A rate this far below the peak trains no more than zero does.
	const negligible = 1e-4
	end := decayTo(p.TotalSteps, p.MaxRate/p.DivFactor/p.FinalDivFactor, p.MaxRate)
	end.toZero = end.floor <= negligible
	lintShape(pass, landmark{param: "pct_start", step: p.risingSteps()}, end)
}
