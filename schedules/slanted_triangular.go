package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// SlantedTriangularV1Params are the parameters of [SlantedTriangularV1].
type SlantedTriangularV1Params struct {
	MaxRate  float64 `toml:"max_rate" validate:"finite" doc:"The value at the peak."`
	NumSteps int64   `toml:"num_steps" validate:"gte=1" doc:"Length of the rise and the fall together. Past it the value goes negative."`
	CutFrac  float64 `toml:"cut_frac" default:"0.1" validate:"finite,gt=0,lt=1" doc:"The share of the steps spent rising."`
	Ratio    float64 `toml:"ratio" default:"32" validate:"finite,gt=0" doc:"How many times higher the peak is than the two ends."`
	T        float64 `toml:"t" default:"0" validate:"finite" doc:"Added to the step."`
}

// SlantedTriangularV1 is Thinc's slanted_triangular, after Howard and Ruder.
var SlantedTriangularV1 = registry.Register(Registry, "slanted_triangular.v1", "A short linear rise and a long linear fall.",
	newFormula[SlantedTriangularV1Params], registry.Pure(),
	registry.Example("max_rate = 1e-3\nnum_steps = 1000"))

// Validate refuses a rise of no steps, by which the original would divide.
func (p SlantedTriangularV1Params) Validate() error {
	if p.cut() == 0 {
		return registry.ParamErrorf("cut_frac",
			"a cut of %v of num_steps = %d is zero steps; raise either", p.CutFrac, p.NumSteps)
	}
	return nil
}

// cut returns the length of the rise.
func (p SlantedTriangularV1Params) cut() int64 { return int64(float64(p.NumSteps) * p.CutFrac) }

func (p SlantedTriangularV1Params) at(step int64) float64 {
	now := float64(step) + p.T + 1 // The original counts steps from 1.
	cut := float64(p.cut())
	height := now / cut
	if now >= cut {
		height = 1 - (now-cut)/(cut*(1/p.CutFrac-1))
	}
	return p.MaxRate * (1 + float64(height*(p.Ratio-1))) * (1 / p.Ratio)
}

// wholeSteps drops the fraction of a number of steps, and keeps it well within an int64.
func wholeSteps(steps float64) int64 { return int64(min(max(steps, -1e18), 1e18)) }

func (p SlantedTriangularV1Params) stretchAt(step int64) stretch {
	falls := func(step int64) bool { return float64(step)+p.T+1 >= float64(p.cut()) }
	return slopeUntil(step, gallop(step, math.MaxInt64, falls))
}

func (p SlantedTriangularV1Params) events() []Event {
	shift := wholeSteps(math.Floor(p.T))
	peak := p.cut() - 1 - shift
	return riseAndFall(peak, peak, p.NumSteps-shift)
}

func (p SlantedTriangularV1Params) lint(pass *registry.Pass) {
	if p.MaxRate == 0 {
		return // The lengths do not matter, and [lintValues] reports the zero.
	}
	if p.Ratio < 1 && pass.Span.Purpose != registry.ForOther {
		warnf(pass, wrongDirection, "ratio", "ratio divides max_rate: make it greater than 1",
			"with ratio = %v the two ends lie above max_rate = %v, so the rate falls and then rises", p.Ratio, p.MaxRate)
		return
	}
	shift := wholeSteps(p.T)
	peak := landmark{param: "cut_frac", step: p.cut() - shift}
	if !lintWarmup(pass, peak) || !lintRoomToDecay(pass, peak) {
		return
	}
	end := decay{landmark: landmark{param: "num_steps", step: p.NumSteps - shift}, shift: shift, hint: p.lengthHint(pass.Span, shift)}
	// Should the value go negative, this parameter is to blame.
	param, hint := "num_steps", end.fittingHint(pass.Span)
	switch {
	case p.MaxRate < 0:
		param, hint = "max_rate", "make max_rate positive"
	case p.at(pass.Span.First) < 0 && pass.Span.First < peak.step:
		param, hint = "t", "make t at least 0"
	case !pass.Span.Bounded():
		param, hint = "t", "keep t below num_steps"
	}
	signPass := pass
	if param == end.param {
		signPass = end.offering(pass)
	}
	neverNegative := lintSign(signPass, p, param, hint, peak.step)
	if neverNegative {
		lintDecay(pass, end)
	}
}

// lengthHint says how to make the fall end with the span. It returns "" where setting num_steps is enough.
func (p SlantedTriangularV1Params) lengthHint(span registry.Span, shift int64) string {
	p.NumSteps = span.End + shift
	if span.Bounded() && p.cut() > 0 && p.at(span.End-1) >= 0 {
		return ""
	}
	// The rise is rounded down to whole steps, and the fall shrinks with it.
	return "make num_steps the run's length plus t, and cut_frac a share of it that is a whole number"
}
