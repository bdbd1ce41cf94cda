package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSyntaxErrorsShowTheRightSpelling(t *testing.T) {
	for line, hint := range map[string]string{
		`@schedules = "constant.v1"`: `"@schedules"`,
		`a = { @parts = "knob.v1" }`: `"@parts"`,
		`a = ${b.c}`:                 `"${b.c}"`,
		`a = ${calc: 1 + 2} # why`:   `"${calc: 1 + 2}"`,
		`a = [${b}, 1]`:              `"${b}"`,
		`a = { b = ${c}, d = 1 }`:    `"${c}"`,
		`a = ${b}/c`:                 `"${b}/c"`,
		`a = 1,000`:                  "1_000",
		`<<<<<<< HEAD`:               "conflict",
		`a = True`:                   "write true",
		`a = [False]`:                "write false",
		`a = None`:                   `"${null}"`,
		`a = null`:                   `"${null}"`,
		`a = .5`:                     "write 0.5",
		`a = 5.`:                     "write 5.0",
		`a = "C:\Users\me"`:          `'C:\Users\me'`,
		`a = "C:\data\"`:             `'C:\data\'`,
		`a = (1, 2)`:                 "square brackets",
		`a = adam`:                   `"adam"`,
		`a: 1`:                       "key = value",
		`; comment`:                  "starts with #",
		`a = “b”`:                    "straight quotes",
	} {
		t.Run(line, func(t *testing.T) {
			d := theFault(t, mainOnly("first = 1\n"+line+"\nlast = '${first}'").faults(t), "syntax", "main.toml:2:")
			assert.Contains(t, d.Hint, hint)
		})
	}
}

func TestSyntaxIsStricterThanTheDecoder(t *testing.T) {
	for _, text := range []string{"a.b = 1\na = 2", "a = 1\na.b = 2", "a = {}\n[a.b]", "a.b = 1\n[a]", "[a]\n[a]", "a = []\n[[a]]", "[[a]]\n[a]"} {
		t.Run(text, func(t *testing.T) {
			oneFault(t, mainOnly(text).faults(t), "duplicate-key", "main.toml:2:", "a is already defined, on line 1")
		})
	}
	oneFault(t, mainOnly("a = 1985-06-18 17:04:07+12:60").faults(t), "syntax", "time zone")
}

func TestOtherEncodingsAreNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"a = 'caf\xe9'":                              "Latin-1",
		"a\x00 \x00=\x00 \x001\x00":                  "UTF-16 with no byte-order mark",
		"\xFF\xFE\x00\x00a\x00\x00\x00=\x00\x00\x00": "UTF-32",
		"\xFF\xFEa\x00=\x001\x00\n":                  "cut off",
		"\xFF\xFE#\x00\x00\xD8\n\x00\n\x00":          "damaged",
	} {
		t.Run(cause, func(t *testing.T) { oneFault(t, mainOnly(text).faults(t), "encoding", cause) })
	}
}

func TestLineEndingsDoNotChangeAString(t *testing.T) {
	assert.Equal(t, "b\nc", valueAt[string](t, mainOnly("a = '''\r\nb\r\nc'''\r\n").mustLoad(t), "a"))
}

func TestMultiLineStringsMayEndInQuotes(t *testing.T) {
	for _, quote := range []string{`"`, `'`} {
		delimiter := strings.Repeat(quote, 3)
		for _, content := range []string{"x" + quote, "x" + quote + quote, quote, quote + "x\n" + quote + quote} {
			written := delimiter + content + delimiter
			t.Run(written, func(t *testing.T) {
				cfg := mainOnly("a = " + written + "\nb = [" + written + ", 'next']").mustLoad(t)
				assert.Equal(t, content, valueAt[string](t, cfg, "a"))
				assert.Equal(t, []string{content, "next"}, valueAt[[]string](t, cfg, "b"))
			})
		}
		oneFault(t, mainOnly("a = "+delimiter+"x"+delimiter+delimiter).faults(t), "syntax", "main.toml:1:")
	}
}

func TestATableIsDefinedOnce(t *testing.T) {
	for name, c := range map[string]struct{ text, place, phrase string }{
		"a dotted key adds to a header's table": {"[a.b]\n[a]\nb.c = 1", "main.toml:3:1", "a.b is already defined, on line 1"},
		"a dotted key adds to an array's table": {"[[a.b]]\n[a]\nb.c = 1", "main.toml:3:1", "a.b is already defined, on line 1"},
		"a dotted key adds to an inline table":  {"a = { b = 1 }\na.c = 2", "main.toml:2:1", "a is already defined, on line 1"},
		"a value replaces an implied table":     {"[a.b.c]\n[a]\nb = 1", "main.toml:3:1", "a.b is already defined, on line 1"},
		"an implied table gets two headers":     {"[a.b]\n[a]\n[a]", "main.toml:3:2", "a is already defined, on line 2"},
		"a header reopens a dotted table":       {"[a]\nb.c = 1\n[a.b]", "main.toml:3:4", "a.b is already defined, on line 2"},
		"a header follows a dotted key's claim": {"[a.b.c]\n[a]\nb.d = 1\n[a.b]", "main.toml:4:4", "a.b is already defined"},
		"a table becomes an array":              {"[a]\n[[a]]", "main.toml:2:3", "a is already defined, on line 1"},
	} {
		t.Run(name, func(t *testing.T) { oneFault(t, mainOnly(c.text).faults(t), "duplicate-key", c.place, c.phrase) })
	}
}
