package schedules

import (
	"fmt"
	"math"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// WarmupStableDecayV1Params are the parameters of [WarmupStableDecayV1].
type WarmupStableDecayV1Params struct {
	MaxRate     float64 `toml:"max_rate" validate:"finite,gt=0" doc:"The value during the stable phase."`
	WarmupSteps int64   `toml:"warmup_steps" validate:"gte=0" doc:"Length of the rise from min_rate."`
	TotalSteps  int64   `toml:"total_steps" validate:"gte=1" doc:"The step from which min_rate holds."`
	MinRate     float64 `toml:"min_rate" default:"0" validate:"finite,gte=0,ltefield=MaxRate" doc:"The value at the start and at the end."`
	DecaySteps  int64   `toml:"decay_steps" validate:"gte=0" doc:"Length of the fall, which ends at total_steps."`
	DecayShape  string  `toml:"decay_shape" default:"cosine" validate:"oneof=cosine linear 1-sqrt" doc:"The shape of the fall."`
}

// WarmupStableDecayV1 is transformers' get_wsd_schedule.
var WarmupStableDecayV1 = registry.Register(Registry, "warmup_stable_decay.v1", "A linear rise, a constant phase, and a fall.",
	newFormula[WarmupStableDecayV1Params], registry.Pure(),
	registry.Example("max_rate = 1e-3\nwarmup_steps = 100\ntotal_steps = 1000\ndecay_steps = 200"))

func (p WarmupStableDecayV1Params) at(step int64) float64 {
	decayStart := p.TotalSteps - p.DecaySteps
	switch {
	case step >= p.TotalSteps:
		return p.MinRate
	case step < p.WarmupSteps:
		return between(p.MinRate, p.MaxRate, fraction(step, p.WarmupSteps))
	case step < decayStart:
		return p.MaxRate
	}
	progress := fraction(step-decayStart, p.DecaySteps)
	switch p.DecayShape {
	case "linear":
		return between(p.MinRate, p.MaxRate, 1-progress)
	case "1-sqrt":
		return between(p.MinRate, p.MaxRate, 1-math.Sqrt(progress))
	}
	return between(p.MinRate, p.MaxRate, cosineFall(progress))
}

func (p WarmupStableDecayV1Params) stretchAt(step int64) stretch {
	decayStart := p.TotalSteps - p.DecaySteps
	switch {
	case step >= p.TotalSteps:
		return flatUntil(math.MaxInt64)
	case p.WarmupSteps <= step && step < decayStart:
		return flatUntil(decayStart)
	}
	return slopeUntil(step, p.WarmupSteps, p.TotalSteps)
}

func (p WarmupStableDecayV1Params) events() []Event {
	return riseAndFall(min(p.WarmupSteps, p.TotalSteps), p.TotalSteps-p.DecaySteps, p.TotalSteps)
}

func (p WarmupStableDecayV1Params) lint(pass *registry.Pass) {
	if p.DecaySteps == 0 && p.DecayShape != "cosine" {
		overruled(pass, "decay_shape", strconv.Quote(p.DecayShape), "decay_steps is 0")
	}
	warmupFits := p.WarmupSteps <= p.TotalSteps
	overlap := p.WarmupSteps - p.TotalSteps + p.DecaySteps
	if warmupFits && overlap > 0 {
		warnf(pass, diag.WarmupTooLong, "warmup_steps", "lower warmup_steps or decay_steps, or raise total_steps",
			"the warm-up of %s and the decay of %s do not fit in %s, so the rate jumps past the first %s of the decay",
			stepCount(pass, p.WarmupSteps), bareCount(pass, p.DecaySteps), bareCount(pass, p.TotalSteps), stepCount(pass, overlap))
		return
	}
	peak := landmark{param: "warmup_steps", step: p.WarmupSteps}
	if warmupFits && p.DecaySteps == 0 && pass.Span.End <= p.TotalSteps && p.WarmupSteps != p.TotalSteps {
		lintWarmup(pass, peak) // There is no decay to stop short of.
		return
	}
	end := decayTo(p.TotalSteps, p.MinRate, p.MaxRate)
	if room := pass.Span.End - p.WarmupSteps; p.DecaySteps > room {
		end.hint = fmt.Sprintf("%s, and %s", setHint("total_steps", pass.Span.End), setHint("decay_steps", room))
	}
	lintShape(pass, peak, end)
}
