package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

const declaredAdam = `
[trainers."Adam.v1"]
doc = "Adam."
params.learn_rate = { type = "@schedules", default = 0.001 }
params.beta1 = { type = "float", default = 0.9, validate = "gte=0,lt=1" }
params.groups = { type = "[]string", optional = true }
params.steps = { type = "int", doc = "How long it runs." }
`

func TestDeclaredComponentsAreCheckedAndNeverBuilt(t *testing.T) {
	set := partSet.Clone()
	require.NoError(t, config.Declare(set, "components.toml", []byte(declaredAdam)))
	declared, files := config.Components(set), mainOnly("a = { '@trainers' = 'Adam.v1', steps = 1e2 }")

	cfg := files.mustLoad(t, declared)
	assert.JSONEq(t, `{"a": {"@trainers": "Adam.v1", "steps": 100, "learn_rate": 0.001, "beta1": 0.9}}`, jsonText(t, cfg))
	_, err := cfg.ResolveAt("a", new(part))
	assert.Error(t, err)

	for _, c := range []struct{ override, code, phrase string }{
		{"a.beta1=1", "bad-value", "a.beta1"},
		{"a.groups=1", "wrong-type", "a.groups"},
		{"a.steps=null", "missing-parameter", "How long it runs."},
		{"a.learn_rate={ '@parts' = 'knob.v1' }", "wrong-type", "@schedules"},
	} {
		t.Run(c.override, func(t *testing.T) {
			oneFault(t, files.faults(t, declared, config.Override(c.override)), c.code, c.phrase)
		})
	}
}

func TestDeclareAddsAllOrNone(t *testing.T) {
	for line, phrase := range map[string]string{
		`params.x = { type = "double" }`:                     "the types are",
		`params.x = { type = "@shedules" }`:                  "did you mean schedules?",
		`params.x = { default = 1 }`:                         "type is missing",
		`params.x = { type = "int", defaults = 1 }`:          "did you mean default?",
		`params.x = { type = "int", default = "a" }`:         "integer",
		`params.x = { type = "int", validate = "nonesuch" }`: "nonesuch",
		`params.x = "int"`:                                   "must be a table",
		`[trainers.Unversioned]`:                             "Unversioned",
		`[schedules."mine.v1"]`:                              "mine.v1",
	} {
		t.Run(line, func(t *testing.T) {
			set := partSet.Clone()
			assert.NoError(t, config.Declare(set, "first.toml", []byte(`[schedules."mine.v1"]`)))
			oneFault(t, faultsIn(t, config.Declare(set, "c.toml", []byte(declaredAdam+line))), "bad-declaration", "c.toml:8:", phrase)
			assert.NotContains(t, set.Registries(), "trainers")
		})
	}
}
