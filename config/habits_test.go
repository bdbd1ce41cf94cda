package config_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

// This file tests what people bring from Python, Hydra and the shell.

const replaceable = `on = true
n = 1
x = 0.5
text = "a"
unset = "${null}"
list = [1]
table = { a = 1 }
alias = "${on}"
name = "${text}"
sum = "${calc: 1 + 1}"
k = { "@parts" = "knob.v1" }
`

func TestAnOverrideReadsPythonWhereItReplacesABooleanOrANumber(t *testing.T) {
	for override, want := range map[string]any{
		"on=False": false, "n=True": true, "x=.01": 0.01, "x=-.5": -0.5, "x=1.": 1.0, "x=1.e-3": 0.001, "x=1_0.": 10.0,
		"n=0X1F": int64(31), "x=None": nil, "alias=False": false, "sum=.5": 0.5, "k.on=True": true, "k.gain=.25": 0.25,
		"text=False": "False", "name=.5": ".5", "k.label=True": "True",
	} {
		cfg := mainOnly(replaceable).mustLoad(t, config.Override(override))
		path, _, _ := strings.Cut(strings.TrimPrefix(override, "+"), "=")
		assert.Equal(t, want, valueAt[any](t, cfg, path), override)
		if want != nil {
			assert.Empty(t, cfg.Lint(), override)
		}
	}
}

func TestAnOverrideMeansWhatItDoesInHydra(t *testing.T) {
	type array = []any
	for override, want := range map[string]any{
		"on=TRUE": true, "n=NULL": nil, "+new=False": false, "unset=None": nil, "unset=.5": 0.5, "++n=2": int64(2), "++new=2": int64(2),
		"n=auto": "auto", "n=bf16": "bf16", "n=16-mixed": "16-mixed", "text=a,b": "a,b", "text=[a-z]": "[a-z]",
		"list=[a,b]": array{"a", "b"}, "list=[ a b, ]": array{"a b"}, "list=[.9,.99]": array{0.9, 0.99},
		"list=[True,None,null]": array{true, nil, nil}, "+new=[a,[1,b],'c,d']": array{"a", array{int64(1), "b"}, "c,d"},
		"unset=[${n},a/b]": array{int64(1), "a/b"}, `+new="1,2"`: "1,2", "unset=last.pt": "last.pt",
	} {
		cfg := mainOnly(replaceable).mustLoad(t, config.Override(override))
		path, _, _ := strings.Cut(strings.TrimLeft(override, "+"), "=")
		assert.Equal(t, want, valueAt[any](t, cfg, path), override)
		assert.Empty(t, cfg.Lint(), override)
	}
}

func TestBareTextCannotReplaceWhatWasNoText(t *testing.T) {
	for _, override := range []string{
		"on=yes", "on=", "alias=no", "x=0.1,0.01", "n=007", "n=1k", "n=10%", "x=1e-3x", "x=e-4", "x=NaN", "sum=1/3", "n=two words",
		"list=a", "list=(1,2)", "list=[a,,b]", "list=[a]b", "table=big", `table="big"`, "table={a:1}", "k=big",
		"unset=1,2,3", "+new=a,b", `+new="a","b"`, "+new={a:1}", "+new=[a", "list=[{a:1},{a:2}]", "+new=[(1,2),(3,4)]",
	} {
		oneFault(t, mainOnly(replaceable).faults(t, config.Override(override)), "bad-override")
	}
	oneFault(t, mainOnly(replaceable).mustLoad(t, config.Override("k.size=big")).Lint(), "wrong-type")
	withPart := fileSet{"main.toml": replaceable, "table/big.toml": "a = 2"}
	oneFault(t, withPart.faults(t, config.Override("table=big")), "bad-override", "--use table=big")
	withPart["main.toml"] = `table = "???"`
	oneFault(t, withPart.faults(t, config.Override("table=big"))[1:], "bad-override", "--use table=big")
	assert.Equal(t, 3, valueAt[int](t, withPart.mustLoad(t, config.Override("+table.a=3")), "table.a"))
}

func TestAVariableThatReplacesABooleanIsOne(t *testing.T) {
	env := config.Env(func(string) (string, bool) { return "false", true })
	heir := fileSet{"main.toml": "'@extends' = 'base.toml'\non = '${env:ON}'\ntext = '${env:ON}'", "base.toml": replaceable}
	overridden := mainOnly(replaceable).mustLoad(t, env, config.Override("on=${env:ON}", "text=${env:ON}"))
	for _, cfg := range []*config.Config{heir.mustLoad(t, env), overridden} {
		assert.Equal(t, false, valueAt[any](t, cfg, "on"))
		assert.Equal(t, "false", valueAt[any](t, cfg, "text"))
	}
}

func TestQuotedTextThatChangesATypeGetsAWarning(t *testing.T) {
	for _, override := range []string{`x="0.1"`, `on="no"`, `list="a"`} {
		cfg := mainOnly(replaceable).mustLoad(t, config.Override(override))
		assert.Equal(t, config.SeverityWarning, theFault(t, cfg.Lint(), "type-changed").Severity)
		assert.NoError(t, cfg.Check(), override)
	}
	for _, override := range []string{"x=${n}", "x=null", "text=1", `+new="False"`, "list=[2]"} {
		assert.Empty(t, mainOnly(replaceable).mustLoad(t, config.Override(override)).Lint(), override)
	}
}

func TestTheNameOfABlockMayBeOverriddenBeforeOrAfterItsParameters(t *testing.T) {
	files := mainOnly("lr = { '@schedules' = 'constant.v1', rate = 1 }")
	want := mainOnly("lr = { '@schedules' = 'shift.v1', by = 2, schedule = { '@schedules' = 'constant.v1', rate = 3 } }").mustLoad(t)
	outer, inner := "lr.@schedules=shift.v1", "+lr.schedule.@schedules=constant.v1"
	for _, overrides := range [][]string{
		{outer, inner, "lr.by=2", "lr.schedule.rate=3"},
		{"lr.schedule.rate=3", "lr.by=2", inner, outer},
		{"lr.by=2", outer, "lr.schedule.rate=3", inner},
		{`lr={"@schedules" = "constant.v1", rate = 9}`, "lr.by=2", inner, outer, "lr.schedule.rate=3"},
	} {
		assertSameMeaning(t, want, files.mustLoad(t, config.Override(overrides...)))
	}
}

func TestAVariableWhoseDefaultIsABooleanIsOne(t *testing.T) {
	files := mainOnly(`off = false
a = "${env:X:-false}"
b = "${env:X:-${off}}"
c = "${env:GONE:-${env:X:-False}}"
text = "is ${env:X:-false}"
k = { "@parts" = "knob.v1", label = "${env:X:-false}" }`)
	for value, want := range map[string]bool{"": false, "false": false, "0": false, "TRUE": true, "1": true} {
		variables := withVars(map[string]string{"X": value})
		cfg := files.mustLoad(t, variables)
		for _, path := range []string{"a", "b", "c"} {
			assert.Equal(t, want, valueAt[any](t, cfg, path), "%s with %q", path, value)
		}
		assert.Equal(t, "is "+cmp.Or(value, "false"), valueAt[any](t, cfg, "text"))
		assert.Equal(t, cmp.Or(value, "false"), valueAt[any](t, cfg, "k.label"))
		assertSameMeaning(t, cfg, mainOnly(tomlText(t, cfg, config.ExportOptions{})).mustLoad(t, variables))
	}
	fault := theFault(t, mainOnly(`a = "${env:X:-true}"`).faults(t, withVars(map[string]string{"X": "hunter2"})), "wrong-type", "true, false, 1 or 0")
	assert.NotContains(t, fault.Error(), "hunter2")
}

func TestARecordHasNoVariablesValueAndCannotRunWithoutIt(t *testing.T) {
	files := mainOnly(`key = "${env:KEY:-none}"
url = "https://${key}@${env:HOST:-here}/"
inner = "${env:GONE:-${env:KEY:-x}}"
twice = "${calc: 2 * ${env:N:-1}}"`)
	cfg := files.mustLoad(t, withVars(map[string]string{"KEY": "hunter2", "N": "4"}))
	assert.Equal(t, `key = "${env:KEY}"
url = "https://${env:KEY}@${env:HOST:-here}/"
inner = "${env:GONE:-${env:KEY}}"
twice = "${calc: 2 * ${env:N}}"
`, tomlText(t, cfg, config.ExportOptions{}))
	assert.Contains(t, tomlText(t, cfg, config.ExportOptions{KeepEnv: true}), "${env:KEY:-none}")
	assert.Contains(t, tomlText(t, cfg, config.ExportOptions{ShowEnv: true}), `key = "hunter2"`)
}

func TestTheHintForAForeignReferenceWorks(t *testing.T) {
	suggested := regexp.MustCompile(`write (\$\{.*\})($|;)`)
	for written, want := range map[string]any{
		"${eval:1+1}": int64(2), "${eval:'${n} * 2'}": int64(6), "${mul:${n},4}": int64(12), "${n + 1}": int64(4),
		"${oc.env:GONE,'a b'}": "a b", "${oc.env:GONE,null}": nil, "${GONE:-${n}}": int64(3), "${t:k}": true, "${list[0]}": int64(7),
		"${oc.select:n,1}": int64(3), "${oc.select:t.gone, 0.5}": 0.5, "${oc.select:gone}": nil, "${oc.select:N,'1'}": "1", "${.list[0]}": int64(7),
	} {
		const rest = "\nn = 3\nt.k = true\nlist = [7]"
		hint := theFault(t, mainOnly(fmt.Sprintf("v = %q", written)+rest).faults(t), "bad-reference").Hint
		match := suggested.FindStringSubmatch(hint)
		require.NotNil(t, match, hint)
		assert.Equal(t, want, valueAt[any](t, mainOnly(fmt.Sprintf("v = %q", match[1])+rest).mustLoad(t), "v"), hint)
	}
	for written, want := range map[string]string{
		"${now:%Y-%m-%d}": "no clock", "${hydra:runtime.cwd}": "no resolvers", "${oc.decode:a}": "no resolvers",
		"${eval:'1 if a else 2'}": "${calc: ...}", "${pow:2}": "write ${a.b}", "${a:b:c}": "write ${a.b}",
	} {
		assert.Contains(t, theFault(t, mainOnly(fmt.Sprintf("v = %q", written)).faults(t), "bad-reference").Hint, want)
	}
}

func TestAPlaceholderIsRequired(t *testing.T) {
	const text = "a = [\"???\"]\nb = \"${a}\"\nc = \"what???\"\n"
	assert.Equal(t, "a.0", theFault(t, mainOnly(text).faults(t), "missing-parameter").Path)
	assert.Equal(t, int64(5), valueAt[any](t, mainOnly(text).mustLoad(t, config.Override("a.0=5")), "b.0"))
	assert.Empty(t, mainOnly(text+"# regimen:partial").mustLoad(t).Lint())
	for _, value := range []string{"${env:GONE:-???}", "${gone:-???}"} {
		oneFault(t, mainOnly(fmt.Sprintf("a = %q", value)).faults(t), "missing-parameter")
	}
	fromVariable := mainOnly(`a = "${env:X}"`).mustLoad(t, withVars(map[string]string{"X": "???"}))
	assertSameMeaning(t, fromVariable, mainOnly(tomlText(t, fromVariable, config.ExportOptions{ShowEnv: true})).mustLoad(t))
}

func TestMaskingLeavesAHintThatCanBeFollowed(t *testing.T) {
	files := mainOnly(`steps = "${env:STEPS:-1000}"
lr = { "@schedules" = "linear.v1", start = "${env:START:-1000}", stop = 0, steps = 4000 }`)
	for name, c := range map[string]struct {
		vars map[string]string
		hint string
	}{
		"defaults":           {nil, "set steps to 1000"},
		"an equal secret":    {map[string]string{"START": "1000"}, "set steps to 1000"},
		"a length in secret": {map[string]string{"STEPS": "2000"}, `set steps to "${env:STEPS:-1000}"`},
	} {
		warnings := files.mustLoad(t, withVars(c.vars), config.StepsAt("steps")).Lint()
		require.Len(t, warnings, 1, name)
		assert.Equal(t, c.hint, warnings[0].Hint, name)
	}
}

func TestHintsForAMissingReferenceAndMissingBrackets(t *testing.T) {
	const inner = "inner = { '@schedules' = 'constant.v1', rate = 1 }\n"
	oneFault(t, mainOnly(inner+"a = { '@schedules' = 'shift.v1', by = 1, schedule = 'inner' }").faults(t), "wrong-type", `"${inner}"`)
	oneFault(t, mainOnly("a.'@schedules' = 'phases.v1'\n[a.phases]\nuntil = 5").faults(t), "wrong-type", "[[a.phases]]")
}
