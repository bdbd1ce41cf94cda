package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/regimen/regimen/config"
)

func TestFillKeepsTheLayout(t *testing.T) {
	const base = "k = { '@parts' = 'knob.v1', size = 2, gain = 2, label = '' }"
	// What fill is to add stands between « and ».
	for name, marked := range map[string]string{
		"header":            "# top\n[a]\n  '@parts' = 'knob.v1'\n  gain = 1 # why«\n  size = 1\n  label = \"x\"\n  on = false»\n\n# next\n[b]\n",
		"inline":            "a = { '@parts' = 'knob.v1', size = '${n}', gain = 1«, label = \"x\", on = false» } # why\nn = 1",
		"dotted":            "a.b.'@parts' = 'knob.v1'\na.b.size = 1\na.b.gain = 1«\na.b.label = \"x\"\na.b.on = false»\nc = 1\n",
		"array of tables":   "[[a]]\n'@parts' = 'knob.v1'\nsize = 1\ngain = 1\non = true«\nlabel = \"x\"»\n[[a]]\n",
		"root":              "'@parts' = 'knob.v1'\nsize = 1\ngain = 1\nlabel = '${null}'«\non = false»",
		"nested table":      "[a]\n'@parts' = 'holder.v1'\nrate = 1«\nwait = \"90s\"\nlimits.low = 2»\n",
		"referred default":  "b = '${a.limits}'\n[a]\n'@parts' = 'holder.v1'\nrate = 1\nwait = '1s'\n[a.limits]«\nlow = 2»\n",
		"inherited values":  "'@extends' = 'base.toml'\n[k]«\non = false»\n",
		"empty braces":      "'@extends' = 'base.toml'\nk = {« on = false »}\n",
		"only in the base":  "'@extends' = 'base.toml'\n",
		"partial":           "# regimen:partial\n[a]\n'@schedules' = 'compounding.v1'\n",
		"name from outside": "a.'@parts' = '${env:GONE:-knob.v1}'\n",
	} {
		t.Run(name, func(t *testing.T) {
			before, rest, _ := strings.Cut(marked, "«")
			added, after, _ := strings.Cut(rest, "»")
			for _, newline := range []string{"\n", "\r\n"} {
				files := fileSet{"main.toml": strings.ReplaceAll(before+after, "\n", newline), "base.toml": base}
				assert.Equal(t, strings.ReplaceAll(before+added+after, "\n", newline), filledText(t, files.mustLoad(t)))
			}
		})
	}
}

func TestFillKeepsTheEncoding(t *testing.T) {
	const text = "# é😀\r\n'@schedules' = 'compounding.v1'\r\nstart = 1\r\nstop = 2\r\ncompound = 2"
	for name, codec := range map[string]encoding.Encoding{
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE":          unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			encode := func(text string) string {
				encoded, err := codec.NewEncoder().String(text)
				require.NoError(t, err)
				return encoded
			}
			cfg := mainOnly(encode(text)).mustLoad(t)
			assertSameMeaning(t, mainOnly(text).mustLoad(t), cfg)
			assert.Equal(t, encode(text+"\r\nt = 0.0"), filledText(t, cfg))
		})
	}
}

func TestFillWritesNoOverride(t *testing.T) {
	const text = "a = { '@parts' = 'knob.v1' }"
	assert.Equal(t, text, filledText(t, mainOnly(text).mustLoad(t, config.Override("a.@parts=holder.v1"))))
	assert.NotContains(t, filledText(t, mainOnly(text).mustLoad(t, config.Override("a.size=77"))), "77")
}

func TestFillLeavesATableThatAnOverrideHasUnset(t *testing.T) {
	const text = `h = { "@parts" = "holder.v1", rate = 1, wait = "1s", limits = { low = 3 } }`
	assert.Equal(t, text, filledText(t, mainOnly(text).mustLoad(t, config.Override("h.limits=null"))))
}
