package config_test

import (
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
			// A syntax error ends the file, so the last line goes unseen.
			d := theFault(t, mainOnly("first = 1\n"+line+"\n= = =").faults(t), "syntax", "main.toml:2:")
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
		"a = 'caf\xe9'":                     "Latin-1",
		"a\x00 \x00=\x00 \x001\x00":         "UTF-16 with no byte-order mark",
		"\xFF\xFE\x00\x00a\x00\x00\x00":     "UTF-32",
		"\xFF\xFEa\x00=\x001\x00\n":         "cut off",
		"\xFF\xFE#\x00\x00\xD8\n\x00\n\x00": "damaged",
	} {
		t.Run(cause, func(t *testing.T) { oneFault(t, mainOnly(text).faults(t), "encoding", cause) })
	}
}

func TestLineEndingsDoNotChangeAString(t *testing.T) {
	assert.Equal(t, "b\nc", valueAt[string](t, mainOnly("a = '''\r\nb\r\nc'''\r\n").mustLoad(t), "a"))
}
