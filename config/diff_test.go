package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func TestDiffAgreesWithTheFingerprint(t *testing.T) {
	const (
		knob    = "{ '@parts' = 'knob.v1' }"
		plateau = "{ '@schedules' = 'plateau.v1', max_patience = 1, scale = 0.5, schedule = 1 }"
		holder  = "h.'@parts' = 'holder.v1'\n"
		shared  = "\ny = " + plateau + "\nz = '${y}'"
	)
	for name, c := range map[string]struct {
		a, b string
		want []config.Change
	}{
		"order and layout":        {a: "a = 1\nt = { b = 2 }", b: "t.b = 0x2 # c\na = 1"},
		"a spelt-out default":     {a: "k = " + knob, b: "k = { '@parts' = 'knob.v1', size = 1.0, gain = 0.5 }"},
		"a spelt-out block":       {a: holder + shared, b: holder + "h.rate = " + plateau + shared},
		"a number as a schedule":  {a: holder + "h.rate = 2", b: holder + "h.rate = { '@schedules' = 'constant.v1', rate = 2.0 }"},
		"a duration's spelling":   {a: holder, b: holder + "h.wait = '1m30s'"},
		"a pure block, shared":    {a: "a = " + knob + "\nb = '${a}'", b: "a = " + knob + "\nb = " + knob},
		"where a block is placed": {a: "a = " + plateau + "\nb = '${a}'", b: "b = " + plateau + "\na = '${b}'"},
		"a stateful block, shared": {
			"a = " + plateau + "\nb = '${a}'", "a = " + plateau + "\nb = " + plateau,
			[]config.Change{{Path: "b", Old: "the same object as a", New: "a block of its own"}},
		},
		"a shared block's parameter": {
			"b = '${a}'\na = " + knob, "b = '${a}'\na = { '@parts' = 'knob.v1', size = 2 }", []config.Change{{Path: "a.size", Old: "1", New: "2"}},
		},
		"1.0 outside a parameter": {"a = 1", "a = 1.0", []config.Change{{Path: "a", Old: "1", New: "1.0"}}},
		"keys that come and go":   {"t.a = 1", "u = {}", []config.Change{{Path: "t.a", Old: "1"}, {Path: "u", New: "{}"}}},
		"null":                    {"", "a = '${null}'", []config.Change{{Path: "a", New: `"${null}"`}}},
		"an item":                 {"a = [1, 2]", "a = [1, '2']", []config.Change{{Path: "a.1", Old: "2", New: `"2"`}}},
		"a length":                {"a = [1]", "a = [1, 2]", []config.Change{{Path: "a", Old: "[1]", New: "[1, 2]"}}},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := mainOnly(c.a).mustLoad(t), mainOnly(c.b).mustLoad(t)
			changes, err := config.Diff(a, b)
			require.NoError(t, err)
			assert.Equal(t, c.want, changes)
			assert.Equal(t, c.want == nil, hashOf(t, a) == hashOf(t, b))
		})
	}
}

func TestFingerprintOfOneBlock(t *testing.T) {
	cfg := mainOnly("other = 1\nlist = [{ '@parts' = 'knob.v1' }]").mustLoad(t)
	hash, err := cfg.Fingerprint("list.0")
	require.NoError(t, err)
	assert.Equal(t, hashOf(t, mainOnly("'@parts' = 'knob.v1'").mustLoad(t)), hash)

	_, err = cfg.Fingerprint("lsit.0")
	oneFault(t, faultsIn(t, err), "dangling-reference", "did you mean list.0?")
}

func TestDiffShowsWhatOneReferenceLedToUnlessThatIsSecret(t *testing.T) {
	files := mainOnly("n = 1\nv = \"${calc: n * ${env:RANKS:-8}}\"")
	for ranks, want := range map[string]string{"": "16", "4": `"${calc: n * ${env:RANKS:-8}}"`} {
		vars := withVars(map[string]string{"RANKS": ranks})
		changes, err := config.Diff(files.mustLoad(t, vars), files.mustLoad(t, vars, config.Override("n=2")))
		require.NoError(t, err)
		require.Len(t, changes, 2)
		assert.Equal(t, want, changes[1].New)
	}
}
