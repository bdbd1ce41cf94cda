package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	_ "github.com/regimen/regimen/mixtures" // The recipes use these.
	_ "github.com/regimen/regimen/sweeps"
)

// lintedLines returns "FILE:LINE CODE" for each diagnostic of main.toml, and leaves out the name of that file.
func (files fileSet) lintedLines(options ...config.Option) (lines []string) {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	for _, d := range config.Lint([]string{"main.toml"}, append(options, config.FS(fsys), withVars(nil))...) {
		lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s:%d %s", d.File, d.Line, d.Code), "main.toml:"))
	}
	return lines
}

// otherMistakes has a missing parameter, a misspelt one and a dangling reference, on its lines 2, 6 and 8.
const otherMistakes = `[missing]
"@schedules" = "constant.v1"
[misspelt]
"@schedules" = "decaying.v1"
decay = 0.1
base_rte = 0.1
[plain]
x = "${plain.nothing}"
`

func TestOneSyntaxErrorHidesNoMistakeAndCausesNone(t *testing.T) {
	const block = "[lr]\n'@schedules' = 'decaying.v1'\ndecay = 0.1\n"
	const user = "\n[user]\nrate = '${lr.base_rate}'"
	for name, c := range map[string]struct {
		text string
		line int
	}{
		"a bad scalar":                {block + "base_rate = True" + user, 4},
		"no value":                    {block + "base_rate =" + user, 4},
		"a value on the next line":    {block + "base_rate =\n0.1" + user, 4},
		"no equals sign":              {block + "base_rate 0.1" + user, 4},
		"a colon":                     {block + "base_rate: 0.1" + user, 4},
		"half a key":                  {block + "base_r" + user, 4},
		"no key":                      {block + "= 0.1" + user, 4},
		"two words":                   {block + "base_rate = a lot" + user, 4},
		"two keys on a line":          {block + "t = 1 base_rate = 0.1" + user, 4},
		"a unit after a wrong number": {block + "base_rate = -1 percent" + user, 4},
		"an open string":              {block + "base_rate = '0.1" + user, 4},
		"a string over two lines":     {"a = \"one\ntwo\"", 1},
		"an open long string":         {"a = '''\nsome prose\n\nand more\n" + block + "base_rate = 0.1", 1},
		"an open array":               {"a = [1, 2\nb = 3\nc = '${b} ${a.5}'", 1},
		"an open array and a comma":   {"a = [1, 2,\nb = 3\nc = '${b}'", 1},
		"an open array of lines":      {"a = [\n  1,\n  2,\n\n" + block + "base_rate = 0.1", 1},
		"a missing comma":             {"a = [\n  1\n  2,\n  [3],\n]\nb = '${a.2}'", 3},
		"an open inline table":        {"lr = { '@schedules' = 'constant.v1',\nb = 3\nc = '${b}'", 1},
		"a comma lacks in braces":     {"lr = {\n'@schedules' = 'decaying.v1'\ndecay = 1,\nbase_rate = 1\n}" + user, 3},
		"a bad key before an array":   {"my key = [\n1,\n2,\n]", 1},
		"a marker with no quotes":     {"[lr]\n@schedules = 'constant.v1'\nrate = 1\n[c]\n'@schedules' = 'clamp.v1'\nmin = 0\nmax = 1\nschedule = '${lr}'", 2},
		"a name with no quotes":       {"[lr]\n'@schedules' = decaying.v1" + user, 2},
		"an open header":              {"[lr\n'@schedules' = 'decaying.v1'\ndecay = 0.1\nbase_rate = 0.1" + user, 1},
		"no opening bracket":          {block + "base_rate = 0.1\nother]\nfoo = 1\n[c]\nd = '${other.foo}'", 5},
		"a quote before a header":     {block + "base_rate = 0.1\n\"[other] # why\nfoo = 1\n[c]\nd = '${other.foo}'", 5},
		"a quote inside a header":     {"[ot'her]\nfoo = 1\n[c]\nd = '${other.foo}'", 1},
		"round brackets":              {block + "base_rate = 0.1\n(other)\nfoo = 1", 5},
		"a table or an array":         {"[[a]\nb = 1\n[c]\nd = '${a.b} ${a.0.b}'", 1},
		"prose in a string":           {"a = \"one\ntwo: True\n\nthree\"", 1},
		"half a header":               {"[l\nbase_rate = 0.1" + user, 1},
		"half a header, then all":     {"[lr\n" + block + "base_rate = 0.1", 1},
		"a header with a space":       {block + "base_rate = 0.1\n[my table]\nfoo = 1\ndecay = 2", 5},
		"a header that ends in a dot": {block + "base_rate = 0.1\n[lr.\nfoo = 1", 5},
		"an open array of tables":     {"[[a]]\nb = 1\n[[a]\nb = 2\n[c]\nd = '${a.1.b}'", 3},
		"another language's comment":  {"; why", 1},
		"CRLF":                        {"a = 'open\r\nb = [1,\r\nc = 2\r\nd = '${c}'\r", 0},
	} {
		t.Run(name, func(t *testing.T) {
			want := []string{fmt.Sprint(c.line, " syntax")}
			if c.line == 0 {
				want = []string{"1 syntax", "2 syntax"}
			}
			before := strings.Count(c.text, "\n") + 1
			want = append(want, fmt.Sprint(before+2, " missing-parameter"),
				fmt.Sprint(before+6, " unknown-parameter"), fmt.Sprint(before+8, " dangling-reference"))
			assert.Equal(t, want, mainOnly(c.text+"\n"+otherMistakes).lintedLines())
		})
	}
}

func TestRecoveryAcrossLinesAndFiles(t *testing.T) {
	const ends = "[lr]\n'@schedules' = 'warmup_linear.v1'\ninitial_rate = 0.1\nwarmup_steps = 10\ntotal_steps = 100\n"
	for name, c := range map[string]struct {
		files   fileSet
		options []config.Option
		want    []string
	}{
		"each broken line is reported":          {files: mainOnly("a 1\nb 2\nc = None\nd = [True, False]"), want: []string{"1 syntax", "2 syntax", "3 syntax", "4 syntax", "4 syntax"}},
		"an open array with no header after it": {files: mainOnly("a = [\nb = 1\nc = '${b} ${d}'"), want: []string{"1 syntax", "3 dangling-reference"}},
		"a fault early in a very long array": {
			files: mainOnly("a = [\n1 2,\n" + strings.Repeat("3,\n", 50_000) + "]\nb = '${c}'"), want: []string{"2 syntax", "50004 dangling-reference"},
		},
		"an open array swallows an indented key": {files: mainOnly("a = [1,\n  b = 2\nc = '${b}'"), want: []string{"2 syntax"}},
		"a bad scalar spoils only itself": {
			files: mainOnly("lr = { '@schedules' = 'decaying.v1', base_rte = 1, decay = True }"), want: []string{"1 unknown-parameter", "1 syntax"},
		},
		"the rest of a broken block is checked": {
			files: mainOnly("[lr]\n'@schedules' = 'decaying.v1'\nbase_rate 1\ndecay = 'fast'"), want: []string{"3 syntax", "4 wrong-type"},
		},
		"a broken line excuses only its own key": {files: mainOnly("steps 5\na = '${steps}'\nb = '${other}'"), want: []string{"1 syntax", "3 dangling-reference"}},
		"a wide table":                           {files: mainOnly(wideTable + "ste\nb = '${steps}'\nc = '${other}'"), want: []string{"21 syntax", "23 dangling-reference"}},
		"a key that is set twice":                {files: mainOnly("a = 'x'\na = 2\nb = '${calc: a + 1}'\nc = '${d}'"), want: []string{"2 duplicate-key", "4 dangling-reference"}},
		"a table that is there twice":            {files: mainOnly("[a]\nx = 1\n[a]\nx = 1\ny = 2\n[b]\nz = '${a.y}'"), want: []string{"3 duplicate-key"}},
		"a stray bracket in a block":             {files: mainOnly("[lr]\n'@schedules' = 'constant.v1'\n[\nrate = 1"), want: []string{"3 syntax"}},
		"warnings still show": {
			files: mainOnly("amp = True\n" + ends), options: []config.Option{config.Steps(1000)}, want: []string{"1 syntax", "6 ends-early"},
		},
		"a broken block gets no warning": {files: mainOnly(ends + "tot 5"), options: []config.Option{config.Steps(1000)}, want: []string{"6 syntax"}},
		"a broken base still supplies the rest": {
			files: fileSet{"main.toml": "'@extends' = 'a.toml'\nc = '${a} ${b}'\nd = '${e}'", "a.toml": "a = \nb = 1"},
			want:  []string{"3 dangling-reference", "a.toml:1 syntax"},
		},
		"a base's broken name keeps its parameters": {
			files: fileSet{"main.toml": "'@extends' = 'a.toml'\nlr.'@schedules' = 'constant.v1'", "a.toml": "[lr]\n'@schedules' = 'const\nrate = 1"},
			want:  []string{"a.toml:2 syntax"},
		},
		"a lost base may have any key": {files: mainOnly("'@extends' = base.toml\na = '${b}'"), want: []string{"1 syntax"}},
		"so may one with a broken key": {files: mainOnly("@extends = 'base.toml'\na = '${b}'"), want: []string{"1 syntax"}},
		"overrides of lost keys": {
			files: mainOnly("[a]\n= 1"), options: []config.Option{config.Override("a.b=2", "~a.c")}, want: []string{"2 syntax"},
		},
		"a sweep's own block": {files: mainOnly("a = 1\n[s]\n'@sweeps' = 'grid.v1'\naxes.a = [1, 2"), want: []string{"4 syntax"}},
		"a key of a sweep":    {files: mainOnly("ab 1\n[s]\n'@sweeps' = 'grid.v1'\naxes.abc = [1, 2]"), want: []string{"1 syntax"}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, c.files.lintedLines(c.options...)) })
	}
}

// wideTable has twenty keys, which is more than a table holds without an index.
var wideTable = func() string {
	var text strings.Builder
	for i := range 20 {
		fmt.Fprintf(&text, "key%d = 1\n", i)
	}
	return text.String()
}()

func TestAFileWithASyntaxErrorNeverLoads(t *testing.T) {
	_, err := mainOnly("a = True").load(config.Override("a=1"))
	oneFault(t, faultsIn(t, err), "syntax")
}

func TestReadingStopsAfterAHundredSyntaxErrors(t *testing.T) {
	for _, line := range []string{"key%d\n", "key%d = True\n"} {
		var text strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&text, line, i)
		}
		lines := mainOnly(text.String()).lintedLines()
		require.Len(t, lines, 101)
		assert.Equal(t, "101 limit", lines[100])
	}
}

// A line of a sound config that is typed only so far is one mistake, whatever the rest of the config makes of that line.
func TestAHalfTypedLineIsOneMistake(t *testing.T) {
	recipes, err := filepath.Glob("../examples/recipes/*.toml")
	require.NoError(t, err)
	require.NotEmpty(t, recipes)
	for _, recipe := range recipes {
		data, err := os.ReadFile(recipe)
		require.NoError(t, err)
		require.Empty(t, mainOnly(string(data)).lintedLines())
		lines := strings.Split(string(data), "\n")
		for number, line := range lines {
			for cut := range line {
				isHalfAName := strings.HasPrefix(line, "[") && cut < strings.Index(line, "]")
				if isHalfAName || cut <= len(`"@`) {
					continue // Nothing is left to tell what the line was for.
				}
				lines[number] = line[:cut]
				found := mainOnly(strings.Join(lines, "\n")).lintedLines()
				if strings.Contains(fmt.Sprint(found), "syntax") {
					assert.Len(t, found, 1, "%s:%d is %s", recipe, number+1, line[:cut])
				}
			}
			lines[number] = line
		}
	}
}
