package acme

import (
	"fmt"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// AlternateV1Params are the parameters of [AlternateV1].
type AlternateV1Params struct {
	High  float64 `toml:"high" validate:"finite,gt=0" doc:"The value at step 0."`
	Low   float64 `toml:"low" default:"0" validate:"finite,gte=0,ltfield=High" doc:"The other value."`
	Steps int64   `toml:"steps" validate:"gte=1" doc:"How many steps each value holds for."`
}

// AlternateV1 switches between two values.
var AlternateV1 = registry.Register(schedules.Registry, "acme.alternate.v1", "A high and a low value in turn.",
	newAlternate, registry.Pure(), registry.Example("high = 1e-3\nsteps = 100"))

type alternate struct{ params AlternateV1Params }

func newAlternate(p AlternateV1Params) (schedules.Schedule, error) { return &alternate{params: p}, nil }

func (a *alternate) At(p schedules.Progress) (float64, error) {
	if p.Step < 0 {
		return 0, fmt.Errorf("the step must be at least 0, but is %d", p.Step)
	}
	turn := p.Step / a.params.Steps
	if turn%2 == 0 {
		return a.params.High, nil
	}
	return a.params.Low, nil
}

func (a *alternate) Params() any { return a.params }

func (a *alternate) Events() []schedules.Event {
	return []schedules.Event{{Step: a.params.Steps, What: "the first low phase begins"}}
}

func (a *alternate) IsWave() bool { return true }
