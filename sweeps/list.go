package sweeps

import (
	"errors"
	"fmt"
	"maps"

	"github.com/regimen/regimen/registry"
)

// ListV1Params are the parameters of [ListV1].
type ListV1Params struct {
	Points []map[string]registry.Value `validate:"min=1" doc:"For each trial, a table of key paths and their values. Write each path in quotes."`
}

// ListV1 is "list.v1": its points in order, which links keys to each other.
var ListV1 = registry.Register(Registry, "list.v1", "The given points in order, which links keys to each other.",
	newList, registry.Pure(),
	registry.Example(`points = [{ "model.width" = 768, "model.layers" = 12 }, { "model.width" = 1024, "model.layers" = 24 }]`))

type list struct{ params ListV1Params }

func newList(p ListV1Params) (Sweep, error) {
	var errs []error
	for i, point := range p.Points {
		errs = append(errs, checkPaths(fmt.Sprintf("points.%d", i), point))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return list{p}, nil
}

func (l list) Params() any   { return l.params }
func (l list) Trials() int64 { return int64(len(l.params.Points)) }

func (l list) Paths() []string {
	all := map[string]registry.Value{}
	for _, point := range l.params.Points {
		maps.Copy(all, point)
	}
	return sortedPaths(all)
}

func (l list) Trial(n int64) map[string]registry.Value {
	mustHaveTrial(l, n)
	return maps.Clone(l.params.Points[n])
}
