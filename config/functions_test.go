package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
)

type scaleParams struct {
	X     float64
	Width int64 `default:"256" validate:"gte=1"`
	Floor *float64
}

// functionSet adds some functions to the components of these tests.
var functionSet = func() *registry.Set {
	set := partSet.Clone()
	into := registry.Into(set)
	registry.RegisterFunction("acme.scale", "Scales.", func(p scaleParams) (float64, error) {
		if p.X < 0 {
			return 0, fmt.Errorf("%v is negative", p.X)
		}
		return p.X * 256 / float64(p.Width), nil
	}, into)
	registry.RegisterFunction("size", "A knob's size.", func(p struct{ Of part }) (int64, error) { return p.Of.(*knobParams).Size, nil }, into)
	registry.RegisterFunction("answer", "A constant.", func(struct{}) (int64, error) { return 42, nil }, into)
	return set
}()

const callable = `
size = 3
k = { "@parts" = "knob.v1", size = "${later}" }
later = "${calc: size + 2}"
alias = "${k}"
file = { "@parts" = "file.v1", path = "x" }
holder = { "@parts" = "holder.v1" }
`

func calling(expression string) fileSet {
	return mainOnly(fmt.Sprintf(`v = "${calc: %s}"`, expression) + callable)
}

func TestRegisteredFunctions(t *testing.T) {
	for expression, want := range map[string]any{
		"acme.scale(size)": 3.0, "acme.scale(size, 512)": 1.5, "acme.scale(width = 2 * 64, x=1)": 2.0, "answer( ) // 2": int64(21),
		"size(k) + size": int64(8), "size(of=${alias})": int64(5), "acme.scale(size(k))": 5.0, "acme.scale(${env:GONE:-4})": 4.0,
	} {
		cfg := calling(expression).mustLoad(t, config.Components(functionSet))
		assert.Equal(t, want, valueAt[any](t, cfg, "v"), expression)
	}
}

func TestAWrongCallGetsOneErrorAtItsString(t *testing.T) {
	for expression, want := range map[string]string{
		"acme.scal(1)": "did you mean acme.scale?", "acme.scale()": "x is missing", "acme.scale(1, widht=2)": "did you mean width?",
		"acme.scale(1, 2, 3)": "argument 3 needs a name", "acme.scale(1, x=2)": "x is given twice", "acme.scale(x=1, 2)": "without a name",
		"acme.scale(1, width=0)": "width must be at least 1", "acme.scale(k)": "x must be a number", "acme.scale(-1)": "-1 is negative",
		"acme.scale(1e308, width=1)": "not finite", "acme.scale(1 2)": `expected "," or ")"`, "size(3)": "of must be a block",
		"size(file)": "only pure blocks", "size(holder)": "panicked",
	} {
		fault := theFault(t, calling(expression).faults(t, config.Components(functionSet)), "calc", want)
		assert.Equal(t, "v", fault.Path, expression)
	}
}

func TestAFaultInAnArgumentIsNotTheCalls(t *testing.T) {
	for override, code := range map[string]string{
		"k.size=-1": "bad-value", "k.size=${gone}": "dangling-reference", "k.size=${v}": "cycle", "+k.self=${k}": "cycle",
	} {
		faults := calling("size(k)").faults(t, config.Components(functionSet), config.Override(override))
		require.NotEmpty(t, faults, override)
		assert.NotContains(t, faults.Error(), "[calc]", override)
		assert.Equal(t, 1, strings.Count(faults.Error(), "["+code+"]"), faults.Error())
	}
}

func TestAResultThatDependsOnAVariableIsMasked(t *testing.T) {
	cfg := calling("size(k)").mustLoad(t, config.Components(functionSet), config.Override("later=${env:N}"), withVars(map[string]string{"N": "77"}))
	text := tomlText(t, cfg, config.ExportOptions{KeepEnv: true})
	assert.Contains(t, text, `v = "${calc: size(k)}"`)
	assert.NotContains(t, text, "77")
}

func TestABadFunctionIsRefused(t *testing.T) {
	into := registry.Into(functionSet.Clone())
	none := func(struct{}) (int64, error) { return 0, nil }
	for _, name := range []string{"min", "answer", "a b", "a.v-1", ""} {
		assert.Panics(t, func() { registry.RegisterFunction(name, "", none, into) }, name)
	}
	assert.Panics(t, func() {
		registry.RegisterFunction("text", "", func(struct{ S string }) (int64, error) { return 0, nil }, into)
	})
}

func TestAFunctionCannotBeDeprecated(t *testing.T) {
	set := registry.Default().Clone()
	none := func(struct{}) (int64, error) { return 0, nil }
	assert.Panics(t, func() { registry.RegisterFunction("old", "", none, registry.Into(set), registry.Deprecated("new")) })
	assert.NotPanics(t, func() { registry.RegisterFunction("old", "", none, registry.Into(set), registry.Pure()) })
}
