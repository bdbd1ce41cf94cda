package schedules

import (
	"math"
	"sort"

	"github.com/regimen/regimen/internal/numeric/pymath"
	"github.com/regimen/regimen/registry"
)

// CompoundingV1Params are the parameters of [CompoundingV1].
type CompoundingV1Params struct {
	Start    float64 `toml:"start" validate:"finite" doc:"The value at step 0."`
	Stop     float64 `toml:"stop" validate:"finite" doc:"The value that it holds once it gets there."`
	Compound float64 `toml:"compound" validate:"finite,gt=0" doc:"The factor from one step to the next."`
	T        float64 `toml:"t" default:"0" validate:"finite" doc:"Added to the step."`
}

// CompoundingV1 is Thinc's compounding. Where Python overflows, it gives Stop if the value was heading there.
var CompoundingV1 = registry.Register(Registry, "compounding.v1", "Exponential growth or decay from start, up to stop.",
	newCompounding, registry.Pure(),
	registry.Example("start = 1e-3\nstop = 1e-4\ncompound = 0.997"))

type compounding struct {
	CompoundingV1Params
	base pymath.Base
}

func newCompounding(p CompoundingV1Params) (Schedule, error) {
	curve := &compounding{CompoundingV1Params: p, base: pymath.NewBase(p.Compound)}
	return &formula{params: p, curve: curve}, nil
}

func (c *compounding) at(step int64) float64 {
	value := c.Start * c.base.Pow(float64(step)+c.T)
	if c.Start > c.Stop {
		return max(value, c.Stop)
	}
	return min(value, c.Stop)
}

func (c *compounding) stretchAt(step int64) stretch {
	// The value never turns, so it holds once it is where it will be in the end.
	if c.at(step) == c.at(math.MaxInt64) {
		return flatUntil(math.MaxInt64)
	}
	return slopeUntil(step)
}

func (c *compounding) events() []Event {
	// The steps beyond this one cannot be told apart as floats.
	const horizon = min(1<<53, math.MaxInt)
	atStop := func(step int) bool { return c.at(int64(step)) == c.Stop }
	if atStop(0) || !atStop(horizon) {
		return nil
	}
	// A value that only rounds to a stop of zero never gets there on paper.
	if c.Stop == 0 {
		return nil
	}
	end := int64(sort.Search(horizon, atStop))
	if c.Start > c.Stop {
		return riseAndFall(0, 0, end)
	}
	return []Event{{Step: end, What: "the growth ends"}}
}

func (c *compounding) lint(pass *registry.Pass) {
	if c.Start == 0 && pass.Span.Bounded() {
		// A survey would miss this, since zero times a power that has overflowed is undefined.
		lintAllZero(pass, "start")
		return
	}
	if c.Compound == 1 && c.T != 0 {
		overruled(pass, "t", c.T, "compound is 1")
	}
	slope := c.Start * (c.Compound - 1)
	headsForStop := (slope < 0) == (c.Start > c.Stop)
	if slope == 0 || headsForStop {
		lintSign(pass, c, blame("start", c.Start, "stop", c.Stop), "make start and stop positive")
		return
	}
	moves := "falls"
	if slope > 0 {
		moves = "rises"
	}
	hint := "make compound greater than 1"
	if c.Compound > 1 {
		hint = "make compound less than 1"
	}
	if c.Start != c.Stop && c.Start*c.Stop > 0 {
		hint += ", or swap start and stop"
	}
	warnf(pass, wrongDirection, "compound", hint,
		"with compound = %v the value %s from %v for ever, away from stop = %v", c.Compound, moves, c.Start, c.Stop)
}
