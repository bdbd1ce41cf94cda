package sweeps

import (
	"github.com/regimen/regimen/registry"
)

// GridV1Params are the parameters of [GridV1].
type GridV1Params struct {
	Axes map[string][]registry.Value `validate:"min=1,dive,min=1" doc:"An array of values for each key path. Write the path in quotes."`
}

// GridV1 is "grid.v1": every combination of the values of its axes. The paths are sorted, and the last varies fastest.
var GridV1 = registry.Register(Registry, "grid.v1", "Every combination of values. The paths are sorted, and the last varies fastest.",
	newGrid, registry.Pure(),
	registry.Example(`axes = { "model.width" = [768, 1024], "training.seed" = [0, 1, 2] }`))

// axis is the sweep of one path over its values.
type axis struct {
	path   string
	values []registry.Value
}

func (a axis) Trials() int64   { return int64(len(a.values)) }
func (a axis) Paths() []string { return []string{a.path} }

func (a axis) Trial(n int64) map[string]registry.Value {
	return map[string]registry.Value{a.path: a.values[n]}
}

// newGrid returns the product of its axes.
func newGrid(p GridV1Params) (Sweep, error) {
	if err := checkPaths("axes", p.Axes); err != nil {
		return nil, err
	}
	var axes []Sweep
	for _, path := range sortedPaths(p.Axes) {
		axes = append(axes, axis{path: path, values: p.Axes[path]})
	}
	return productOf(axes, p, "axes")
}
