package config_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/config"
)

const referredKeys = "\nn = 3\nN = 4\nt.k = true\nalias = '${t}'\nlist = [7]\nunset = '${null}'\nknob = { '@parts' = 'knob.v1' }"

// withValue returns a config in which v is the string written.
func withValue(written string) fileSet {
	return mainOnly(fmt.Sprintf("v = %q", written) + referredKeys)
}

func TestARelativeReferenceStartsAtWhatHoldsIt(t *testing.T) {
	cfg := fileSet{
		"part.toml": "hidden = '${calc: 4 * ${.w}}'\nlist = [7, '${.0}', '${..w}', '${...w}', { w = 9, v = '${.w}-${...w}' }]",
		"main.toml": "w = 1\nnull = 5\nv = '${.null}'\na = { '@extends' = 'part.toml', w = 2 }\n'b.c' = { '@extends' = 'part.toml', w = 3 }\nd = '${a}'",
	}.mustLoad(t, config.Override("+a.set=${.w}"))
	for path, want := range map[string]any{
		"a.hidden": int64(8), `"b.c".hidden`: int64(12), "d.hidden": int64(8), "v": int64(5), "a.set": int64(2),
		"a.list.1": int64(7), "a.list.2": int64(2), "a.list.3": int64(1), "a.list.4.v": "9-2",
	} {
		assert.Equal(t, want, valueAt[any](t, cfg, path), path)
	}
}

func TestADefaultIsReadAsAnOverrideIs(t *testing.T) {
	for written, want := range map[string]any{
		"${n:-1}": int64(3), "${N:-1}": int64(4), "${n:-${gone}}": int64(3), "${n:-${v}}": int64(3), "${alias.k:-1}": true,
		"${unset:-1}": nil, "${knob.size:-9}": int64(1), "${knob.gone:-9}": int64(9), "${.n:-1}": int64(3),
		"${gone:-0.1}": 0.1, "${gone:--1}": int64(-1), "${gone:-true}": true, "${gone:-null}": nil, "${gone:-}": "",
		"${n.k:-1}": int64(1), "${list.1:-1}": int64(1), "${alias.gone:-1}": int64(1), "${'GONE':-1}": int64(1), "${.GONE:-1}": int64(1),
		"${'calc':-1}": int64(1), "${A-B:-1}": int64(1),
		"${gone:-it's}": "it's", `${gone:-"1"}`: "1", `${gone:-"}${n}"}`: "}3", `${gone:-"C:\data"}`: `C:\data`, "${gone:-a{b}c}": "a{b}c",
		"${gone:-$${n}}": "${n}", "${gone:-${lost:-${alias.k}}}": true, "${gone:-run-${n}}": "run-3", "v${gone:-1.10}": "v1.10",
		"${calc: 2 * ${gone:-.5}}": 1.0, "${calc:-1}": int64(-1), "${env:X:-${gone:-2}}": int64(2),
		`${gone:-[1, "${.0}", "${n}"]}`: []any{int64(1), int64(1), int64(3)}, `${gone:-{ a = "}" }}`: map[string]any{"a": "}"},
	} {
		cfg := withValue(written).mustLoad(t)
		assert.Equal(t, want, valueAt[any](t, cfg, "v"), written)
		assert.Empty(t, cfg.Lint(), written)
	}
	assert.Contains(t, jsonText(t, withValue("${gone:-False}").mustLoad(t)), ": false")
}

func TestADefaultMeansWhatItWouldIfWrittenOut(t *testing.T) {
	for withDefault, writtenOut := range map[string]string{
		`k = { "@parts" = "knob.v1", label = "${a:-12e34}", on = "${a:-True}" }`:                    `k = { "@parts" = "knob.v1", label = "12e34", on = true }`,
		"s = '${k.size}'\nc = '${k}'\n" + `k = '${a:-{ "@parts" = "knob.v1", gain = "${.size}" }}'`: "s = 1\nc = '${k}'\n" + `k = { "@parts" = "knob.v1", gain = 1 }`,
	} {
		cfg := mainOnly(withDefault).mustLoad(t)
		want := jsonText(t, mainOnly(writtenOut).mustLoad(t))
		assert.JSONEq(t, want, jsonText(t, cfg))
		assert.JSONEq(t, want, jsonText(t, mainOnly(filledText(t, cfg)).mustLoad(t)))
		assert.JSONEq(t, want, jsonText(t, mainOnly(tomlText(t, cfg, config.ExportOptions{Origins: true})).mustLoad(t)))
	}
}

func TestAFaultyRelativeReferenceOrDefaultGetsOneError(t *testing.T) {
	for written, want := range map[string][2]string{
		"${..n}": {"bad-reference", "above the top level"}, "${..n:-1}": {"bad-reference", "above the top level"},
		"${.}": {"bad-reference", "not a reference"}, "${calc: .n}": {"calc", "${.n}"}, "${.gone}": {"dangling-reference", "no key gone"},
		"${.v}": {"cycle", "v → v"}, "${v:-1}": {"cycle", "v → v"}, "${gone:-${v}}": {"cycle", "v → v"}, `${gone:-["${v}"]}`: {"cycle", "itself"},
		"${gone:-${lost}}": {"dangling-reference", "lost"}, "${gone:-1": {"bad-reference", "not closed"}, "${gone:-{}": {"bad-reference", "not closed"},
		"${calc :-1}": {"bad-reference", "not a reference"}, "${null:-1}": {"bad-reference", "not a reference"},
		"${HOME:-x}": {"bad-reference", "${env:HOME:-x}"}, "${env:-1}": {"bad-reference", "malformed"},
		`${gone:-{ "@extends" = "a.toml" }}`: {"bad-reference", "@extends"}, "${calc: steps(${gone:-{}})}": {"calc", "cannot be a table"},
		`${gone:-{ "@parts" = "knob.v1", size = -1 }}`: {"bad-value", "main.toml:1:"},
		"${required: which {one}?}":                    {"missing-parameter", "v is required: which {one}?"}, "${required:-1}": {"missing-parameter", "-1"},
		"a/${gone:-${required:}}": {"missing-parameter", "v is required"}, "${required: which": {"bad-reference", "not closed"},
		strings.Repeat("${a:-", 5000) + strings.Repeat("}", 5000): {"limit", ""},
	} {
		t.Run(fmt.Sprintf("%.40s", written), func(t *testing.T) {
			fault := theFault(t, withValue(written).faults(t), want[0])
			assert.Contains(t, fault.Error()+fault.Hint, want[1])
		})
	}
}

func TestARequiredValueIsAnErrorUntilItIsSet(t *testing.T) {
	const base = knobHeader + "size = '${required: how many?}'\nlabel = 'k${.size}'\ngain = '${k.size:-1}'\n"
	assert.Equal(t, "k.size", theFault(t, mainOnly(base).faults(t), "missing-parameter", "how many?").Path)
	assert.Equal(t, "k2", valueAt[string](t, mainOnly(base).mustLoad(t, config.Override("k.size=2")), "k.label"))
	assert.Empty(t, fileSet{"base.toml": base, "main.toml": "'@extends' = 'base.toml'\nk.size = 2"}.mustLoad(t).Lint())
}

func TestAnOverrideTakesTheTypeOfARelativeKeyOrADefault(t *testing.T) {
	files := mainOnly("on = 'text'\n[t]\non = true\na = '${.on}'\nb = '${gone:-true}'\nc = '${gone:-${.on}}'\nd = '${.on:-text}'")
	for _, path := range []string{"t.a", "t.b", "t.c", "t.d"} {
		assert.Equal(t, false, valueAt[any](t, files.mustLoad(t, config.Override(path+"=False")), path), path)
		oneFault(t, files.mustLoad(t, config.Override(path+"=no")).Lint(), "bad-override", "is a boolean")
	}
}

func TestKeptVariablesMeanTheSameAtEveryKey(t *testing.T) {
	files := mainOnly(`w = 100
calc = 6
product = "${t.product}"
nested = "${t.nested}"
dollar = "${t.dollar}"
reserved = "${t.reserved}"
[t]
w = 2
sign = "$"
product = "${calc: ${env:X} * ${.w} + ${.gone:-${.w}}}"
nested = '${env:GONE:-${.gone:-"w${.w}"}}'
dollar = "${.sign}${env:X}${.w}"
reserved = "${env:GONE:-${..calc:-1}}"
secret = "${.gone:-${env:X}}"`)
	kept := tomlText(t, files.mustLoad(t, withVars(map[string]string{"X": "777"})), config.ExportOptions{KeepEnv: true})
	assert.NotContains(t, kept, "777")
	other := withVars(map[string]string{"X": "5"})
	assert.JSONEq(t, jsonText(t, files.mustLoad(t, other)), jsonText(t, mainOnly(kept).mustLoad(t, other)))
}

func TestAKeptPathKeepsItsFolderThroughADefault(t *testing.T) {
	for _, path := range []string{"${env:X:-${..t.dir}/a}", "${env:X:-${..t.dir:-other}/a}", `${env:X:-${.gone:-"data"}/a}`} {
		dir := mainOnly(fmt.Sprintf("t.dir = 'data'\nf = { '@parts' = 'file.v1', path = %q }", path)).onDisk(t)
		cfg, err := config.Load(filepath.Join(dir, "main.toml"), config.Components(partSet), withVars(nil))
		if assert.NoError(t, err) {
			assert.Contains(t, tomlText(t, cfg, config.ExportOptions{KeepEnv: true}), "${env:X:-"+filepath.Join(dir, "data")+"/a}")
		}
	}
}
