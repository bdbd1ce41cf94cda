package acme

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// SlowV1Params are the parameters of [SlowV1].
type SlowV1Params struct {
	Schedule schedules.Schedule `toml:"schedule" doc:"The schedule to slow down. It must be stateless."`
	Times    int64              `toml:"times" validate:"gte=1" doc:"How many steps each of its values holds for."`
}

// SlowV1 is a wrapper that hands its inner schedule another step than its own.
var SlowV1 = registry.Register(schedules.Registry, "acme.slow.v1", "A schedule that moves on only every few steps.",
	newSlow, registry.Pure(), registry.Example("schedule = 1e-3\ntimes = 4"))

type slow struct{ params SlowV1Params }

func newSlow(p SlowV1Params) (schedules.Schedule, error) {
	if registry.HasState(p.Schedule) {
		return nil, registry.ParamErrorf("schedule", "it gets no scores, so no part of it may follow them")
	}
	return &slow{params: p}, nil
}

func (s *slow) At(p schedules.Progress) (float64, error) {
	if p.Step < 0 {
		return 0, fmt.Errorf("the step must be at least 0, but is %d", p.Step)
	}
	return s.params.Schedule.At(schedules.Progress{Step: p.Step / s.params.Times})
}

func (s *slow) Params() any { return s.params }

func (s *slow) Events() []schedules.Event {
	var events []schedules.Event
	for _, event := range schedules.Events(s.params.Schedule) {
		// No run gets to an event whose step would overflow.
		if event.Step <= math.MaxInt64/s.params.Times {
			event.Step *= s.params.Times
			events = append(events, event)
		}
	}
	return events
}

func (s *slow) HoldsUntil(step int64) int64 {
	stepsLeft := s.params.Times - step%s.params.Times
	return step + min(stepsLeft, math.MaxInt64-step)
}
