package schedules

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// ConstantV1Params are the parameters of [ConstantV1].
type ConstantV1Params struct {
	Rate float64 `toml:"rate" validate:"finite" doc:"The value at every step."`
}

// ConstantV1 is Thinc's constant.
var ConstantV1 = registry.Register(Registry, "constant.v1", "The same value at every step.",
	newFormula[ConstantV1Params], registry.Pure(),
	registry.Example("rate = 1e-3"))

func (p ConstantV1Params) at(int64) float64 { return p.Rate }

func (p ConstantV1Params) stretchAt(int64) stretch { return flatUntil(math.MaxInt64) }

func (p ConstantV1Params) events() []Event { return nil }

func (p ConstantV1Params) lint(pass *registry.Pass) {
	span := pass.Span
	// A zero that holds from the run's first step gets no warning, since that is how something is switched off.
	startsMidRun := span.First+span.Offset > 0
	if p.Rate == 0 && startsMidRun && span.Bounded() && span.End-span.First > slack(span) {
		warnZero(pass, "rate", "make the value positive, or end the run here", span.First)
	}
	lintSign(pass, p, "rate", "make the value positive")
}
