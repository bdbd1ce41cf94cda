package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// CosineRestartsV1Params are the parameters of [CosineRestartsV1].
type CosineRestartsV1Params struct {
	MaxRate    float64 `toml:"max_rate" validate:"finite,gt=0" doc:"The value at each restart."`
	Period     int64   `toml:"period" validate:"gte=1" doc:"Length of the first cycle."`
	PeriodMult int64   `toml:"period_mult" default:"1" validate:"gte=1" doc:"How many times longer each cycle is than the one before."`
	MinRate    float64 `toml:"min_rate" default:"0" validate:"finite,gte=0,ltefield=MaxRate" doc:"The value that each cycle falls towards."`
}

// CosineRestartsV1 is torch's CosineAnnealingWarmRestarts.
var CosineRestartsV1 = registry.Register(Registry, "cosine_restarts.v1", "Half a cosine wave down, again and again.",
	newCosineRestarts, registry.Pure(),
	registry.Example("max_rate = 1e-3\nperiod = 250"))

type cosineRestarts struct {
	CosineRestartsV1Params
	// starts and lengths list the cycles if these grow, and are empty otherwise.
	// Such cycles are few: fewer than 64 start at a step that an int64 holds.
	starts  []int64
	lengths []float64
}

func newCosineRestarts(p CosineRestartsV1Params) (Schedule, error) {
	c := &cosineRestarts{CosineRestartsV1Params: p}
	if p.PeriodMult > 1 {
		c.listGrowingCycles()
	}
	return &formula{params: p, curve: c}, nil
}

func (c *cosineRestarts) listGrowingCycles() {
	addCycle := func(start int64, length float64) {
		c.starts = append(c.starts, start)
		c.lengths = append(c.lengths, length)
	}
	var start int64
	length := c.Period
	for {
		addCycle(start, float64(length))
		if length > math.MaxInt64-start {
			return // The next cycle would start past the last step.
		}
		start += length
		if length > math.MaxInt64/c.PeriodMult {
			// The next cycle is the last, and only a float holds its length.
			addCycle(start, float64(length)*float64(c.PeriodMult))
			return
		}
		length *= c.PeriodMult
	}
}

func (c *cosineRestarts) at(step int64) float64 {
	progress := fraction(step%c.Period, c.Period)
	if cycle := passed(c.starts, step) - 1; cycle >= 0 {
		progress = float64(step-c.starts[cycle]) / c.lengths[cycle]
	}
	return between(c.MinRate, c.MaxRate, cosineFall(progress))
}

func (c *cosineRestarts) stretchAt(step int64) stretch {
	switch {
	case c.MinRate == c.MaxRate, c.Period == 1 && c.PeriodMult == 1:
		return flatUntil(math.MaxInt64)
	case c.PeriodMult > 1:
		return slopeUntil(step, c.starts...)
	}
	return slopeUntil(step, addSteps(step, c.Period-step%c.Period))
}

func (c *cosineRestarts) events() []Event {
	return []Event{{Step: c.Period, What: "the first cycle ends"}}
}

func (c *cosineRestarts) lint(pass *registry.Pass) {
	lintDecay(pass, decay{landmark: landmark{param: "period", step: c.Period}})
}
