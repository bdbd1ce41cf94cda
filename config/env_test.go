package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func TestEnvValues(t *testing.T) {
	for written, want := range map[string]any{
		"${env:N}":                 "12",
		"${env:N:-${gone}}":        "12",
		"${env:EMPTY}":             "",
		"${env:EMPTY:-a:-b}":       "a:-b",
		"${env:GONE:-}":            "",
		"${env:GONE:-${env:N}}/x":  "12/x",
		"${env:GONE:-${calc: 1}}":  int64(1),
		"${env:GONE:-${null}}":     nil,
		"${env:GONE:-$${literal}}": "${literal}",
		"${env:WORD}":              `a "${b}"`,
	} {
		t.Run(written, func(t *testing.T) {
			assert.Equal(t, want, valueAt[any](t, mainOnly("v = '"+written+"'").mustLoad(t, drawnVars), "v"))
		})
	}
	oneFault(t, mainOnly("k = { '@parts' = 'knob.v1', size = '${n}' }\nn = '${env:GONE}'").faults(t), "unset-env", "GONE")
}

func TestEnvTakesTheTypeThatIsAskedFor(t *testing.T) {
	cfg := mainOnly("n = '${env:N}'\nk = { '@parts' = 'knob.v1', size = '${n}', gain = '${n}', label = '${n}', on = '${env:ON}' }").
		mustLoad(t, withVars(map[string]string{"N": "1e2", "ON": "True"}))
	assert.Equal(t, &knobParams{Size: 100, Gain: 100, Label: "1e2", On: true}, valueAt[part](t, cfg, "k"))
	assert.Equal(t, uint8(100), valueAt[uint8](t, cfg, "n"))
	assert.JSONEq(t, `{"n": "1e2", "k": {"@parts": "knob.v1", "size": 100, "gain": 100, "label": "1e2", "on": true}}`, jsonText(t, cfg))
}

func TestEnvThatIsNoNumberIsRefused(t *testing.T) {
	for _, key := range []string{"size", "gain", "on"} {
		for _, text := range []string{"", "abc", "12abc", "0x1p4", "1__0", "1,5"} {
			t.Run(key+"="+text, func(t *testing.T) {
				files := mainOnly("'@parts' = 'knob.v1'\n" + key + " = '${env:A}'")
				oneFault(t, files.faults(t, withVars(map[string]string{"A": text})), "wrong-type", key)
			})
		}
	}
}

var secretVars = withVars(map[string]string{"WORD": "hunter2hunter", "NUMBER": "-7654.321", "WAIT": "7654s", "CONTROL": "hunter2\n"})

func assertNoSecret(t *testing.T, text string) {
	t.Helper()
	for _, secret := range []string{"hunter2", "7654", "7.654", "2h7m34s"} {
		assert.NotContains(t, text, secret)
	}
}

func TestEnvIsHiddenInDiagnostics(t *testing.T) {
	grumble := func(format string) string {
		return fmt.Sprintf("{ '@parts' = 'grumbler.v1', format = %q, text = '${word}', number = '${env:NUMBER}', wait = '${env:WAIT}' }", format)
	}
	for _, value := range []string{
		"{ '@parts' = 'knob.v1', size = '${env:WORD}' }",
		"{ '@parts' = 'knob.v1', size = 'a ${word}' }",
		"{ '@parts' = 'knob.v1', size = '${calc: round(${env:NUMBER})}' }",
		"{ '@parts' = 'holder.v1', wait = '${word}' }",
		"{ '@parts' = 'holder.v1', rate = '${word}' }",
		"{ '@parts' = 'file.v1', path = '${env:CONTROL}' }",
		"{ '@parts' = '${word}' }",
		"'${word.x}'",
		"'${calc: ${env:WORD} + 1}'",
		grumble("%[1]s"), grumble("%[1]q"), grumble("key_%[1]s.bin"),
		grumble("%[2]v"), grumble("%[2]f"), grumble("%.1[2]f"), grumble("%[2]e"), grumble("%[3]v"),
	} {
		t.Run(value, func(t *testing.T) {
			faults := mainOnly("word = '${env:WORD}'\nv = "+value).faults(t, secretVars)
			require.Len(t, faults, 1)
			assert.Contains(t, faults[0].Message, "${env:")
			var rendered strings.Builder
			require.NoError(t, faults.Render(&rendered, config.RenderOptions{}))
			assertNoSecret(t, rendered.String())
		})
	}
}

func TestEnvIsHiddenInOutput(t *testing.T) {
	files := mainOnly(`
word = "${env:WORD}"
text = ["a ${word}", "${calc: ${env:NUMBER} * 1}"]
knob = { "@parts" = "knob.v1", label = "${word}", gain = "${env:NUMBER}" }
holder = { "@parts" = "holder.v1", rate = "${env:NUMBER}", wait = "${env:WAIT}" }
file = { "@parts" = "file.v1", path = "data/${word}" }
`)
	cfg := files.mustLoad(t, secretVars)
	assertNoSecret(t, filledText(t, cfg))

	kept := config.ExportOptions{KeepEnv: true, Origins: true}
	data, err := cfg.JSON(kept)
	require.NoError(t, err)
	for _, text := range []string{string(data), tomlText(t, cfg, kept)} {
		assertNoSecret(t, text)
		assert.Contains(t, text, `"a ${env:WORD}"`)
	}

	others := withVars(map[string]string{"WORD": "w", "NUMBER": "1", "WAIT": "1s"})
	for _, other := range []*config.Config{mainOnly("").mustLoad(t), files.mustLoad(t, others)} {
		changes, err := config.Diff(cfg, other)
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(changes), "${env:NUMBER}")
		assertNoSecret(t, fmt.Sprint(changes))
	}
}
