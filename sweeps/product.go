package sweeps

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/regimen/regimen/registry"
)

// ProductV1Params are the parameters of [ProductV1].
type ProductV1Params struct {
	Sweeps []Sweep `validate:"min=1" doc:"The parts. No two of them may set the same key path."`
}

// ProductV1 is "product.v1": every combination of the trials of its parts. The last part varies fastest.
var ProductV1 = registry.Register(Registry, "product.v1", "Every combination of the trials of several sweeps. The last varies fastest.",
	newProduct, registry.Pure(),
	registry.Example(`sweeps = [
  { "@sweeps" = "list.v1", points = [{ "model.width" = 768 }, { "model.width" = 1024 }] },
  { "@sweeps" = "grid.v1", axes = { "training.seed" = [0, 1, 2] } },
]`))

type product struct {
	params       ProductV1Params
	combinations combinations
}

func newProduct(p ProductV1Params) (Sweep, error) {
	if err := checkDisjoint(p.Sweeps); err != nil {
		return nil, err
	}
	lengths := make([]int64, len(p.Sweeps))
	for i, part := range p.Sweeps {
		lengths[i] = part.Trials()
	}
	all, err := newCombinations(lengths)
	if err != nil {
		return nil, registry.ParamErrorf("sweeps", "%v", err)
	}
	return product{params: p, combinations: all}, nil
}

// checkDisjoint refuses parts that set the same path, since the value of one would be lost.
func checkDisjoint(parts []Sweep) error {
	var errs []error
	setBy := map[string]int{}
	for i, part := range parts {
		for _, path := range part.Paths() {
			if first, isSet := setBy[canonical(path)]; isSet && first != i {
				errs = append(errs, registry.ParamErrorf(fmt.Sprintf("sweeps.%d", i), "sets %s, which sweeps.%d sets too", path, first))
			}
			setBy[canonical(path)] = i
		}
	}
	return errors.Join(errs...)
}

func (p product) Params() any   { return p.params }
func (p product) Trials() int64 { return p.combinations.count }

func (p product) Paths() []string {
	var paths []string
	for _, part := range p.params.Sweeps {
		paths = append(paths, part.Paths()...)
	}
	slices.Sort(paths)
	return paths
}

func (p product) Trial(n int64) map[string]registry.Value {
	mustHaveTrial(p, n)
	values := map[string]registry.Value{}
	for i, pick := range p.combinations.picks(n) {
		maps.Copy(values, p.params.Sweeps[i].Trial(pick))
	}
	return values
}
