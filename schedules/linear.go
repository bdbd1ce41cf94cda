package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// LinearV1Params are the parameters of [LinearV1].
type LinearV1Params struct {
	Start float64 `toml:"start" validate:"finite" doc:"The value at step 0."`
	Stop  float64 `toml:"stop" validate:"finite" doc:"The value at the end, which then holds."`
	Steps int64   `toml:"steps" validate:"gte=1" doc:"The step at which stop is reached."`
}

// LinearV1 is torch's LinearLR, with values in place of factors.
var LinearV1 = registry.Register(Registry, "linear.v1", "A straight line from one value to another.",
	newFormula[LinearV1Params], registry.Pure(),
	registry.Example("start = 1e-3\nstop = 1e-4\nsteps = 800"))

func (p LinearV1Params) at(step int64) float64 {
	if step >= p.Steps {
		return p.Stop
	}
	return between(p.Start, p.Stop, fraction(step, p.Steps))
}

func (p LinearV1Params) stretchAt(step int64) stretch {
	if step >= p.Steps || p.Start == p.Stop {
		return flatUntil(math.MaxInt64)
	}
	return slopeUntil(step, p.Steps)
}

func (p LinearV1Params) events() []Event {
	switch {
	case p.Start < p.Stop:
		return []Event{{Step: p.Steps, What: warmupEnds}}
	case p.Start > p.Stop:
		return riseAndFall(0, 0, p.Steps)
	}
	return nil
}

func (p LinearV1Params) lint(pass *registry.Pass) {
	end := landmark{param: "steps", step: p.Steps}
	if p.Start < p.Stop {
		lintSign(pass, p, "start", "make start at least 0")
		lintWarmup(pass, end)
		return
	}
	neverNegative := lintSign(pass, p, "stop", "make stop at least 0")
	if neverNegative && p.Start > p.Stop {
		lintDecay(pass, decay{landmark: end, toZero: p.Stop == 0})
	}
}
