package registry_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

type part interface{ Params() any }

// echo is a part that only keeps its parameters.
type echo struct{ params any }

func (e echo) Params() any { return e.params }

func newEcho[P any](params P) (part, error) { return echo{params}, nil }

var parts = registry.New[part]("parts", "For tests.", registry.Shorthand("number.v1", "value"))

type number struct{ Value float64 }

// add registers a part with the parameters P.
func add[P any](set *registry.Set, name string, options ...registry.Option) *registry.Component[P, part] {
	return registry.Register(parts, name, "A part.", newEcho[P], append([]registry.Option{registry.Into(set)}, options...)...)
}

func addAlone[P any]() { add[P](new(registry.Set), "x.v1") }

// panicOf returns the text of the panic that run ends in, or "".
func panicOf(run func()) (text string) {
	defer func() {
		if cause := recover(); cause != nil {
			text = fmt.Sprint(cause)
		}
	}()
	run()
	return ""
}

func TestNames(t *testing.T) {
	for _, name := range []string{"x.v0", "Adam.v1", "acme.my-schedule_2.v10"} {
		assert.Equal(t, name, add[number](new(registry.Set), name).Name())
	}
	for _, name := range []string{"", "x", "v1", ".v1", "x.v", "x.V1", "x.v01", "x.v1.1", "a..b.v1", "a b.v1", "a/b.v1", "x.v1\n"} {
		assert.Contains(t, panicOf(func() { add[number](new(registry.Set), name) }), "no versioned name", "%q", name)
	}
	assert.Equal(t, "parts", parts.Name())
	for _, name := range []string{"", "@parts", "extends", "a.b", "1st"} {
		assert.Contains(t, panicOf(func() { registry.New[part](name, "") }), "no name for a registry", "%q", name)
	}
}

func TestADuplicateNamesBothPackages(t *testing.T) {
	set, construct := registry.Default().Clone(), func(number) (schedules.Schedule, error) { return nil, nil }
	registry.Register(schedules.Registry, "linear.v1", "", construct, registry.Into(set))
	text := panicOf(func() { registry.Register(schedules.Registry, "linear.v1", "", construct, registry.Into(set)) })
	const site = `by \S+/regimen/registry_test \(register_test.go:\d+\)`
	assert.Regexp(t, "twice: "+site+" and "+site, text)
}

type selfPointer *selfPointer

func TestMistakesPanicAtRegistration(t *testing.T) {
	set := new(registry.Set)
	add[number](set, "first.v1")
	for _, c := range []struct {
		want     string
		register func()
	}{
		{"must be a struct", addAlone[int]},
		{"must be a struct", addAlone[*number]},
		{"cannot fill a chan int", addAlone[struct{ A chan int }]},
		{"cannot fill a map[int]string", addAlone[struct{ A map[int]string }]},
		{"cannot fill a registry_test.selfPointer", addAlone[struct{ A selfPointer }]},
		{`unknown option "optionl"`, addAlone[struct {
			A int `toml:"a,optionl"`
		}]},
		{`"a" is taken`, addAlone[struct {
			A int
			B int `toml:"a"`
		}]},
		{`"gtt=0" is no rule`, addAlone[struct {
			A int `validate:"gtt=0"`
		}]},
		{`"gt=x" is no rule`, addAlone[struct {
			A int `validate:"gt=x"`
		}]},
		{`"finite" is no rule`, addAlone[struct {
			A []float64 `validate:"finite"`
		}]},
		{"dive needs an array", addAlone[struct {
			A int `validate:"dive,gt=0"`
		}]},
		{"must name another field", addAlone[struct {
			A int `validate:"ltfield=B"`
			B string
		}]},
		{"Validate method", addAlone[struct {
			A int `validate:"required_if=B 1"`
		}]},
		{`default "[1,"`, addAlone[struct {
			A []int `default:"[1,"`
		}]},
		{"bad default", addAlone[struct {
			A uint8 `default:"300"`
		}]},
		{"bad default", addAlone[struct {
			A []struct {
				B int `default:"0" validate:"gt=0"`
			}
		}]},
		{"example is not TOML", func() { add[number](set, "x.v1", registry.Example("value =")) }},
		{"names no replacement", func() { add[number](set, "x.v1", registry.Deprecated("")) }},
		{"lacks the parameter value", func() { add[struct{}](set, "number.v1") }},
		{"Into is nil", func() { add[number](nil, "x.v1") }},
		{"constructor is nil", func() { registry.Register[number](parts, "x.v1", "", nil, registry.Into(set)) }},
		{"@parts is made twice", func() {
			registry.Register(registry.New[part]("parts", ""), "x.v1", "", newEcho[number], registry.Into(set))
		}},
	} {
		assert.Contains(t, panicOf(c.register), c.want)
	}
	assert.Len(t, set.Entries(), 1, "a registration that fails leaves nothing behind")
}
