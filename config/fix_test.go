package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

const knobHeader = "[k]\n\"@parts\" = \"knob.v1\"\n"

// applyFix makes the edits of a fix that lies on one line of a text.
func applyFix(text string, fix config.Fix) string {
	lines := strings.Split(text, "\n")
	for _, edit := range fix.Edits {
		at := edit.Place
		line := []rune(lines[at.Line-1])
		lines[at.Line-1] = string(line[:at.Column-1]) + edit.NewText + string(line[at.EndColumn-1:])
	}
	return strings.Join(lines, "\n")
}

func TestAFixMendsItsMistake(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a misspelt parameter": {knobHeader + "gian = 2", knobHeader + "gain = 2"},
		"a quoted number":      {knobHeader + `size = "3"`, knobHeader + "size = 3"},
		"a quoted boolean":     {knobHeader + `on = "True"`, knobHeader + "on = true"},
		"Python's boolean":     {knobHeader + "on = True", knobHeader + "on = true"},
		"after wide text": {
			`k = { "@parts" = "knob.v1", label = "é😀", gian = 2 }`,
			`k = { "@parts" = "knob.v1", label = "é😀", gain = 2 }`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			faults := mainOnly(c.text).faults(t)
			require.Len(t, faults, 1)
			fix, ok := faults[0].Fix()
			require.True(t, ok)
			assert.Equal(t, c.want, applyFix(c.text, fix))
			assert.Empty(t, mainOnly(c.want).faults(t))
		})
	}
}

func TestNoFixIsOfferedWhereOneEditWouldNotDo(t *testing.T) {
	for name, faults := range map[string]config.Diagnostics{
		"a value that a reference brings": mainOnly("n = \"3\"\n" + knobHeader + `size = "${n}"`).faults(t),
		"a number that TOML would refuse": mainOnly(knobHeader + `gain = ".5"`).faults(t),
		"an override":                     mainOnly(knobHeader).faults(t, config.Override(`k.size="3"`)),
		"a diagnostic made by hand":       {{Code: "wrong-type"}},
	} {
		require.Len(t, faults, 1, name)
		_, ok := faults[0].Fix()
		assert.False(t, ok, name)
	}
}

func TestADiagnosticHasItsRelatedPlaces(t *testing.T) {
	files := fileSet{
		"main.toml": "\"@extends\" = \"base.toml\"\n" + knobHeader + `size = "${n}"`,
		"base.toml": "\nn = [\n  1]",
	}
	fault := theFault(t, files.faults(t), "wrong-type")
	definition := config.Place{File: "base.toml", Line: 2, Column: 1, EndLine: 3, EndColumn: 5}
	assert.Equal(t, []config.Related{{Place: definition, Message: "n is defined here"}}, fault.Related())

	fault = theFault(t, mainOnly("a = 1\n\na = 2").faults(t), "duplicate-key")
	require.Len(t, fault.Related(), 1)
	assert.Equal(t, 1, fault.Related()[0].Place.Line)
}

func TestOnlyAnOverrideIsOne(t *testing.T) {
	_, err := config.Parse("--set a.toml", []byte("a = "))
	assert.False(t, theFault(t, faultsIn(t, err), "syntax").InOverride())
	assert.True(t, theFault(t, mainOnly("").faults(t, config.Override("a=1")), "bad-override").InOverride())
}
