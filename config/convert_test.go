package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/testenv"
	"github.com/regimen/regimen/registry"
)

func TestConvertSpellings(t *testing.T) {
	const known = "[a]\nn = 1\n"
	for cfg, want := range map[string]string{
		"b = null":                     `b = "${null}"`,
		"b = bare words":               `b = "bare words"`,
		"b: [1,\n  {\"c\": Infinity}]": "b = [1, { c = inf }]",
		"b = ${a:n}":                   `b = "${a.n}"`,
		"b = ${n}":                     `b = "${a.n}"`,
		"b = [${a.n}, 2]":              `b = ["${a.n}", 2]`,
		`b = "run-${a.n}"`:             `b = "run-${a.n}"`,
		"b = ${a.n}0":                  "b = 10 # was ${a.n}0",
		"b = $${n}":                    `b = "$${n}"`,
		"; why\n\n@layers = \"x.v1\"":  "# why\n\n\"@layers\" = \"x.v1\"",
		"[a.*.x]\n[b]\nc = ${a}":       "[a.\"*\".x]\n[b]\nc = \"${a}\"",
	} {
		t.Run(cfg, func(t *testing.T) {
			got, err := config.Convert("in.cfg", []byte(known+cfg))
			require.NoError(t, err)
			assert.Equal(t, known+want+"\n", string(got))
		})
	}
}

func TestConvertRefusesWhatItCannotKeep(t *testing.T) {
	for line, phrase := range map[string]string{
		"n = 2":                    "twice",
		"[a]":                      "twice",
		"[b.c]":                    "not defined",
		"[a.n]":                    "both a value and a section",
		"b = ${gone}":              "not defined",
		"b = ${b}":                 "cycle",
		"b = $5":                   `"$"`,
		"b = 99999999999999999999": "too large",
		"@extends = \"b\"":         "something else",
		"words":                    "key = value",
	} {
		t.Run(line, func(t *testing.T) {
			_, err := config.Convert("in.cfg", []byte("[a]\nn = 1\n"+line))
			oneFault(t, faultsIn(t, err), "unconvertible", "in.cfg:3:1", phrase)
		})
	}
}

// Beside each config is what Python reads it as.
func TestConvertPublicConfigs(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Data(t, "spacy"), "*.cfg"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			want, err := os.ReadFile(strings.TrimSuffix(file, ".cfg") + ".json")
			require.NoError(t, err)
			converted, err := config.Convert(file, text)
			require.NoError(t, err)
			// With no component known, no default is filled in.
			cfg := mainOnly(string(converted)).mustLoad(t, config.Components(new(registry.Set)), config.AllowUnknown())
			assert.JSONEq(t, string(want), jsonText(t, cfg))
		})
	}
}
