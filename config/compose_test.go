package config_test

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/config"
)

func TestExtends(t *testing.T) {
	const knob = `k = { "@parts" = "knob.v1", size = 5 }`
	for name, c := range map[string]struct {
		files fileSet
		want  string
	}{
		"tables merge, arrays and scalars replace": {
			fileSet{"main.toml": "'@extends' = 'a.toml'\nt = { x = 2, list = [3] }", "a.toml": "t = { x = 1, y = 1, list = [1, 2] }"},
			"t = { x = 2, y = 1, list = [3] }",
		},
		"later files win": {
			fileSet{"main.toml": "'@extends' = ['a.toml', 'b.toml']\nz = 3", "a.toml": "x = 1\ny = 1\nz = 1", "b.toml": "y = 2\nz = 2"},
			"x = 1\ny = 2\nz = 3",
		},
		"a scalar between two tables cuts off the first": {
			fileSet{"main.toml": "'@extends' = ['a.toml', 'b.toml']\nt.z = 3", "a.toml": "t.x = 1", "b.toml": "t = 2"}, "t.z = 3",
		},
		"in a table and in an array": {
			fileSet{"main.toml": "t = { '@extends' = 'a.toml', y = 2 }\n[[u]]\n'@extends' = 'a.toml'", "a.toml": "x = 1"},
			"t = { x = 1, y = 2 }\nu = [{ x = 1 }]",
		},
		"paths start at the file that names them": {
			fileSet{"main.toml": "'@extends' = 'd/a.toml'", "d/a.toml": "'@extends' = ['b.toml', '../c.toml']", "d/b.toml": "x = 1", "b.toml": "x = 2", "c.toml": "y = 3"},
			"x = 1\ny = 3",
		},
		"a later file does not bring back what it inherits": {
			fileSet{"main.toml": "'@extends' = ['a.toml', 'b.toml']", "a.toml": "'@extends' = 'c.toml'\nx = 2", "b.toml": "'@extends' = 'c.toml'", "c.toml": "x = 1"},
			"x = 2",
		},
		"a block of the same name merges": {
			fileSet{"main.toml": "'@extends' = 'a.toml'\nk = { '@parts' = 'knob.v1', gain = 2 }", "a.toml": knob},
			"k = { '@parts' = 'knob.v1', size = 5, gain = 2 }",
		},
		"a block of another name replaces": {
			fileSet{"main.toml": "'@extends' = 'a.toml'\nk.'@parts' = 'holder.v1'", "a.toml": knob}, "k.'@parts' = 'holder.v1'",
		},
		"a name that changes and changes back": {
			fileSet{"main.toml": "'@extends' = ['a.toml', 'b.toml']\nk.'@parts' = 'knob.v1'", "a.toml": knob, "b.toml": "k.'@parts' = 'holder.v1'"},
			"k.'@parts' = 'knob.v1'",
		},
		"null brings back the default": {
			fileSet{"main.toml": "'@extends' = 'a.toml'\nk.size = '${null}'", "a.toml": knob}, "k.'@parts' = 'knob.v1'",
		},
		"a base's references start at the final root": {
			fileSet{"main.toml": "x = 2\nt.'@extends' = 'a.toml'", "a.toml": "x = 1\ny = '${x}'"}, "x = 2\nt = { x = 1, y = 2 }",
		},
		"no files": {mainOnly("'@extends' = []\nx = 1"), "x = 1"},
	} {
		t.Run(name, func(t *testing.T) { assertSameMeaning(t, mainOnly(c.want).mustLoad(t), c.files.mustLoad(t)) })
	}
}

func TestExtendsMistakes(t *testing.T) {
	// With a base gone, what is missing may well be in it.
	const needsBase = "\nx = '${inherited}'\nf.'@parts' = 'file.v1'"
	for name, c := range map[string]struct{ extends, base, code, phrase string }{
		"no such file": {"'gone.toml'", "", "unreadable", "gone.toml"},
		"no string":    {"[1]", "", "bad-extends", "file's name"},
		"a reference":  {"'${name}.toml'", "", "bad-extends", "reference"},
		"a cycle":      {"'a.toml'", "'@extends' = 'main.toml'", "cycle", "main.toml → a.toml → main.toml"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := fileSet{"main.toml": "'@extends' = " + c.extends + needsBase, "a.toml": c.base}.load()
			oneFault(t, faultsIn(t, err), c.code, c.phrase)
		})
	}
	_, err := fileSet{}.load()
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestABlockOfAnotherRegistryReplacesThoughItsNameIsTheSame(t *testing.T) {
	files := fileSet{
		"main.toml": "'@extends' = 'a.toml'\nk = { '@gadgets' = 'knob.v1', turns = 2 }",
		"a.toml":    "k = { '@parts' = 'knob.v1', size = 5 }",
	}
	assert.JSONEq(t, `{"k": {"@gadgets": "knob.v1", "turns": 2}}`, jsonText(t, files.mustLoad(t, config.AllowUnknown())))
}
