package schedules

import (
	"cmp"
	"math"

	"github.com/regimen/regimen/registry"
)

// InverseSqrtV1Params are the parameters of [InverseSqrtV1].
type InverseSqrtV1Params struct {
	MaxRate     float64 `toml:"max_rate" validate:"finite,gt=0" doc:"The value at the end of the warm-up."`
	WarmupSteps int64   `toml:"warmup_steps" validate:"gte=0" doc:"Length of the rise from 0."`
	Timescale   *int64  `toml:"timescale" validate:"gte=1" doc:"The value has halved three timescales after the warm-up. Without it: warmup_steps, or 10,000 if that is 0."`
}

// InverseSqrtV1 is transformers' get_inverse_sqrt_schedule.
var InverseSqrtV1 = registry.Register(Registry, "inverse_sqrt.v1", "A linear rise from 0, then a fall with the square root of the step.",
	newFormula[InverseSqrtV1Params], registry.Pure(),
	registry.Example("max_rate = 1e-3\nwarmup_steps = 100"))

func (p InverseSqrtV1Params) at(step int64) float64 {
	if step < p.WarmupSteps {
		return fraction(step, p.WarmupSteps) * p.MaxRate
	}
	timescale := float64(cmp.Or(p.WarmupSteps, 10_000))
	if p.Timescale != nil {
		timescale = float64(*p.Timescale)
	}
	return p.MaxRate / math.Sqrt((float64(step-p.WarmupSteps)+timescale)/timescale)
}

func (p InverseSqrtV1Params) stretchAt(step int64) stretch {
	return slopeUntil(step, p.WarmupSteps)
}

func (p InverseSqrtV1Params) events() []Event {
	var events []Event
	if p.WarmupSteps > 0 {
		events = append(events, Event{Step: p.WarmupSteps, What: warmupEnds})
	}
	return append(events, Event{Step: p.WarmupSteps, What: decayBegins}) // The decay never ends.
}

func (p InverseSqrtV1Params) lint(pass *registry.Pass) {
	peak := landmark{param: "warmup_steps", step: p.WarmupSteps}
	if lintWarmup(pass, peak) {
		lintRoomToDecay(pass, peak)
	}
}
