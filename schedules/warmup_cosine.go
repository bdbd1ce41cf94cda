package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// WarmupCosineV1Params are the parameters of [WarmupCosineV1].
type WarmupCosineV1Params struct {
	MaxRate     float64 `toml:"max_rate" validate:"finite,gt=0" doc:"The value at the end of the warm-up."`
	WarmupSteps int64   `toml:"warmup_steps" validate:"gte=0" doc:"Length of the rise from 0."`
	TotalSteps  int64   `toml:"total_steps" validate:"gte=1" doc:"The step from which min_rate holds."`
	MinRate     float64 `toml:"min_rate" default:"0" validate:"finite,gte=0,ltefield=MaxRate" doc:"The value at the end."`
}

// WarmupCosineV1 is transformers' get_cosine_with_min_lr_schedule_with_warmup. Past the end it holds MinRate.
var WarmupCosineV1 = registry.Register(Registry, "warmup_cosine.v1", "A linear rise from 0, then half a cosine wave down.",
	newFormula[WarmupCosineV1Params], registry.Pure(),
	registry.Example("max_rate = 1e-3\nwarmup_steps = 100\ntotal_steps = 1000"))

func (p WarmupCosineV1Params) at(step int64) float64 {
	switch {
	case step >= p.TotalSteps:
		return p.MinRate
	case step < p.WarmupSteps:
		return fraction(step, p.WarmupSteps) * p.MaxRate
	}
	progress := fraction(step-p.WarmupSteps, p.TotalSteps-p.WarmupSteps)
	return between(p.MinRate, p.MaxRate, cosineFall(progress))
}

func (p WarmupCosineV1Params) stretchAt(step int64) stretch {
	if step >= p.TotalSteps || step >= p.WarmupSteps && p.MinRate == p.MaxRate {
		return flatUntil(math.MaxInt64)
	}
	return slopeUntil(step, p.WarmupSteps, p.TotalSteps)
}

func (p WarmupCosineV1Params) events() []Event {
	return riseAndFall(min(p.WarmupSteps, p.TotalSteps), p.WarmupSteps, p.TotalSteps)
}

func (p WarmupCosineV1Params) lint(pass *registry.Pass) {
	peak := landmark{param: "warmup_steps", step: p.WarmupSteps}
	lintShape(pass, peak, decayTo(p.TotalSteps, p.MinRate, p.MaxRate))
}
