package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

// withGroups returns the folders of these tests' groups, with a top file.
func withGroups(main string) fileSet {
	return fileSet{
		"main.toml":              main,
		"model/small.toml":       "width = 1\ndepth = 1",
		"model/large.toml":       "width = 9",
		"model/wider.toml":       "'@extends' = 'small.toml'\nwidth = 5",
		"model/empty.toml":       "",
		"model/zoo/net.toml":     "width = 3",
		"model/tuned.toml":       "'@groups'.opt = 'sgd'\nopt.lr = 7",
		"model/opt/adam.toml":    "lr = 1\nbeta = 2",
		"model/opt/sgd.toml":     "lr = 3\nmomentum = 4",
		"log/csv.toml":           "csv = true\nevery = 1",
		"log/tty.toml":           "tty = true\nevery = 2",
		"exp/big.toml":           "'@root' = true\n'@groups'.model = 'large'\nmodel.depth = 8\nseed = 2",
		"debug/on.toml":          "'@root' = true\nseed = 3",
		"shared/base.toml":       "'@groups'.net = 'a'",
		"shared/net/a.toml":      "x = 1",
		"shared/net/b.toml":      "x = 2",
		"net/b.toml":             "x = 'from the wrong folder'",
		"ping/a.toml":            "'@root' = true\n'@groups'.pong = 'a'",
		"ping/b.toml":            "'@root' = true\n'@groups'.pong = 'b'",
		"pong/a.toml":            "'@root' = true\n'@groups'.ping = 'b'",
		"pong/b.toml":            "'@root' = true\n'@groups'.ping = 'a'",
		"chooses_the_large.toml": "'@groups'.model = 'large'",
	}
}

func assertSameConfig(t *testing.T, want, got *config.Config) {
	t.Helper()
	changes, err := config.Diff(want, got)
	require.NoError(t, err)
	assert.Empty(t, changes)
}

func TestGroups(t *testing.T) {
	const small, experiments = "'@groups'.model = 'small'\n", "seed = 1\n'@groups' = { model = 'small', exp = [], debug = [] }"
	for name, c := range map[string]struct {
		main      string
		use, set  []string
		sameAsOwn string
	}{
		"the file wins over a part":   {main: small + "model.depth = 4", sameAsOwn: "model = { width = 1, depth = 4 }"},
		"and over any other part":     {main: small + "model.width = 4", set: []string{"model=large"}, sameAsOwn: "model.width = 4"},
		"nothing stays of the other":  {main: small, set: []string{"model=large"}, sameAsOwn: "model.width = 9"},
		"a use chooses":               {main: small, use: []string{"model=large"}, sameAsOwn: "model.width = 9"},
		"a used file chooses":         {main: small, use: []string{"chooses_the_large.toml"}, sameAsOwn: "model.width = 9"},
		"choices come first":          {main: small, set: []string{"model.width=2", "model=large"}, sameAsOwn: "model.width = 2"},
		"only the winner must exist":  {main: "'@groups'.model = 'gone'", set: []string{"model=lost", "model=large"}, sameAsOwn: "model.width = 9"},
		"a required choice":           {main: "'@groups'.model = '???'", set: []string{"+model=large"}, sameAsOwn: "model.width = 9"},
		"a part with a base":          {main: "'@groups'.model = 'wider'", sameAsOwn: "model = { width = 5, depth = 1 }"},
		"a name with a folder":        {main: small, set: []string{"model=zoo/net"}, sameAsOwn: "model.width = 3"},
		"an empty part":               {main: "'@groups'.model = 'empty'", sameAsOwn: "model = {}"},
		"no part":                     {main: small, set: []string{"model=[]"}},
		"a removed group":             {main: small + "model.x = 1", set: []string{"~model"}},
		"several parts":               {main: "'@groups'.log = ['csv']", set: []string{"log=[tty,csv]"}, sameAsOwn: "log = { csv = true, tty = true, every = 1 }"},
		"a group inside another":      {main: "['@groups']\n'model.opt' = 'adam'\nmodel = 'large'", sameAsOwn: "model = { width = 9, opt = { lr = 1, beta = 2 } }"},
		"a part that names a group":   {main: "'@groups'.model = 'tuned'", set: []string{"model.opt=adam"}, sameAsOwn: "model.opt = { lr = 7, beta = 2 }"},
		"the first file's folder":     {main: "'@extends' = 'shared/base.toml'\n'@groups'.net = 'b'", sameAsOwn: "net.x = 2"},
		"a root part":                 {main: experiments, set: []string{"exp=big"}, sameAsOwn: "seed = 2\nmodel = { width = 9, depth = 8 }"},
		"a choice beats a root part":  {main: experiments, set: []string{"model=wider", "exp=big"}, sameAsOwn: "seed = 2\nmodel = { width = 5, depth = 8 }"},
		"root parts in groups' order": {main: experiments, set: []string{"debug=on", "exp=big"}, sameAsOwn: "seed = 3\nmodel = { width = 9, depth = 8 }"},
	} {
		t.Run(name, func(t *testing.T) {
			assertSameConfig(t, mainOnly(c.sameAsOwn).mustLoad(t), withGroups(c.main).mustLoad(t, config.Override(c.set...), config.Use(c.use...)))
		})
	}
}

func TestMistakesInGroups(t *testing.T) {
	for main, want := range map[string]string{
		"'@groups'.model = 'lage'":                    "did you mean large? its parts are empty, large, opt/adam,",
		"'@groups' = { mdoel = 'small', model = [] }": "did you mean model?",
		"'@groups'.model = '???'":                     "needs a choice, as in model=NAME",
		"'@groups'.log = 'csv,tty'":                   "several parts go in brackets",
		"'@groups'.model = 1":                         "must be the name of a part",
		"'@groups'.model.opt = 'adam'":                `needs quotes: "model.opt"`,
		"m = 'small'\n'@groups'.model = '${m}'":       "cannot use a reference",
		"'@groups' = ['model']":                       "must be a table",
		"'@gruops'.model = 'small'":                   `did you mean "@groups"?`,
		"'@root' = 1":                                 "must be true or false",
		"a = [{ '@groups'.model = 'small' }]":         "cannot be in an array",
		"t.'@extends' = 'debug/on.toml'":              "cannot be one of its tables",
		"model = 'large'\n'@groups'.model = 'small'":  "this text chooses nothing",
		"'@groups' = { ping = 'a', pong = 'a' }":      "keep undoing each other's choices",
	} {
		faults := withGroups(main).faults(t)
		require.Len(t, faults, 1, main)
		assert.Contains(t, faults[0].Message+" "+faults[0].Hint, want, main)
	}
}

func TestASweepChoosesParts(t *testing.T) {
	sweep := withGroups("'@groups'.model = 'small'\nmodel.x = 1\n[s]\n'@sweeps' = 'grid.v1'\naxes.model = ['large', 'zoo/net']")
	for trial, want := range []string{"model = { width = 9, x = 1 }", "model = { width = 3, x = 1 }"} {
		assertSameConfig(t, mainOnly(want).mustLoad(t), sweep.mustLoad(t, config.Trial(int64(trial))))
	}
}

func TestTheJobsFolder(t *testing.T) {
	job := mainOnly("p = { '@parts' = 'knob.v1', label = '${job:output}/${job:trial}' }")
	here, there := job.mustLoad(t, config.Output(t.TempDir())), job.mustLoad(t, config.Output("there"))
	var built part
	_, err := there.ResolveAt("p", &built)
	require.NoError(t, err)
	folder, err := filepath.Abs("there")
	require.NoError(t, err)
	assert.Equal(t, folder+"/0", built.(*knobParams).Label)

	first, err := here.Fingerprint("")
	require.NoError(t, err)
	second, err := there.Fingerprint("")
	require.NoError(t, err)
	assert.Equal(t, first, second)

	assert.Empty(t, job.faults(t), "a check needs no folder")
	assert.Contains(t, tomlText(t, job.mustLoad(t), config.ExportOptions{}), `label = "${job:output}/0"`)
	_, err = job.mustLoad(t).ResolveAt("p", &built)
	assert.ErrorContains(t, err, "p.label needs the job's folder")
	assert.ErrorContains(t, mainOnly("a = '${job:ouptut}'").faults(t), "output")
}

func TestARecordMeansWhatItsConfigDid(t *testing.T) {
	dir := fileSet{
		"main.toml":      "'@groups'.data = 'a'\nn = 2\nkey = '${env:KEY:-none}'\nk = { '@parts' = 'knob.v1', size = '${calc: n * 2}' }",
		"data/a.toml":    "file = { '@parts' = 'file.v1', path = 'sizes.txt' }",
		"data/sizes.txt": "1",
	}.onDisk(t)
	load := func(name string, overrides ...string) *config.Config {
		cfg, err := config.Load(name, config.Components(partSet), withVars(map[string]string{"KEY": "hunter2"}), config.Override(overrides...))
		require.NoError(t, err)
		return cfg
	}
	main, record := filepath.Join(dir, "main.toml"), filepath.Join(t.TempDir(), "config.toml")
	text := tomlText(t, load(main, "n=3"), config.ExportOptions{KeepReferences: true})
	require.NoError(t, os.WriteFile(record, []byte(text), 0o644))
	assert.Contains(t, text, `key = "${env:KEY}"`)
	assert.Contains(t, text, "gain = 0.5")
	assert.Equal(t, text, tomlText(t, load(record), config.ExportOptions{KeepReferences: true}))

	// The path still starts at its part's folder, and an override reaches what depends on its key.
	assert.JSONEq(t, jsonText(t, load(main, "n=5")), jsonText(t, load(record, "n=5")))
	before, err := load(main, "n=3").Fingerprint("")
	require.NoError(t, err)
	after, err := load(record).Fingerprint("")
	require.NoError(t, err)
	assert.Equal(t, before, after)
}
