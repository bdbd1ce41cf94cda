package schedules

import (
	"math"

	"github.com/regimen/regimen/internal/catalog/described"
	"github.com/regimen/regimen/registry"
)

// wrapper is what all built-in schedules that hold others have in common.
type wrapper[P any] struct {
	p P
	// calls is the most schedules that are asked for one value. Sharing lets that grow exponentially with the config.
	calls  int64
	events eventCache
}

// wrap returns the wrapper of a schedule that asks one of the inner schedules for each value.
func wrap[P any](params P, inner ...Schedule) wrapper[P] {
	var calls int64
	for _, s := range inner {
		calls = max(calls, callsOf(s))
	}
	return wrapper[P]{p: params, calls: calls}
}

func (w *wrapper[P]) Params() any { return w.p }

func (w *wrapper[P]) callCount() int64 { return w.calls }

// eventsOf returns the events of a wrapper that hands every step on unchanged to one inner schedule.
func (w *wrapper[P]) eventsOf(inner Schedule) []Event {
	return w.events.get(func() []Event { return Events(inner) })
}

// counted is a schedule that has stored the result of [callsOf], so that building a config takes linear time.
type counted interface{ callCount() int64 }

// callsOf returns the most schedules that s asks for one value. A plugin's wrapper
// is counted as [wrap] counts a built-in one, through the parameters that it tells.
func callsOf(s Schedule) int64 {
	if known, ok := s.(counted); ok {
		return known.callCount()
	}
	calls := int64(1)
	described.Walk(s, func(part any) (lookInside bool) {
		known, ok := part.(counted)
		if ok {
			calls = max(calls, known.callCount())
		}
		return !ok
	})
	return calls
}

// ask returns the value of an inner schedule. It refuses NaN and infinity, which a plugin's schedule might give.
func ask(inner Schedule, p Progress) (float64, error) {
	value, err := inner.At(p)
	if err != nil {
		return 0, err
	}
	return finite(value, p.Step)
}

// valueOrNaN returns the value at a step, or NaN if that fails, so that no lint rule draws a conclusion from it.
func valueOrNaN(s Schedule, step int64) float64 {
	value, err := ask(s, Progress{Step: step})
	if err != nil {
		return math.NaN()
	}
	return value
}

// hasPart reports whether a schedule, or any component that [registry.Walk] finds inside it, passes a test.
func hasPart(s Schedule, passes func(part any) bool) bool {
	for part := range registry.Walk(s) {
		if passes(part) {
			return true
		}
	}
	return false
}
