package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func TestTOMLKeepsOrderEmptyTablesAndSharing(t *testing.T) {
	cfg := mainOnly("z = 1\ny.b = '${z}'\nx = '${k}'\n[empty]\n[k]\ngain = 2\n'@parts' = 'knob.v1'\n[[list]]\n").mustLoad(t)
	assert.Equal(t, `z = 1
y.b = 1
x = "${k}"

[empty]

[k]
gain = 2.0
"@parts" = "knob.v1"
size = 1
label = "x"
on = false

[[list]]
`, tomlText(t, cfg, config.ExportOptions{}))
}

func TestJSONSpellsWhatItLacksAsStrings(t *testing.T) {
	assert.JSONEq(t, `{"a": ["nan", "-inf", "1979-05-27", "${b}"]}`, jsonText(t, mainOnly("a = [nan, -inf, 1979-05-27, '$${b}']").mustLoad(t)))
}

func TestOriginsNameFilesOverridesAndDefaults(t *testing.T) {
	cfg := fileSet{
		"main.toml": "'@extends' = 'base.toml'\nc.start = '${n}'\nc.stop = '${calc: n * 2}'",
		"base.toml": "n = 1\nc.'@schedules' = 'compounding.v1'",
	}.mustLoad(t, config.Override("c.compound=2"))
	assert.Equal(t, `n = 1 # base.toml:1

[c]
"@schedules" = "compounding.v1" # base.toml:2
start = 1.0 # main.toml:2, from n at base.toml:1
stop = 2.0 # main.toml:3, as ${calc: n * 2}
compound = 2.0 # --set c.compound=2
t = 0.0 # default
`, tomlText(t, cfg, config.ExportOptions{Origins: true}))

	cfg = mainOnly("'@parts' = 'holder.v1'").mustLoad(t, config.Override("rate.scale=0.1"))
	assert.Contains(t, tomlText(t, cfg, config.ExportOptions{Origins: true}), "max_patience = 1 # default\nscale = 0.1 # --set rate.scale=0.1\n")

	data, err := mainOnly("\na.b = [1]").mustLoad(t).JSON(config.ExportOptions{Origins: true})
	require.NoError(t, err)
	assert.JSONEq(t, `{"config": {"a": {"b": [1]}}, "origins": {"a.b.0": "main.toml:2"}}`, string(data))
}

func TestExportsRefuseAFaultyConfig(t *testing.T) {
	cfg := mainOnly("a = '${b}'").mustLoad(t)
	_, tomlErr := cfg.TOML(config.ExportOptions{})
	_, jsonErr := cfg.JSON(config.ExportOptions{})
	_, fillErr := cfg.Fill()
	_, hashErr := cfg.Fingerprint("")
	_, diffErr := config.Diff(mainOnly("").mustLoad(t), cfg)
	for _, err := range []error{tomlErr, jsonErr, fillErr, hashErr, diffErr} {
		oneFault(t, faultsIn(t, err), "dangling-reference")
	}
}
