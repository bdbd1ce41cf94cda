package assist_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHover(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		// want is how the text starts, with a slash between paragraphs.
		span, want string
	}{
		"a component":        {mainOnly("k.'@parts' = 'kn|ob.v2'"), "'knob.v2'", "knob.v2, of @parts / A knob. / gain: float, default 0.5"},
		"a deprecated one":   {mainOnly("k.'@parts' = 'kn|ob.v1'"), "'knob.v1'", "knob.v1, of @parts / Deprecated: use knob.v2."},
		"a block's header":   {mainOnly("[k|]\n'@parts' = 'knob.v2'"), "k", "knob.v2, of @parts"},
		"a registry":         {mainOnly("k.'@pa|rts' = 'x'"), "'@parts'", "@parts names the component that this table builds. / Parts for tests."},
		"a parameter":        {mainOnly(knob + "ga|in = 1"), "gain", "gain: float, default 0.5, greater than 0, at most 1 / How *much*"},
		"its value":          {mainOnly(knob + "size = 1|0"), "10", "size: int, required / The size."},
		"a nested parameter": {mainOnly(knob + "limits = { l|ow = 1 }"), "low", "low: int, default 2 / The least."},
		"in broken text":     {mainOnly("a = [\n" + knob + "si|ze ="), "size", "size: int, required"},
		"an inherited name":  {files{"main.toml": "'@extends' = 'b.toml'\nk.si|ze = 1", "b.toml": knob}, "size", "size: int"},
		"a reference": {
			files{"main.toml": "'@extends' = 'd/b.toml'\na = '$|{t.b}'", "d/b.toml": "\nt.b = 3e-5"}, "t.b", "t.b = 3e-05 / Set at d/b.toml:2.$",
		},
		"a chain of them":  {mainOnly("a = '${b|}'\nb = '${c}'\nc = [1, 'x']"), "b", `b = [1, "x"] / Set at main.toml:2 to ${c}, which leads to c at main.toml:3.$`},
		"a default":        {mainOnly("a = '${k.ga|in}'\n" + knob), "k.gain", "k.gain = 0.5 / It is the default, in the block at main.toml:3.$"},
		"a fallback":       {mainOnly("a = '${b|:-3}'"), "b", "a = 3 / Set at main.toml:1 to ${b:-3}.$"},
		"a key in a calc":  {mainOnly("b = 4\na = '${calc: |b * 2}'"), "b", "b = 4 / Set at main.toml:1. / a = 8 / Set at main.toml:2 to ${calc: b * 2}.$"},
		"braces in a calc": {mainOnly("[t]\nb = 4\na = '${calc: $|{.b} * 2}'"), ".b", "t.b = 4 / Set at main.toml:2. / t.a = 8"},
		"a calc":           {mainOnly("a = '${ca|lc: 4 * 2}'"), "'${calc: 4 * 2}'", "a = 8 /"},
		"a function":       {mainOnly("a = '${calc: sq|rt(4)}'"), "sqrt", "sqrt(x) / The square root of x. / a = 2.0"},
		"an argument":      {mainOnly("a = '${calc: steps(run, tok|ens=1)}'"), "tokens", "tokens: "},
		"a key of an heir": {
			files{"main.toml": "a = '${b|}'", "heir.toml": "b = 7\npart.'@extends' = 'main.toml'"}, "b", "b = 7 / Set at heir.toml:1.$",
		},
		"a variable":     {mainOnly("a = '${env:T|OKEN}'"), "TOKEN", "TOKEN is an environment variable. Its value is not shown.$"},
		"a plain key":    {mainOnly("a| = 1"), "", ""},
		"a dangling one": {mainOnly("a = '${b|}'"), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			file, cursor := c.files.open(t)
			hover, ok := file.Hover(cursor)
			require.Equal(t, c.want != "", ok)
			if ok {
				assert.Equal(t, c.span, file.Source.Slice(hover.Span))
				got := strings.ReplaceAll(hover.Text.Plain(), "\n\n", " / ") + "$" // The dollar marks the end.
				assert.Equal(t, c.want, got[:min(len(got), len(c.want))])
			}
		})
	}
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	file, cursor := mainOnly(knob + "ga|in = 1").open(t)
	hover, _ := file.Hover(cursor)
	assert.Contains(t, hover.Text.Markdown(), `How \*much\* of \_\_it__, \<b\>.`)

	file, cursor = mainOnly("a = '${b|}'\nb = \"`` ![x](y)\\n\"").open(t)
	hover, _ = file.Hover(cursor)
	assert.Contains(t, hover.Text.Markdown(), "``` b = \"`` ![x](y)\\n\" ```")
}

func TestNoAnswerHasAVariablesValue(t *testing.T) {
	const text = `direct = "${env:TOKEN}"
joined = "x-${direct}"
worked_out = "${calc: direct + 0}"
table = { inner = ["${direct}"] }
whole = "${table}"
through = "${whole.inner.0} ${absent:-${env:TOKEN}}"
named = { "@parts" = "${env:NAME}", size = "${direct}" }
block = "${named}"
`
	file, _ := mainOnly(text).open(t)
	var all strings.Builder
	for offset := range len(text) {
		hover, _ := file.Hover(offset)
		fmt.Fprintln(&all, hover.Text.Plain(), labels(file.Complete(offset)))
		for _, c := range file.Complete(offset) {
			fmt.Fprintln(&all, c.Detail)
		}
	}
	fmt.Fprintln(&all, file.Hints())
	assert.Contains(t, all.String(), `whole = { inner = ["${env:TOKEN}"] }`)
	assert.NotContains(t, all.String(), secret)
	assert.NotContains(t, all.String(), "gain", "the parameters would tell the name")
}
