package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// WarmupLinearV1Params are the parameters of [WarmupLinearV1].
type WarmupLinearV1Params struct {
	InitialRate float64 `toml:"initial_rate" validate:"finite" doc:"The value at the end of the warm-up."`
	WarmupSteps int64   `toml:"warmup_steps" validate:"gte=0" doc:"Length of the rise from 0."`
	TotalSteps  int64   `toml:"total_steps" validate:"gte=0" doc:"The step at which the value is back at 0."`
}

// WarmupLinearV1 is Thinc's warmup_linear.
var WarmupLinearV1 = registry.Register(Registry, "warmup_linear.v1", "A linear rise from 0, then a linear fall to 0.",
	newFormula[WarmupLinearV1Params], registry.Pure(),
	registry.Example("initial_rate = 1e-3\nwarmup_steps = 100\ntotal_steps = 1000"))

func (p WarmupLinearV1Params) at(step int64) float64 {
	if step < p.WarmupSteps {
		return fraction(step, p.WarmupSteps) * p.InitialRate
	}
	return max(0, fraction(p.TotalSteps-step, p.TotalSteps-p.WarmupSteps)) * p.InitialRate
}

func (p WarmupLinearV1Params) stretchAt(step int64) stretch {
	if step >= max(p.WarmupSteps, p.TotalSteps) {
		return flatUntil(math.MaxInt64)
	}
	return slopeUntil(step, p.WarmupSteps, p.TotalSteps)
}

func (p WarmupLinearV1Params) events() []Event {
	return riseAndFall(p.WarmupSteps, p.WarmupSteps, p.TotalSteps)
}

func (p WarmupLinearV1Params) lint(pass *registry.Pass) {
	if p.InitialRate == 0 {
		return // The lengths do not matter, and [lintValues] reports the zero.
	}
	lintSign(pass, p, "initial_rate", "make initial_rate positive", p.WarmupSteps)
	peak := landmark{param: "warmup_steps", step: p.WarmupSteps}
	lintShape(pass, peak, decayTo(p.TotalSteps, 0, p.InitialRate))
}
