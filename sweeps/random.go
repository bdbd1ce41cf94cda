package sweeps

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// RandomV1Params are the parameters of [RandomV1].
type RandomV1Params struct {
	Trials int64             `validate:"gte=1" doc:"The number of trials."`
	Seed   int64             `default:"0" doc:"Another seed gives other values."`
	Axes   map[string]AxisV1 `validate:"min=1" doc:"How to draw the value of each key path. Write the path in quotes."`
}

// AxisV1 says how [RandomV1] draws the values of one key path. Exactly one of its fields is set.
type AxisV1 struct {
	Uniform    []float64        `toml:",optional" validate:"len=2,dive,finite" doc:"The low and high ends of a range of floats."`
	LogUniform []float64        `toml:",optional" validate:"len=2,dive,finite,gt=0" doc:"The ends of a range of floats whose logarithm is uniform."`
	Integers   []int64          `toml:",optional" validate:"len=2" doc:"The ends of a range of integers, both included."`
	Choice     []registry.Value `toml:",optional" validate:"min=1" doc:"Values that are equally likely."`
}

// Validate checks that the axis has one distribution, with its ends in order.
func (a AxisV1) Validate() error {
	given := 0
	for _, length := range []int{len(a.Uniform), len(a.LogUniform), len(a.Integers), len(a.Choice)} {
		given += min(length, 1)
	}
	const outOfOrder = "the low end must come first"
	switch {
	case given != 1:
		return errors.New("give exactly one of uniform, log_uniform, integers and choice")
	case len(a.Uniform) == 2 && a.Uniform[0] > a.Uniform[1]:
		return registry.ParamErrorf("uniform", outOfOrder)
	case len(a.Uniform) == 2 && math.IsInf(a.Uniform[1]-a.Uniform[0], 0):
		return registry.ParamErrorf("uniform", "the range is wider than a float can hold")
	case len(a.LogUniform) == 2 && a.LogUniform[0] > a.LogUniform[1]:
		return registry.ParamErrorf("log_uniform", outOfOrder)
	case len(a.Integers) == 2 && a.Integers[0] > a.Integers[1]:
		return registry.ParamErrorf("integers", outOfOrder)
	}
	return nil
}

// RandomV1 is "random.v1": values that are drawn at random. A value depends only on the seed, the trial's
// number and the path, so more trials or another axis change no earlier value. It is the same on every processor.
var RandomV1 = registry.Register(Registry, "random.v1", "Values drawn at random. More trials or another axis change no earlier value.",
	newRandom, registry.Pure(),
	registry.Example(`trials = 20
axes = { "optimizer.peak_rate" = { log_uniform = [1e-4, 3e-3] }, "model.layers" = { integers = [6, 24] } }`))

type random struct{ params RandomV1Params }

func newRandom(p RandomV1Params) (Sweep, error) {
	if err := checkPaths("axes", p.Axes); err != nil {
		return nil, err
	}
	return random{p}, nil
}

func (r random) Params() any     { return r.params }
func (r random) Trials() int64   { return r.params.Trials }
func (r random) Paths() []string { return sortedPaths(r.params.Axes) }

func (r random) Trial(n int64) map[string]registry.Value {
	mustHaveTrial(r, n)
	values := make(map[string]registry.Value, len(r.params.Axes))
	for path, axis := range r.params.Axes {
		values[path] = axis.value(newDraw(r.params.Seed, n, canonical(path)))
	}
	return values
}

func (a AxisV1) value(d draw) registry.Value {
	switch {
	case len(a.Uniform) > 0:
		return registry.ValueOf(d.uniform(a.Uniform[0], a.Uniform[1]))
	case len(a.LogUniform) > 0:
		return registry.ValueOf(d.logUniform(a.LogUniform[0], a.LogUniform[1]))
	case len(a.Integers) > 0:
		return registry.ValueOf(d.integer(a.Integers[0], a.Integers[1]))
	}
	return a.Choice[d.integer(0, int64(len(a.Choice))-1)]
}

var uniformDecades = diag.DefineWarning("uniform-decades", "A sweep draws uniformly over several decades, so nine in ten of its trials lie in the top one.")

// Lint lets a range such as 0.01 to 1 pass, which suits a probability.
func (r random) Lint(pass *registry.Pass) {
	for _, path := range slices.Sorted(maps.Keys(r.params.Axes)) {
		ends := r.params.Axes[path].Uniform
		if len(ends) == 2 && ends[0] > 0 && (ends[1] > 999*ends[0] || ends[1] > 99*ends[0] && ends[1] <= 0.1) {
			pass.Report(registry.Warning{
				Code:    uniformDecades,
				Param:   tree.JoinPath("axes", path) + ".uniform",
				Message: fmt.Sprintf("a uniform draw from %v to %v puts nine in ten trials above %.3g", ends[0], ends[1], ends[1]/10),
				Hint:    "write log_uniform in place of uniform",
			})
		}
	}
}
