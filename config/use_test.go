package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

// withParts returns the files that these tests extend and use, with a top file.
func withParts(main string) fileSet {
	return fileSet{
		"main.toml":      main,
		"base.toml":      "seed = 1\nloss = { kind = 'focal', gamma = 2 }",
		"huber.toml":     "kind = 'huber'",
		"delta.toml":     "delta = 1",
		"middle.toml":    "loss = { '@extends' = { only = 'huber.toml' } }",
		"above.toml":     "'@extends' = 'middle.toml'\nloss.delta = 3",
		"fresh.toml":     "'@extends' = { only = [] }\nseed = 2",
		"loss/l1.5.toml": "'@extends' = '../delta.toml'\nkind = 'l1'",
		"a/b/c.toml":     "low = 7",
		"runs/x=1.toml":  "seed = 3",
		"knob.toml":      "'@parts' = 'knob.v1'",
		"over.toml":      "p = { '@parts' = 'knob.v1' }\nlist = []",
	}
}

func TestFormsOfComposition(t *testing.T) {
	const base = "'@extends' = 'base.toml'\n"
	for name, c := range map[string]struct {
		main      string
		use, set  []string
		sameAsOwn string
	}{
		"only a file":        {main: base + "loss.'@extends'.only = 'huber.toml'", sameAsOwn: "seed = 1\nloss.kind = 'huber'"},
		"only a list":        {main: base + "loss = { '@extends' = { only = ['huber.toml', 'delta.toml'] }, x = 1 }", sameAsOwn: "seed = 1\nloss = { kind = 'huber', delta = 1, x = 1 }"},
		"only nothing":       {main: base + "loss.'@extends'.only = []", sameAsOwn: "seed = 1\nloss = {}"},
		"only, in a base":    {main: "'@extends' = ['base.toml', 'above.toml']", sameAsOwn: "seed = 1\nloss = { kind = 'huber', delta = 3 }"},
		"only, in a use":     {main: base, use: []string{"middle.toml"}, sameAsOwn: "seed = 1\nloss.kind = 'huber'"},
		"only, at the root":  {main: base, use: []string{"fresh.toml"}, sameAsOwn: "seed = 2"},
		"a name with a dot":  {main: base, use: []string{"loss=l1.5"}, sameAsOwn: "seed = 1\nloss = { kind = 'l1', delta = 1 }"},
		"a nested name":      {main: "a.b = 1", use: []string{"a.b=c"}, sameAsOwn: "a.b.low = 7"},
		"one file twice":     {use: []string{"+a=delta.toml", "+b=delta.toml"}, set: []string{"a.delta=2"}, sameAsOwn: "a.delta = 2\nb.delta = 1"},
		"a file with =":      {main: "seed = 1", use: []string{"runs/x=1.toml"}, sameAsOwn: "seed = 3"},
		"a parameter":        {main: "p.'@parts' = 'holder.v1'", use: []string{"p.limits=a/b/c.toml"}, sameAsOwn: "p = { '@parts' = 'holder.v1', limits.low = 7 }"},
		"remove a used key":  {main: base, use: []string{"above.toml"}, set: []string{"~loss.kind", "~seed"}, sameAsOwn: "loss.delta = 3"},
		"remove an item":     {main: "a = [1, 2, 3]", set: []string{"~a.0", "a.0=5"}, sameAsOwn: "a = [5, 3]"},
		"remove a parameter": {main: "p = { '@parts' = 'knob.v1', size = 4 }", set: []string{"~p.size"}, sameAsOwn: "p.'@parts' = 'knob.v1'"},
	} {
		t.Run(name, func(t *testing.T) {
			got := withParts(c.main).mustLoad(t, config.Override(c.set...), config.Use(c.use...))
			changes, err := config.Diff(mainOnly(c.sameAsOwn).mustLoad(t), got)
			require.NoError(t, err)
			assert.Empty(t, changes)
		})
	}
}

func TestMistakesInOnly(t *testing.T) {
	for extends, want := range map[string]string{
		"{}":                       "needs the key only",
		"{ alone = [] }":           "takes the key only, but has alone",
		"{ only = 1 }":             "must be a file's name",
		"{ only = { only = [] } }": "must be a file's name",
		"{ only = 'main.toml' }":   "forms a cycle",
	} {
		_, err := withParts("t.'@extends' = " + extends).load()
		assert.ErrorContains(t, err, want, extends)
	}
}

func TestFillWritesNothingThatHoldsOnlyForOneRun(t *testing.T) {
	const holder = "p = { '@parts' = 'holder.v1' }"
	const list = "list = [{ '@parts' = 'file.v1', path = 'a' }, { '@parts' = 'knob.v1', size = 1, gain = 1, label = '', on = true }]"
	for _, c := range []struct {
		main   string
		option config.Option
	}{
		{holder, config.Use("p=knob.toml")},
		{holder + "\n" + list, config.Use("over.toml")},
		{list, config.Override("~list.0")},
		{list, config.Override("~list.1.size")},
	} {
		filled, err := withParts(c.main).mustLoad(t, c.option).Fill()
		require.NoError(t, err)
		assert.Equal(t, c.main, string(filled))
	}

	filled, err := withParts("p = { '@parts' = 'knob.v1' }").mustLoad(t, config.Use("delta.toml")).Fill()
	require.NoError(t, err)
	assert.Contains(t, string(filled), "size = 1")
}

func TestFingerprintIgnoring(t *testing.T) {
	files := mainOnly(`
data = { "@parts" = "file.v1", path = "a" }
again = "${data}"
p = { "@parts" = "holder.v1", rate = { "@schedules" = "constant.v1", rate = 1 } }
hosts = ["a", "b"]`)
	for _, c := range []struct {
		block, ignore, set string
		same               bool
	}{
		{"", "data.path", "data.path=b", true},
		{"", "again.path", "data.path=b", true},
		{"again", "data.path", "data.path=b", true},
		{"", "data", "data.path=b", false},
		{"", "p.rate.rate", "p.rate.rate=2", true},
		{"p", "p.wait", "p.wait=1s", true},
		{"p", "p.wait", "p.limits.low=1", false},
		{"", "hosts.0", "hosts.0=c", true},
		{"", "hosts.0", "hosts.1=c", false},
	} {
		before, err := files.mustLoad(t).FingerprintIgnoring(c.block, c.ignore)
		require.NoError(t, err)
		after, err := files.mustLoad(t, config.Override(c.set)).FingerprintIgnoring(c.block, c.ignore)
		require.NoError(t, err)
		assert.Equal(t, c.same, before == after, c)
	}
	for ignore, want := range map[string]string{"wait": "has no key wait", "p": "nothing would be left", "": "nothing would be left", "p..": "not a key path"} {
		_, err := files.mustLoad(t).FingerprintIgnoring("p", ignore)
		assert.ErrorContains(t, err, want)
	}
}
