package schedules

import (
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

func (p ConstantV1Params) lint(pass *registry.Pass) { lintSign(pass, p, "rate", "make rate positive") }
