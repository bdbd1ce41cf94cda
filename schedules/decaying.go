package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// DecayingV1Params are the parameters of [DecayingV1].
type DecayingV1Params struct {
	BaseRate float64 `toml:"base_rate" validate:"finite" doc:"The value at step 0."`
	Decay    float64 `toml:"decay" validate:"finite,gte=0" doc:"How fast it falls: it has halved after 1/decay steps."`
	T        float64 `toml:"t" default:"0" validate:"finite" doc:"Added to the step."`
}

// DecayingV1 is Thinc's decaying.
var DecayingV1 = registry.Register(Registry, "decaying.v1", "Inverse-time decay: base_rate / (1 + decay * (step + t)).",
	newFormula[DecayingV1Params], registry.Pure(),
	registry.Example("base_rate = 1e-3\ndecay = 0.005"))

func (p DecayingV1Params) at(step int64) float64 {
	return p.BaseRate * (1 / p.divisor(step))
}

func (p DecayingV1Params) divisor(step int64) float64 {
	return 1 + float64(p.Decay*(float64(step)+p.T))
}

func (p DecayingV1Params) stretchAt(step int64) stretch {
	switch {
	case p.Decay == 0:
		return flatUntil(math.MaxInt64)
	case p.divisor(step) > 0:
		return slopeUntil(step)
	}
	// A negative t puts a pole ahead, at which the value changes its sign.
	pole := gallop(stepAfter(step), math.MaxInt64, func(step int64) bool { return p.divisor(step) >= 0 })
	return slopeUntil(step, pole)
}

// events returns none, since the curve is smooth and has no end.
func (p DecayingV1Params) events() []Event { return nil }

func (p DecayingV1Params) lint(pass *registry.Pass) {
	if p.Decay == 0 && p.T != 0 {
		overruled(pass, "t", p.T, "decay is 0")
	}
	lintSign(pass, p, blame("base_rate", p.BaseRate, "t", p.T), "make base_rate and t positive")
}
