package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func TestOneMistakeIsOneDiagnostic(t *testing.T) {
	const knob, plateau = "[a]\n'@parts' = 'knob.v1'\n", "[a]\n'@schedules' = 'plateau.v1'\nmax_patience = 1\nscale = 0.5\n"
	for name, c := range map[string]struct {
		text, code string
		line       int
		phrase     string
	}{
		"unknown registry":   {"[a]\n'@prats' = 'knob.v1'", "unknown-registry", 2, `"@parts"`},
		"unknown name":       {"b = '${a.size}'\n[a]\n'@parts' = 'knbo.v1'\nx = 1", "unknown-name", 3, "knob.v1"},
		"unknown version":    {"[a]\n'@parts' = 'knob.v9'", "unknown-name", 2, "knob.v1"},
		"other registry":     {"[a]\n'@parts' = 'plateau.v1'", "unknown-name", 2, "@schedules"},
		"missing plugin":     {"[a]\n'@parts' = 'acme.zzzzzz.v1'", "unknown-name", 2, "import"},
		"name is no string":  {"[a]\n'@parts' = 1", "bad-block", 2, "string"},
		"two names":          {knob + "'@schedules' = 'constant.v1'", "bad-block", 3, "one component"},
		"missing parameter":  {"b = '${a.schedule}'\n" + plateau, "missing-parameter", 3, "The schedule to scale."},
		"misspelt, required": {plateau + "shedule = 1", "unknown-parameter", 5, "did you mean schedule?"},
		"misspelt, and used": {"b = '${a.schedule}'\n" + plateau + "shedule = 1", "unknown-parameter", 6, "did you mean schedule?"},
		"quoted number":      {knob + "size = '3'", "wrong-type", 3, "drop the quotes"},
		"quoted boolean":     {knob + "on = 'true'", "wrong-type", 3, "drop the quotes"},
		"fraction":           {knob + "size = 1.5", "wrong-type", 3, "an integer, but is 1.5"},
		"too large":          {knob + "size = 1e19", "bad-value", 3, "range"},
		"broken rule":        {knob + "size = -1", "bad-value", 3, "a.size must"},
		"nan":                {plateau + "schedule = nan", "bad-value", 5, "finite"},
		"plain table":        {plateau + "schedule = { rate = 1 }", "wrong-type", 5, `"@schedules"`},
		"other kind":         {plateau + "schedule.'@parts' = 'knob.v1'", "wrong-type", 5, "@parts"},
		"bad child":          {plateau + "[a.schedule]\n'@schedules' = 'constant.v1'\nrate = true", "wrong-type", 7, "a.schedule.rate"},
		"bad shared block":   {plateau + "schedule = '${b}'\n[b]\n'@schedules' = 'constant.v1'", "missing-parameter", 7, "b.rate"},
		"bad reference":      {knob + "size = '${gone}'", "dangling-reference", 3, "gone"},
		"bad shared value":   {"n = -1\nb = { '@parts' = 'knob.v1', size = '${n}' }\n" + knob + "size = '${n}'", "bad-value", 2, "defined at main.toml:1"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.line, theFault(t, mainOnly(c.text).faults(t), c.code, c.phrase).Line)
		})
	}
}

func TestAllMistakesComeInFileOrder(t *testing.T) {
	faults := fileSet{
		"main.toml": "'@extends' = 'base.toml'\nk.'é' = 1\nx = '${gone}'\nk.size = '${n}'\nk.on = '${n}'\nn = 'many'",
		"base.toml": "[k]\n'@parts' = 'knob.v1'\n  gain = true",
	}.faults(t)
	var got []string
	for _, d := range faults {
		got = append(got, fmt.Sprintf("%s:%d:%d %s %s", d.File, d.Line, d.Column, d.Code, d.Path))
	}
	require.Equal(t, []string{
		`main.toml:2:3 unknown-parameter k."é"`,
		"main.toml:3:1 dangling-reference x",
		"main.toml:4:3 wrong-type k.size",
		"main.toml:5:3 wrong-type k.on",
		"base.toml:3:3 wrong-type k.gain",
	}, got)
	assert.Contains(t, faults[4].Message, "inherited by main.toml")

	first, ok := errors.AsType[config.Diagnostic](fmt.Errorf("wrapped: %w", faults))
	require.True(t, ok)
	assert.Equal(t, faults[0], first)
}

func TestAllowUnknownStillChecksKnownBlocks(t *testing.T) {
	files := mainOnly("[a]\n'@optimizers' = 'Adam.v1'\nrates = [{ '@schedules' = 'constant.v1' }]")
	oneFault(t, files.faults(t, config.AllowUnknown()), "missing-parameter", "a.rates.0.rate")
}

func TestRenderUnderlinesThePlace(t *testing.T) {
	var out strings.Builder
	require.NoError(t, mainOnly("'数' = { b = True }").faults(t).Render(&out, config.RenderOptions{}))
	assert.Contains(t, out.String(), "main.toml:1:13: error[syntax]")
	assert.Contains(t, out.String(), " 1 | '数' = { b = True }\n   |              ^^^^\n   = hint: write true")
}
