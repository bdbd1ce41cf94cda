package main

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/sweeps"
)

// This file is a plugin whose parameters have every kind of type and of rule.

type scalarParams struct {
	Flag     bool           `default:"true" doc:"A \"quoted\" doc,\nof two lines."`
	Count    int            `default:"2" validate:"gte=1,lte=8"`
	Most     int            `toml:"at most" default:"8" validate:"gtefield=Count"`
	Small    int8           `default:"0"`
	Seed     uint64         `default:"0"`
	Port     uint16         `toml:"port,optional" validate:"omitempty,gte=1024"`
	Tile     int32          `default:"8" validate:"multiple_of=8"`
	Rate     float64        `default:"1" validate:"finite,gt=0"`
	Half     float32        `default:"0.5" validate:"eq=0|gte=0.5"`
	Limit    float64        `default:"inf" validate:"gte=1"`
	Clip     *float64       `validate:"whole"`
	Mode     string         `default:"min" validate:"oneof=min max 'as is'"`
	Template string         `default:"${x}" validate:"startswith=$,max=4"`
	Wait     time.Duration  `default:"1m" validate:"gte=1s,ltefield=Patience"`
	Patience *time.Duration `default:"1h"`
	Start    time.Time      `toml:"start,optional"`
	Vocab    registry.Path  `toml:"vocab,optional" validate:"endswith=.toml,file"`
	Host     netip.Addr     `toml:"host,optional" validate:"ipv4"`
	Anything any            `toml:"anything,optional"`
}

type layer struct {
	Name   string  `validate:"min=1"`
	Width  int     `default:"4" validate:"gte=1"`
	Layers []layer `toml:"layers,optional" validate:"unique=Name"`
}

type loose struct {
	_    struct{} `toml:",open"`
	Size int      `default:"1"`
	Next *loose
}

type nest []nest

type containerParams struct {
	Steps   []int64                       `default:"[1, 2]" validate:"min=1,unique,dive,gte=0"`
	Betas   [2]float64                    `default:"[0.9, 0.99]" validate:"dive,lt=1"`
	Corners [][2]int                      `toml:"corners,optional"`
	Gaps    []*int                        `toml:"gaps,optional" validate:"dive,gt=0"`
	Weights map[string]float64            `toml:"weights,optional" validate:"max=2,dive,keys,lowercase,endkeys,gt=0"`
	Rates   map[string]schedules.Schedule `toml:"rates,optional"`
	Extra   map[string]any                `toml:"extra,optional"`
	Root    *layer
	Decay   struct {
		From int `default:"0" validate:"ltefield=To"`
		To   int `default:"10"`
	}
	Empty *struct{}
	Open  struct {
		Size int `default:"1"`
	} `toml:"open,open"`
	Loose *loose
	Nest  nest `toml:"nest,optional"`
}

type (
	optimizer interface{ Optimize() }
	// tuner is a schedule of another registry, which may stand wherever a schedule may.
	tuner interface {
		schedules.Schedule
		Tune()
	}
	// valuer is the type of no registry, and takes schedules and tuners.
	valuer interface {
		At(schedules.Progress) (float64, error)
	}
	// unused is the type of a registry that has no components.
	unused interface{ Unused() }
)

type blockParams struct {
	Rate      schedules.Schedule   `default:"0.1" validate:"gt=0"`
	Warm      schedules.Schedule   `default:"{ '@schedules' = 'constant.v1', rate = 2 }"`
	Parts     []schedules.Schedule `toml:"parts,optional" validate:"dive,required"`
	Optimizer optimizer            `default:"0.5"`
	Valuer    valuer               `toml:"valuer,optional"`
	Unused    unused               `toml:"unused,optional"`
	Scale     float64              `default:"1"`
}

// level is a number that is written as a word.
type level int

func (l *level) UnmarshalText(text []byte) error {
	*l = level(slices.Index([]string{"low", "mid", "high"}, string(text)))
	if *l < 0 {
		return errors.New("there is no such level")
	}
	return nil
}

// ownRuleParams have checks that only the plugin's code can make.
type ownRuleParams struct {
	Level  level `default:"mid" validate:"lte=1"`
	Floor  int   `default:"0" validate:"ltefield=Level"`
	Odd    int   `default:"1"`
	Shared []struct {
		Size *int
	} `toml:"shared,optional" validate:"unique"`
}

func (p ownRuleParams) Validate() error {
	if p.Odd%2 == 0 {
		return registry.ParamErrorf("odd", "it must be odd")
	}
	return nil
}

// thing serves in every registry of this plugin.
type thing struct{}

func (thing) At(schedules.Progress) (float64, error) { return 8, nil }
func (thing) Optimize()                              {}
func (thing) Tune()                                  {}

func registerThing[P, T any](r *registry.Registry[T], name string, options ...registry.Option) {
	build := func(P) (T, error) { return any(thing{}).(T), nil }
	registry.Register(r, name, "A thing.", build, append(options, registry.Pure())...)
}

// setOne is a sweep of one trial.
type setOne struct {
	Key   string `validate:"min=1"`
	Value registry.Value
}

func (s setOne) Trials() int64   { return 1 }
func (s setOne) Paths() []string { return []string{s.Key} }
func (s setOne) Trial(int64) map[string]registry.Value {
	return map[string]registry.Value{s.Key: s.Value}
}

func mainWithEveryKind() {
	optimizers := registry.New[optimizer]("optimizers", "Update rules.", registry.Shorthand("acme.sgd.v1", "rate"))
	tuners := registry.New[tuner]("tuners", "Schedules that can be tuned.")
	numbers := registry.New[float64]("numbers", "Numbers that code works out.")
	registry.New[unused]("unused", "Nothing yet.")

	type sgdParams struct {
		Rate float64 `validate:"gt=0,lte=1" doc:"The length of a step."`
	}
	registerThing[sgdParams](optimizers, "acme.sgd.v1", registry.Example("rate = 0.1"))
	registerThing[struct{}](optimizers, "acme.old.v1", registry.Deprecated("acme.sgd.v1"))
	registerThing[struct{}](tuners, "acme.tuner.v1")
	registerThing[scalarParams](schedules.Registry, "acme.scalars.v1")
	registerThing[containerParams](schedules.Registry, "acme.containers.v1")
	registerThing[blockParams](schedules.Registry, "acme.blocks.v1")
	registerThing[ownRuleParams](schedules.Registry, "acme.own.v1")
	registerThing[loose](schedules.Registry, "shift.v1") // The built-in of this name gives way.
	registry.Register(numbers, "acme.one.v1", "One.", func(struct{}) (float64, error) { return 1, nil }, registry.Pure())
	registry.Register(sweeps.Registry, "acme.set.v1", "Sets a key.", func(s setOne) (sweeps.Sweep, error) { return s, nil }, registry.Pure())
	registry.RegisterFunction("acme.double", "Twice a rate.", func(p sgdParams) (float64, error) { return 2 * p.Rate, nil })
	main()
}
