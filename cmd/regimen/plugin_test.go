package main

import (
	"fmt"
	"os"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// unchecked is a schedule that returns its value even if that is not finite, which no built-in does.
type unchecked struct{ Value float64 }

func (u unchecked) At(schedules.Progress) (float64, error) { return u.Value, nil }

// thaw is a block of a plugin's own registry that names an event.
type thaw struct {
	At int64 `toml:"at"`
}

func (t thaw) Events() []schedules.Event {
	return []schedules.Event{{Step: t.At, What: "the encoder thaws"}}
}

// stepless is a schedule that names no events, so that its parameter is guessed to be one.
type stepless struct{ params thaw }

func (s stepless) At(schedules.Progress) (float64, error) { return 1, nil }
func (s stepless) Params() any                            { return s.params }

// registerEventful registers [thaw] and [stepless].
func registerEventful() {
	freezes := registry.New[any]("freezes", "When parts of a model learn.")
	newThaw := func(params thaw) (any, error) { return params, nil }
	registry.Register(freezes, "thaw.v1", "Thaws the encoder at a step.", newThaw, registry.Pure())
	newStepless := func(params thaw) (schedules.Schedule, error) { return stepless{params}, nil }
	registry.Register(schedules.Registry, "stepless.v1", "Always 1.", newStepless, registry.Pure())
}

// newNoisy prints, and then panics.
func newNoisy(struct{}) (schedules.Schedule, error) {
	fmt.Println("chatter")
	panic("out of breath")
}

// newCounted says that it is built, so that a script can count how often a command checks its config.
func newCounted(params unchecked) (schedules.Schedule, error) {
	fmt.Fprintln(os.Stderr, "built", params.Value)
	return params, nil
}

// mainWithPlugin is the command with [unchecked] registered twice: as the pure "unchecked.v1", and as "impure.v1".
// It also has the components of [registerEventful], and [newNoisy].
func mainWithPlugin() {
	build := func(params unchecked) (schedules.Schedule, error) { return params, nil }
	registry.Register(schedules.Registry, "unchecked.v1", "Any value at all.", build, registry.Pure())
	registry.Register(schedules.Registry, "impure.v1", "A schedule that a check does not build.", build)
	registry.Register(schedules.Registry, "noisy.v1", "Prints and panics.", newNoisy, registry.Pure())
	registry.Register(schedules.Registry, "counted.v1", "Says that it is built.", newCounted, registry.Pure())
	registerEventful()
	main()
}
