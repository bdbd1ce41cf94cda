package schedules

import (
	"errors"
	"math"
	"reflect"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/registry"
)

// ProductV1Params are the parameters of [ProductV1].
type ProductV1Params struct {
	Schedules []Schedule `toml:"schedules" validate:"min=1" doc:"The factors. All get the same step and score."`
}

// ProductV1 is torch's ChainedScheduler.
var ProductV1 = registry.Register(Registry, "product.v1", "Several schedules, multiplied.", newProduct, registry.Pure(),
	registry.Example(`schedules = [{ "@schedules" = "linear.v1", start = 0, stop = 1, steps = 200 }, `+
		`{ "@schedules" = "cosine_restarts.v1", max_rate = 1e-3, period = 250 }]`))

type product struct{ wrapper[ProductV1Params] }

// maxCalls limits the schedules that are asked for one value. So many calls take about a second.
const maxCalls = 1 << 26

var errTooManyCalls = errors.New(
	"products of shared products would multiply more than the limit of 67,108,864 factors for one value")

func newProduct(p ProductV1Params) (Schedule, error) {
	s := &product{wrapper: wrap(p)}
	for _, factor := range p.Schedules {
		s.calls = min(s.calls+callsOf(factor), maxCalls+1)
	}
	return s, nil
}

func (s *product) At(p Progress) (float64, error) {
	switch {
	case p.Step < 0:
		return 0, stepcount.NegativeError(p.Step)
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

func (s *product) HoldsUntil(step int64) int64 { return s.stretchAt(step).held }

func (s *product) MonotonicUntil(step int64) int64 { return s.stretchAt(step).end }

func (s *product) stretchAt(step int64) stretch {
	// Sharing can multiply the factors far beyond the size of the config. Such a product tells nothing.
	const mostCalls = 1024
	if s.calls > mostCalls {
		return flatUntil(stepAfter(step))
	}
	all := flatUntil(math.MaxInt64)
	secondMoves := int64(math.MaxInt64) // Before this step, one factor at most changes.
	for _, factor := range s.p.Schedules {
		own := stretchOf(factor, step)
		secondMoves = min(secondMoves, max(all.held, own.held))
		all.held = min(all.held, own.held)
		all.end = min(all.end, own.end)
	}
	if secondMoves < all.end && !s.factorsAgree(step, all.end-1) {
		all.end = secondMoves
	}
	return all
}

// factorsAgree reports whether, between two steps, no factor changes its sign, and no factor
// grows in size while another shrinks. Each factor must be monotonic between those steps.
func (s *product) factorsAgree(first, last int64) bool {
	var grows, shrinks bool
	for _, factor := range s.p.Schedules {
		from, errFrom := ask(factor, Progress{Step: first})
		to, errTo := ask(factor, Progress{Step: last})
		changesSign := min(from, to) < 0 && max(from, to) > 0
		if errFrom != nil || errTo != nil || changesSign {
			return false
		}
		grows = grows || math.Abs(to) > math.Abs(from)
		shrinks = shrinks || math.Abs(to) < math.Abs(from)
	}
	return !grows || !shrinks
}

func (s *product) Events() []Event { return s.events.get(s.findEvents) }

func (s *product) findEvents() []Event {
	var events []Event
	asked := map[Schedule]bool{}
	for _, factor := range s.p.Schedules {
		// Only a pointer is sure to be usable as a key.
		if reflect.ValueOf(factor).Kind() == reflect.Pointer {
			if asked[factor] {
				continue
			}
			asked[factor] = true
		}
		events = append(events, Events(factor)...)
		if len(events) > 2*mostEvents {
			events = tidyEvents(events)
		}
	}
	return events
}

func (s *product) Lint(pass *registry.Pass) {
	for i := range s.p.Schedules {
		pass.Descend(partKey(i), pass.Span)
	}
}
