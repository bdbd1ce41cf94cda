package assist_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/editor/assist"
)

func labels(completions []assist.Completion) string {
	var all []string
	for _, c := range completions {
		all = append(all, c.Label)
	}
	return strings.Join(all, " ")
}

func TestWhatIsOffered(t *testing.T) {
	const (
		registries = "@datasets @microbatches @parts @runs @samplers @schedules @sweeps @extends"
		otherKinds = "calc: env: required: null"
	)
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"required parameters first":  {mainOnly(knob + "|"), "size gain mode bits on limits rate @extends"},
		"only those that lack":       {mainOnly(knob + "size = 1\n|\nmode = 'slow'\non ="), "gain bits limits rate @extends"},
		"the key at the cursor too":  {mainOnly(knob + "gain = 1\nmo|de = 'slow'"), "size mode bits on limits rate @extends"},
		"half a key after an error":  {mainOnly("a b c\n" + knob + "size = 1\nga|"), "gain mode bits on limits rate @extends"},
		"a nested table":             {mainOnly(knob + "limits.|"), "low @extends"},
		"an open inline table":       {mainOnly("k = { '@schedules' = 'constant.v1', |"), "rate @extends"},
		"an item of an array":        {mainOnly("[s]\n'@schedules' = 'phases.v1'\nphases = [{ until = 1, | }]"), "to shape @extends"},
		"a header":                   {mainOnly(knob + "[k.|"), "limits rate"},
		"a sweep's block":            {mainOnly("[s]\n'@sweeps' = 'grid.v1'\n|"), "axes @extends"},
		"the axes of a sweep":        {mainOnly("t = { a = 1, b = 2 }\n[s]\n'@sweeps' = 'grid.v1'\naxes.'t.a' = [1]\naxes.'t.|'"), "t t.b"},
		"a block of an unknown name": {mainOnly("[k]\n'@parts' = 'nothing'\n|"), "@extends"},
		"a name that is a reference": {mainOnly("n = 'constant.v1'\n[k]\n'@schedules' = '${n}'\n|"), "rate @extends"},
		"an inherited name": {
			files{"main.toml": "'@extends' = 'base.toml'\n[k]\ngain = 1\n|", "base.toml": knob + "size = 1"},
			"mode bits on limits rate size @extends",
		},
		"a name that an heir gives": {
			files{"main.toml": "|", "heir.toml": "[part]\n'@extends' = 'main.toml'\n'@schedules' = 'constant.v1'"}, "rate @extends",
		},
		"inherited plain keys": {files{"main.toml": "'@extends' = 'base.toml'\n[t]\na = 1\n|", "base.toml": "t = { a = 0, b = 0 }"}, "b " + registries},

		"registries":            {mainOnly("[k]\n\"@|\""), registries},
		"only those that fit":   {mainOnly(knob + "[k.rate]\n\"@|"), "@schedules @extends"},
		"in place of a marker":  {mainOnly("[k]\n'@pa|rt' = 'knob.v2'"), registries},
		"names, old ones last":  {mainOnly("[k]\n'@parts' = '|'"), "knob.v2 knob.v1"},
		"no names of no such":   {mainOnly("[k]\n'@nothing' = '|'"), ""},
		"choices":               {mainOnly(knob + "mode = |"), "fast slow"},
		"choices of an item":    {mainOnly(knob + "bits = [8, |]"), "8 16"},
		"booleans":              {mainOnly(knob + "on = t|"), "true false"},
		"nothing for a number":  {mainOnly(knob + "size = |"), ""},
		"nothing in a comment":  {mainOnly(knob + "# |"), ""},
		"nothing after a quote": {mainOnly("[k]\n'@parts' = 'knob.v2'|"), ""},

		"the parts of a group": {files{"main.toml": "'@groups'.g = '|'", "g/b.toml": "", "g/sub/a.toml": "", "g/notes.txt": ""}, "b sub/a"},
		"inherited groups":     {files{"main.toml": "'@extends' = 'base.toml'\n['@groups']\ng = []\n|", "base.toml": "'@groups' = { g = [], h = [] }"}, "h"},

		"key paths":            {mainOnly("a = '${|}'\n[t]\nb = 1\nc.d = 2"), "t t.b t.c t.c.d " + otherKinds},
		"after a dot":          {mainOnly("a = \"x-${t.|\n[t]\nb = 1\nc.d = 2"), "b c c.d"},
		"defaults too":         {mainOnly("a = '${k.limits.|}'\n" + knob), "low"},
		"relative paths":       {mainOnly("z = 1\n[t]\nb = 1\na = '${.|}'"), "b"},
		"items":                {mainOnly("l = [1, 2]\na = '${l.|}'"), "0 1"},
		"inside a default":     {mainOnly("t.b = 1\na = '${env:X:-${t.|}}'"), "b"},
		"keys of an heir":      {files{"main.toml": "a = '${t.|}'", "heir.toml": "t.b = 1\npart.'@extends' = 'main.toml'"}, "b"},
		"functions":            {mainOnly("b = 1\na = '${calc: 2 * |}'"), "b epochs samples steps tokens ceil floor max min round sqrt"},
		"no variable's names":  {mainOnly("b = 1\na = '${env:|}'"), ""},
		"not after the brace":  {mainOnly("b = 1\na = '${b}|'"), ""},
		"not in an escape":     {mainOnly("b = 1\na = '$${|}'"), ""},
		"not in a number":      {mainOnly("b = 1\na = '${calc: 1e|}'"), ""},
		"no variable's choice": {mainOnly("a = '${k.|}'\n[k]\n'@parts' = '${env:NAME}'"), ""},

		"files":             {files{"main.toml": "'@extends' = '|'", "a.toml": "", "b.txt": "", "d/c.toml": "", ".git/x": ""}, "a.toml d/ ../"},
		"files of a folder": {files{"main.toml": "t.'@extends' = { only = ['d/|'] }", "a.toml": "", "d/c.toml": ""}, "c.toml"},
	} {
		t.Run(name, func(t *testing.T) {
			file, cursor := c.files.open(t)
			assert.Equal(t, c.want, labels(file.Complete(cursor)))
		})
	}
}

func TestWhatACompletionWrites(t *testing.T) {
	for _, c := range []struct{ before, label, after string }{
		{knob + "ga|", "gain", knob + "gain = "},
		{knob + "g|ane = 1 # why", "gain", knob + "gain = 1 # why"},
		{knob + "li|.low = 1", "limits", knob + "limits.low = 1"},
		{knob + "[k.r|]", "rate", knob + "[k.rate]"},
		{"[k]\n\"@|\"", "@parts", "[k]\n\"@parts\""},
		{"[k]\n\"@|", "@parts", "[k]\n\"@parts\" = "},
		{"t.a = 1\n[s]\n'@sweeps' = 'list.v1'\npoints = [{ t| }]", "t.a", "t.a = 1\n[s]\n'@sweeps' = 'list.v1'\npoints = [{ \"t.a\" =  }]"},
		{"[k]\n@pa|", "@parts", "[k]\n\"@parts\" = "},
		{"k.'@parts' = |", "knob.v2", `k.'@parts' = "knob.v2"`},
		{"k.'@parts' = 'kn|ub.v1'", "knob.v2", "k.'@parts' = 'knob.v2'"},
		{"k = { '@parts' = \"kn| }", "knob.v2", `k = { '@parts' = "knob.v2" }`},
		{knob + "bits = ['|']", "16", knob + "bits = [16]"},
		{"t.size = 1\na = 'é${t.s|x}é'", "size", "t.size = 1\na = 'é${t.size}é'"},
		{"t.a-b = 1\na = \"${calc: t.| + 1}\"", "'a-b'", "t.a-b = 1\na = \"${calc: t.'a-b' + 1}\""},
		{`"a.b".c = 1` + "\n" + `d = "${\"a.b\".|}"`, "c", `"a.b".c = 1` + "\n" + `d = "${\"a.b\".c}"`},
		{"a = '${calc: steps(run, to|)}'", "tokens", "a = '${calc: steps(run, tokens=)}'"},
		{"a = '${ca|}'", "calc:", "a = '${calc: }'"},
		{"'@extends' = |", "base.toml", `'@extends' = "base.toml"`},
		{"'@extends' = './b|", "base.toml", "'@extends' = './base.toml'"},
	} {
		t.Run(c.before, func(t *testing.T) {
			file, cursor := files{"main.toml": c.before, "base.toml": ""}.open(t)
			all := file.Complete(cursor)
			i := slices.IndexFunc(all, func(offered assist.Completion) bool { return offered.Label == c.label })
			require.GreaterOrEqual(t, i, 0, labels(all))
			text := file.Source.Text
			assert.Equal(t, c.after, text[:all[i].Replace.Start]+all[i].NewText+text[all[i].Replace.End:])
		})
	}
}

func TestAFileThatIsNoConfigGetsOnlyWhatWouldMakeItOne(t *testing.T) {
	for text, offers := range map[string]bool{"[tool]\n\"@|": true, "[tool]\nna|": false, "b = 1\na = '${|}'": true, "b = 1\na = '|'": false} {
		file, cursor := mainOnly(text).open(t)
		file.Views = slices.Values([]assist.View(nil))
		assert.Equal(t, offers, len(file.Complete(cursor)) > 0, text)
		file.IsOfOtherTool = true
		assert.Empty(t, file.Complete(cursor), text)
	}
}
