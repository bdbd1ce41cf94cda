package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// CyclicTriangularV1Params are the parameters of [CyclicTriangularV1].
type CyclicTriangularV1Params struct {
	MinLR  float64 `toml:"min_lr" validate:"finite" doc:"The value at the troughs."`
	MaxLR  float64 `toml:"max_lr" validate:"finite" doc:"The value at the peaks."`
	Period int64   `toml:"period" validate:"gte=1" doc:"Steps from a trough to a peak: half a cycle."`
}

// CyclicTriangularV1 is Thinc's cyclic_triangular.
var CyclicTriangularV1 = registry.Register(Registry, "cyclic_triangular.v1", "A triangle wave between two values.",
	newFormula[CyclicTriangularV1Params], registry.Pure(),
	registry.Example("min_lr = 1e-4\nmax_lr = 1e-3\nperiod = 125"))

func (p CyclicTriangularV1Params) at(step int64) float64 {
	now := float64(step) + 1 // The original counts steps from 1.
	period := float64(p.Period)
	cycle := math.Floor(1 + now/(2*period))
	fromPeak := math.Abs(now/period - float64(2*cycle) + 1)
	return between(p.MinLR, p.MaxLR, max(0, 1-fromPeak))
}

func (p CyclicTriangularV1Params) stretchAt(step int64) stretch {
	// From this step on, floats are too coarse to keep the turns where they are on paper.
	const horizon = 1 << 52
	switch {
	case p.MinLR == p.MaxLR:
		return flatUntil(math.MaxInt64)
	case step >= horizon:
		return flatUntil(stepAfter(step))
	}
	// Each peak and each trough is the last step before a multiple of the period.
	return slopeUntil(step, addSteps(step, p.Period-step%p.Period), horizon)
}

func (p CyclicTriangularV1Params) events() []Event {
	return []Event{{Step: p.Period - 1, What: "the wave has its first peak"}}
}

func (p CyclicTriangularV1Params) lint(pass *registry.Pass) {
	lintUnreached(pass, "period", "first peak", []int64{p.Period - 1})
	// The span's first two turns are a peak and a trough, so together they show every value of the wave.
	turn := pass.Span.First/p.Period*p.Period + p.Period - 1
	param := blame("min_lr", p.MinLR, "max_lr", p.MaxLR)
	neverNegative := lintSign(pass, p, param, "make min_lr and max_lr positive", turn, turn+p.Period)
	if neverNegative && p.MinLR > p.MaxLR && pass.Span.Purpose != registry.ForOther {
		warnf(pass, wrongDirection, "min_lr", "swap min_lr and max_lr",
			"min_lr = %v is above max_lr = %v, so the wave starts at its top", p.MinLR, p.MaxLR)
	}
}
