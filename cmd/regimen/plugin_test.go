package main

import (
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// unchecked is a schedule that returns its value even if that is not finite, which no built-in does.
type unchecked struct{ Value float64 }

func (u unchecked) At(schedules.Progress) (float64, error) { return u.Value, nil }

// mainWithPlugin is the command with [unchecked] registered twice: as the pure "unchecked.v1", and as "impure.v1".
func mainWithPlugin() {
	build := func(params unchecked) (schedules.Schedule, error) { return params, nil }
	registry.Register(schedules.Registry, "unchecked.v1", "Any value at all.", build, registry.Pure())
	registry.Register(schedules.Registry, "impure.v1", "A schedule that a check does not build.", build)
	main()
}
