package config_test

import (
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

func TestTextInPlaceOfWhatWasNoTextGetsAWarning(t *testing.T) {
	for _, override := range []string{
		"on=TRUE", "on=yes", "x=0.1,0.01", "n=007", "n=1k", `x="0.1"`, "list=[a,b]", "list=(1,2)", "table=big", "k=big", "alias=no",
		"+new=False", "unset=None", "unset=.5",
	} {
		cfg := mainOnly(replaceable).mustLoad(t, config.Override(override))
		warning := theFault(t, cfg.Lint(), "type-changed")
		assert.Equal(t, config.SeverityWarning, warning.Severity)
		assert.NoError(t, cfg.Check(), override)
	}
	for _, override := range []string{"x=${n}", "x=null", "text=1", "unset=last.pt", `+new="False"`, "list=[2]"} {
		assert.Empty(t, mainOnly(replaceable).mustLoad(t, config.Override(override)).Lint(), override)
	}
	oneFault(t, mainOnly(replaceable).mustLoad(t, config.Override("k.size=big")).Lint(), "wrong-type")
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

func TestAPlaceholderGetsOneWarningUntilItIsReplaced(t *testing.T) {
	const text = "a = [\"???\"]\nb = \"${a}\"\nc = \"what???\"\n"
	assert.Equal(t, "a.0", theFault(t, mainOnly(text).mustLoad(t).Lint(), "placeholder").Path)
	_, suggested, _ := strings.Cut(mainOnly(text).mustLoad(t).Lint()[0].Hint, "write ")
	oneFault(t, mainOnly("a = "+suggested).faults(t), "missing-parameter")
	assert.Empty(t, mainOnly(text).mustLoad(t, config.Override("a.0=x")).Lint())
	assert.Empty(t, mainOnly(text+"# regimen:partial").mustLoad(t).Lint())
	oneFault(t, mainOnly(knobHeader+`size = "???"`).mustLoad(t).Lint(), "wrong-type")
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
