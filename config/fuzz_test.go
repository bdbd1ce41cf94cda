package config_test

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// requireSound holds for any input: a config is refused with diagnostics that have a place and a code,
// or its TOML loads again to the same meaning. It returns the config if it was accepted.
func requireSound(t *testing.T, files fileSet, options ...config.Option) *config.Config {
	t.Helper()
	options = append(options, drawnVars)
	if faults := files.faults(t, options...); faults != nil {
		requirePlaced(t, faults)
		return nil
	}
	cfg := files.mustLoad(t, options...)
	text := tomlText(t, cfg, config.ExportOptions{Origins: true, ShowEnv: true})
	require.Equal(t, hashOf(t, cfg), hashOf(t, mainOnly(text).mustLoad(t)), text)
	return cfg
}

func requirePlaced(t *testing.T, faults config.Diagnostics) {
	t.Helper()
	require.NoError(t, faults.Render(io.Discard, config.RenderOptions{}))
	for _, d := range faults {
		require.True(t, d.File != "" && d.Line > 0 && d.Column > 0 && d.Code != "" && d.Message != "", "%#v", d)
	}
}

const fuzzedConfig = `
n = 3
x = 0.5
name = "run"
list = [1, { "a.b" = true }]
holder = { "@parts" = "holder.v1" }
file = { "@parts" = "file.v1", path = "a" }
alias = "${holder}"
`

func FuzzReferences(f *testing.F) {
	for _, seed := range [][2]string{
		{"${n}", "a-${first}-$${b}"},
		{"${second}", "${table}"},
		{`${list.1."a.b"}`, "${ alias.rate.schedule }"},
		{"${alias.limits}", "${first.low}"},
		{"${env:GONE:-${env:N}}", "${env:EMPTY:-${null}}"},
		{"${calc: n ** ${env:N}}", "$${first"},
		{"${holder.rate}", "${holder.note}"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		files := mainOnly(fuzzedConfig + fmt.Sprintf("first = %s\nsecond = %s\ntable = ['${first}']", wording.Quote(first), wording.Quote(second)))
		if cfg := requireSound(t, files); cfg != nil {
			for _, text := range []string{filledText(t, cfg), tomlText(t, cfg, config.ExportOptions{KeepEnv: true})} {
				require.Equal(t, hashOf(t, cfg), hashOf(t, mainOnly(text).mustLoad(t, drawnVars)), text)
			}
		}
	})
}

func FuzzCalc(f *testing.F) {
	for _, seed := range []string{
		"1 + 2 * -n", "round(x * 1e3, -2) // 7 % 2", "min(n, x, list.0) ** -2", "sqrt(floor(x) / ceil(x))",
		"9223372036854775807 + 1", "0x1F - ${env:N}", "(-8) ** x", "1_0.e-3",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		cfg := requireSound(t, mainOnly(fuzzedConfig+"result = "+wording.Quote("${calc: "+expression+"}")))
		if cfg == nil || strings.Contains(expression, "}") {
			return
		}
		result := valueAt[float64](t, cfg, "result")
		require.False(t, math.IsNaN(result) || math.IsInf(result, 0))
	})
}

func FuzzOverride(f *testing.F) {
	for _, seed := range [][2]string{
		{"n=4", "name=12e34"},
		{"+a.b.c=[1, {d = 2}]", "a.b.c.1.d=null"},
		{"holder.rate.scale=1", "holder.limits.low=${n}"},
		{"holder.@parts=knob.v1", "holder.size='1'"},
		{`list={"@extends" = "base.toml"}`, "+list.@extends=base.toml"},
		{"+list.2=${holder}", `list.1."a.b" = "x`},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		files, overrides := fileSet{"main.toml": fuzzedConfig, "base.toml": "k = 1"}, config.Override(first, second)
		if cfg := requireSound(t, files, overrides); cfg != nil {
			require.NoError(t, mainOnly(filledText(t, cfg)).mustLoad(t).Check(), "an override must not leak into the file")
		}
	})
}

func FuzzConvert(f *testing.F) {
	for _, seed := range []string{
		"[a]\nb = 1\nc = \"x\"\n# d\n[a.e]\nf = ${a:b}\ng = ${a.c}/${a.b}\n",
		"[m]\n[m.*.x]\n@layers = \"y.v1\"\nz = [1, null,\n  {\"k\": NaN}]\n",
		"[a]\nb: $$5\r\n[c] ; d\ne = ${a}\nf = [${a.b}, \"${e}\"]\n",
		"[a]\nb = ${c}\nc = ${b}\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		converted, err := config.Convert("in.cfg", text)
		if err != nil {
			requirePlaced(t, faultsIn(t, err))
			return
		}
		// A block can be wrong, and a section can hold itself. All else would be the converter's own mistake.
		for _, d := range mainOnly(string(converted)).faults(t, config.Components(new(registry.Set)), config.AllowUnknown()) {
			require.Contains(t, []string{"bad-block", "cycle", "limit"}, d.Code, "%v\n%s", d, converted)
		}
	})
}
