package schedules

import (
	"errors"
	"fmt"

	"github.com/regimen/regimen/registry"
)

// ProductV1Params are the parameters of [ProductV1].
type ProductV1Params struct {
	Schedules []Schedule `toml:"schedules" validate:"min=1" doc:"The factors. All get the same step and score."`
}

// ProductV1 is torch's ChainedScheduler.
var ProductV1 = registry.Register(Registry, "product.v1", "Several schedules, multiplied.", newProduct, registry.Pure(),
	registry.Example(`schedules = [{ "@schedules" = "linear.v1", start = 0, stop = 1, steps = 200 }, { "@schedules" = "cosine_restarts.v1", max_rate = 1e-3, period = 250 }]`))

type product struct{ wrapper[ProductV1Params] }

// maxCalls is about a second's work.
const maxCalls = 1 << 26

var errTooManyCalls = errors.New("products of shared products would multiply more than the limit of 67,108,864 factors for one value")

func newProduct(p ProductV1Params) (Schedule, error) {
	s := &product{wrap(p)}
	for _, factor := range p.Schedules {
		s.calls = min(s.calls+callsOf(factor), maxCalls+1)
	}
	return s, nil
}

func (s *product) At(p Progress) (float64, error) {
	switch {
	case p.Step < 0:
		return 0, negativeStep(p.Step)
	case s.calls > maxCalls:
		return 0, errTooManyCalls
	}
	result := 1.0
	for _, factor := range s.p.Schedules {
		value, err := factor.At(p)
		if err != nil {
			return 0, err
		}
		result *= value
	}
	return finite(result, p.Step)
}

func (s *product) Lint(pass *registry.Pass) {
	for i := range s.p.Schedules {
		pass.Descend(fmt.Sprintf("schedules.%d", i), pass.Span)
	}
}
