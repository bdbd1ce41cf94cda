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

type grid struct {
	params       GridV1Params
	paths        []string
	combinations combinations
}

func newGrid(p GridV1Params) (Sweep, error) {
	if err := checkPaths("axes", p.Axes); err != nil {
		return nil, err
	}
	paths := sortedPaths(p.Axes)
	lengths := make([]int64, len(paths))
	for i, path := range paths {
		lengths[i] = int64(len(p.Axes[path]))
	}
	all, err := newCombinations(lengths)
	if err != nil {
		return nil, registry.ParamErrorf("axes", "%v", err)
	}
	return grid{params: p, paths: paths, combinations: all}, nil
}

func (g grid) Params() any     { return g.params }
func (g grid) Trials() int64   { return g.combinations.count }
func (g grid) Paths() []string { return sortedPaths(g.params.Axes) }

func (g grid) Trial(n int64) map[string]registry.Value {
	mustHaveTrial(g, n)
	values := make(map[string]registry.Value, len(g.paths))
	for i, pick := range g.combinations.picks(n) {
		path := g.paths[i]
		values[path] = g.params.Axes[path][pick]
	}
	return values
}
