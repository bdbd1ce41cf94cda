package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/config"
)

var overridden = fileSet{"other.toml": "x = 1\ny = 1", "main.toml": `
steps = 10
twice = "${calc: 2 * steps}"
commit = "abc"
list = [1, { "a.b" = 2 }]
table = { old = 1 }
alias = "${table}"
knob = { "@parts" = "knob.v1", size = 5 }
holder = { "@parts" = "holder.v1" }
late = { "@parts" = "${env:PART:-knob.v1}" }
`}

func TestOverrideSets(t *testing.T) {
	type table = map[string]any
	for _, c := range []struct {
		override, path string
		want           any
	}{
		{"steps=1_000", "twice", int64(2000)},
		{"steps = 7", "steps", int64(7)},
		{"twice=1e3", "twice", 1000.0},
		{`twice="two words"`, "twice", "two words"},
		{"twice=${steps}", "twice", int64(10)},
		{"commit=", "commit", ""},
		{"commit=12e34", "commit", "12e34"},
		{"commit=[1]", "commit", "[1]"},
		{"commit=a=b", "commit", "a=b"},
		{`commit="1\t"`, "commit", "1\t"},
		{`commit="C:\data"`, "commit", `C:\data`},
		{"commit='null'", "commit", "null"},
		{"commit=null", "commit", nil},
		{`list.1."a.b"=true`, "list.1", table{"a.b": true}},
		{"+list.2=3", "list.2", int64(3)},
		{"table={ new = 2 }", "alias", table{"new": int64(2)}},
		{`table={ "@extends" = "other.toml", y = 2 }`, "table", table{"x": int64(1), "y": int64(2)}},
		{"+a.b.c=1", "a.b", table{"c": int64(1)}},
		{"knob.label=007.10", "knob.label", "007.10"},
		{"knob.label=1.10", "knob.label", "1.10"},
		{"knob.size=null", "knob.size", int64(1)},
		{"knob.@parts=knob.v1", "knob.size", int64(5)},
		{"knob.@parts=holder.v1", "knob.wait", "90s"},
		{"late.size=3", "late.size", int64(3)},
		{"holder.limits.low=3", "holder.limits.low", int64(3)},
		{"holder.rate.scale=0.1", "holder.rate.max_patience", int64(1)},
	} {
		t.Run(c.override, func(t *testing.T) {
			assert.Equal(t, c.want, valueAt[any](t, overridden.mustLoad(t, config.Override(c.override)), c.path))
		})
	}
	assert.Equal(t, 2, valueAt[int](t, overridden.mustLoad(t, config.Override("steps=1"), config.Override("steps=2")), "steps"), "the last wins")
}

func TestOverrideMistakes(t *testing.T) {
	for _, c := range []struct{ override, code, phrase string }{
		{"steps", "bad-override", "path=value"},
		{"=1", "bad-override", "path=value"},
		{"model/head=a/b", "bad-override", `as in "model.head"`},
		{"stpes=1", "bad-override", "did you mean steps?"},
		{"knob.gian=1", "bad-override", "did you mean knob.gain?"},
		{"a.b=1", "bad-override", "+a.b=... adds a key"},
		{"+steps.x=1", "bad-override", "steps is 10"},
		{"+list.5=1", "bad-override", "an array of 2 items"},
		{"alias.odl=2", "bad-override", "did you mean alias.old?"},
		{"+table.@extends=other.toml", "bad-override", `KEY={"@extends" = "FILE"}`},
		{`table={ "@extends" = "gone.toml" }`, "unreadable", "gone.toml"},
		{"+knob.colour=1", "unknown-parameter", "knob.colour"},
		{"late.gian=1", "unknown-parameter", "did you mean gain?"},
		{"knob.size=-1", "bad-value", "knob.size"},
		{`knob.size="3"`, "wrong-type", "drop the quotes"},
	} {
		t.Run(c.override, func(t *testing.T) {
			assert.Equal(t, "--set "+c.override, theFault(t, overridden.faults(t, config.Override(c.override)), c.code, c.phrase).File)
		})
	}
}
