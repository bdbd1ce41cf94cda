package sweeps

import (
	"errors"
	"fmt"
	"maps"
	"math"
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
	params any
	parts  []Sweep
	trials int64
}

func newProduct(p ProductV1Params) (Sweep, error) {
	if err := checkDisjoint(p.Sweeps); err != nil {
		return nil, err
	}
	return productOf(p.Sweeps, p, "sweeps")
}

// productOf combines parts that set different paths. Key is the one among the params that gave them.
func productOf(parts []Sweep, params any, key string) (Sweep, error) {
	trials := int64(1)
	for _, part := range parts {
		if part.Trials() < 1 {
			return nil, registry.ParamErrorf(key, "a part has no trials")
		}
		if trials > math.MaxInt64/part.Trials() {
			return nil, registry.ParamErrorf(key, "there are more than %d combinations", int64(math.MaxInt64))
		}
		trials *= part.Trials()
	}
	return product{params: params, parts: parts, trials: trials}, nil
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
func (p product) Trials() int64 { return p.trials }

func (p product) Paths() []string {
	var paths []string
	for _, part := range p.parts {
		paths = append(paths, part.Paths()...)
	}
	slices.Sort(paths)
	return paths
}

func (p product) Trial(n int64) map[string]registry.Value {
	mustHaveTrial(p, n)
	values := map[string]registry.Value{}
	for _, part := range slices.Backward(p.parts) {
		maps.Copy(values, part.Trial(n%part.Trials()))
		n /= part.Trials()
	}
	return values
}
