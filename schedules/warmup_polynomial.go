package schedules

import (
	"math"

	"github.com/regimen/regimen/internal/numeric/pymath"
	"github.com/regimen/regimen/registry"
)

// WarmupPolynomialV1Params are the parameters of [WarmupPolynomialV1].
type WarmupPolynomialV1Params struct {
	MaxRate     float64 `toml:"max_rate" validate:"finite,gt=0" doc:"The value at the end of the warm-up."`
	WarmupSteps int64   `toml:"warmup_steps" validate:"gte=0" doc:"Length of the rise from 0."`
	TotalSteps  int64   `toml:"total_steps" validate:"gte=1" doc:"The step from which min_rate holds."`
	MinRate     float64 `toml:"min_rate" default:"0" validate:"finite,gte=0,ltfield=MaxRate" doc:"The value at the end."`
	Power       float64 `toml:"power" default:"1" validate:"finite,gte=0" doc:"The exponent; 1 is a straight line."`
}

// WarmupPolynomialV1 is transformers' get_polynomial_decay_schedule_with_warmup.
var WarmupPolynomialV1 = registry.Register(Registry, "warmup_polynomial.v1", "A linear rise from 0, then a polynomial fall.",
	newFormula[WarmupPolynomialV1Params], registry.Pure(),
	registry.Example("max_rate = 1e-3\nwarmup_steps = 100\ntotal_steps = 1000\npower = 2"))

func (p WarmupPolynomialV1Params) at(step int64) float64 {
	switch {
	case step >= p.TotalSteps:
		return p.MinRate
	case step < p.WarmupSteps:
		return fraction(step, p.WarmupSteps) * p.MaxRate
	}
	left := 1 - fraction(step-p.WarmupSteps, p.TotalSteps-p.WarmupSteps)
	return between(p.MinRate, p.MaxRate, pymath.Pow(left, p.Power))
}

func (p WarmupPolynomialV1Params) stretchAt(step int64) stretch {
	if step >= p.TotalSteps {
		return flatUntil(math.MaxInt64)
	}
	return slopeUntil(step, p.WarmupSteps, p.TotalSteps)
}

func (p WarmupPolynomialV1Params) events() []Event {
	return riseAndFall(min(p.WarmupSteps, p.TotalSteps), p.WarmupSteps, p.TotalSteps)
}

func (p WarmupPolynomialV1Params) lint(pass *registry.Pass) {
	peak := landmark{param: "warmup_steps", step: p.WarmupSteps}
	lintShape(pass, peak, decayTo(p.TotalSteps, p.MinRate, p.MaxRate))
}
