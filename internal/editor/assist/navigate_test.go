package assist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDefinition(t *testing.T) {
	const bases = "'@extends' = ['a.toml', 'b.toml']\n"
	for name, c := range map[string]struct {
		main string
		want []string
	}{
		"the file that set it last": {bases + "r = '${t.|x}'", []string{"b.toml:2 x"}},
		"an earlier file":           {bases + "r = '${calc: 1 + t.|y}'", []string{"a.toml:3 y"}},
		"the file itself":           {bases + "r = '${t.|x}'\nt.x = 3", []string{"main.toml:3 x"}},
		"a relative path":           {bases + "t.r = '${.|y}'", []string{"a.toml:3 y"}},
		"through a reference":       {bases + "u = '${t}'\nr = '${u.|y}'", []string{"a.toml:3 y"}},
		"a default":                 {"r = '${k.|gain}'\n" + knob, []string{"main.toml:3 '@parts'"}},
		"a key with a broken value": {"r = '${|z}'\nz = True", []string{"main.toml:2 z"}},
		"the axis of a sweep":       {bases + "[s]\n'@sweeps' = 'grid.v1'\naxes.'t.|x' = [1]", []string{"b.toml:2 x"}},
		"one base":                  {"'@extends' = ['a.toml', 'b.|toml']", []string{"b.toml:1"}},
		"all the bases":             {"'@ext|ends' = { only = ['a.toml', 'none.toml', 'b.toml'] }", []string{"a.toml:1", "b.toml:1"}},
		"the part of a group":       {"'@groups'.g = ['none', 'on|e']", []string{"one.toml:1"}},
		"a dangling reference":      {"r = '${|z}'", nil},
		"a variable":                {"z = 1\nr = '${env:|z}'", nil},
	} {
		t.Run(name, func(t *testing.T) {
			file, cursor := files{"main.toml": c.main, "a.toml": "[t]\nx = 1\ny = 1", "b.toml": "[t]\nx = 2", "g/one.toml": ""}.open(t)
			assert.Equal(t, c.want, shown(file.Definition(cursor)))
		})
	}
}

func TestReferences(t *testing.T) {
	const uses = "a = '${t.x} $${t.x}'\n'b c'.d = ['${calc: t.x + t.y}']\nalias = '${t}'\ne = '${alias.x} ${nothing}'\n"
	for name, c := range map[string]struct {
		files files
		want  []string
	}{
		"of a key":       {mainOnly(uses + "t = { x| = 1, y = '${.x}' }"), []string{"main.toml:1 t.x", "main.toml:2 t.x", "main.toml:4 alias.x", "main.toml:5 .x"}},
		"of a table":     {mainOnly("a = '${t.x}'\nb = '${t}'\nc = '${tt}'\n[t|]\nx = 1"), []string{"main.toml:1 t.x", "main.toml:2 t"}},
		"at a reference": {mainOnly("x = 1\na = '${|x}'\nb = '${x}'"), []string{"main.toml:2 x", "main.toml:3 x"}},
		"in a base":      {files{"main.toml": "'@extends' = 'b.toml'\nx| = 2", "b.toml": "x = 1\na = '${x}'"}, []string{"b.toml:2 x"}},
		"in an heir": {
			files{"main.toml": "x| = 1\ny = '${.x}'", "heir.toml": "part = { '@extends' = 'main.toml', x = 2 }\na = '${part.x}'"},
			[]string{"main.toml:2 .x", "heir.toml:2 part.x"},
		},
		"of an unused key": {mainOnly("x| = 1\ny = '${env:x}'"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			file, cursor := c.files.open(t)
			assert.Equal(t, c.want, shown(file.References(cursor, false)))
		})
	}
	file, cursor := mainOnly("x = 1\na = '${|x}'").open(t)
	assert.Equal(t, []string{"main.toml:1 x", "main.toml:2 x"}, shown(file.References(cursor, true)))
}

func TestTheEditorShowsNoValueThatNeedsData(t *testing.T) {
	const rest = `
run = { "@runs" = "sampled.v1", data = "${data}", sampler = { "@samplers" = "random.v1", batch_size = 4 }, epochs = 2 }
total = "${calc: steps(run)}"
alias = "${total}"`
	for data, want := range map[string][]string{
		`data = 10`:                           {"= 10", "= 6", "= 6"},
		`data = { "@datasets" = "given.v1" }`: {"= given.v1"},
	} {
		file, _ := mainOnly(data + rest).open(t)
		var labels []string
		for _, hint := range file.Hints() {
			labels = append(labels, hint.Label)
		}
		assert.Equal(t, want, labels)
	}
}

func TestHints(t *testing.T) {
	file, _ := files{
		"main.toml": `steps = 1000
broken =
warm = "${calc: steps // 10}" # why
list = ["${steps}", "run-${warm}", "${nothing}", "${env:X}", "${null}", "plain"]
block = "${k}"
later = "${given}"
` + knob,
		"heir.toml": "given = 0.5\npart.'@extends' = 'main.toml'",
	}.open(t)
	text := file.Source.Text
	hints := file.Hints()
	for i := len(hints) - 1; i >= 0; i-- {
		text = text[:hints[i].Offset] + "<" + hints[i].Label + ">" + text[hints[i].Offset:]
	}
	assert.Equal(t, `steps = 1000
broken =
warm = "${calc: steps // 10}"<= 100> # why
list = ["${steps}"<= 1000>, "run-${warm}"<= "run-100">, "${nothing}", "${env:X}", "${null}", "plain"]
block = "${k}"<= knob.v2>
later = "${given}"<= 0.5 in heir.toml>
`+knob, text)
}
