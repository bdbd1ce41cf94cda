package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
)

func TestKeepEnvKeepsWhereARelativeDefaultStarts(t *testing.T) {
	for _, path := range []string{
		"${env:A:-data}/x", "${env:A:-data/x}", "${env:A:-${env:B:-data}}/x", "${env:A:-}data", "${env:A:-}/data", "${env:A:-/data}/x",
		"${env:A:-${root}}/x", "${env:A:-${root}}", "data/${env:A:-x}", "${env:A:-s3://bucket}/x", "${env:A:-${indirect}}/x",
	} {
		dir := fileSet{
			"main.toml":     "\"@extends\" = \"sub/base.toml\"\nroot = \"corpus\"\nindirect = \"${env:B:-far}\"",
			"sub/base.toml": fmt.Sprintf(`f = { "@parts" = "file.v1", path = %q }`, path),
		}.onDisk(t)
		environments := []map[string]string{nil, {"A": "mine"}, {"B": "other"}}
		for _, whenResolved := range environments {
			original := func(vars map[string]string) *config.Config {
				cfg, err := config.Load(filepath.Join(dir, "main.toml"), config.Components(partSet), withVars(vars))
				require.NoError(t, err)
				return cfg
			}
			text := tomlText(t, original(whenResolved), config.ExportOptions{KeepEnv: true})
			for _, whenRun := range environments {
				alone, err := config.Parse("/elsewhere/alone.toml", []byte(text), config.Components(partSet), withVars(whenRun))
				require.NoError(t, err)
				want := valueAt[registry.Path](t, original(whenRun), "f.path")
				assert.Equal(t, want.String(), valueAt[registry.Path](t, alone, "f.path").String(), "%s as\n%s", path, text)
			}
		}
	}
}

func TestParseAndLoadAgreeThroughALinkedFolder(t *testing.T) {
	const text = "\"@extends\" = \"../base.toml\"\ng = { \"@parts\" = \"file.v1\", path = \"../own.txt\" }"
	dir := fileSet{"real/runs/main.toml": text, "real/base.toml": `f = { "@parts" = "file.v1", path = "data.txt" }`}.onDisk(t)
	if err := os.Symlink(filepath.Join(dir, "real", "runs"), filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	name := filepath.Join(dir, "link", "main.toml")
	loaded, err := config.Load(name, config.Components(partSet))
	require.NoError(t, err)
	parsed, err := config.Parse(name, []byte(text), config.Components(partSet))
	require.NoError(t, err)
	assertSameMeaning(t, loaded, parsed)
}

func TestRulesOnNestedValuesAndOnFiles(t *testing.T) {
	set := &registry.Set{}
	require.NoError(t, config.Declare(set, "components.toml", []byte(`[m."m.v1".params]
pairs = { type = "[][]int", validate = "unique", optional = true }
things = { type = "[]any", validate = "unique", optional = true }
named = { type = "table", validate = "unique", optional = true }
vocab = { type = "path", validate = "file,endswith=.txt", default = "vocab.txt" }
either = { type = "path", validate = "dir|startswith=s3", optional = true }`)))
	for param, valid := range map[string]bool{
		"pairs = [[1], [2]]": true, "pairs = [[1], [1]]": false,
		"things = [1, { a = [1] }, { a = [2] }]": true, "things = [{ a = [1] }, { a = [1] }]": false, "things = [1, 1]": false,
		"named = { a = [1], b = [2] }": true, "named = { a = [1], b = [1] }": false,
		`vocab = "gone.txt"`: false, `vocab = "block.toml"`: false,
		`either = "."`: true, `either = "s3:x"`: true, `either = "vocab.txt"`: false,
	} {
		files := fileSet{"main.toml": `"@extends" = "sub/block.toml"`, "sub/block.toml": "\"@m\" = \"m.v1\"\n" + param, "sub/vocab.txt": ""}
		assert.Equal(t, valid, len(files.faults(t, config.Components(set))) == 0, param)

		onDisk, err := config.Load(filepath.Join(files.onDisk(t), "main.toml"), config.Components(set))
		require.NoError(t, err)
		assert.Equal(t, valid, onDisk.Check() == nil, param)
	}
}

func TestASecondRegistryOfOneTypeKeepsTheShorthand(t *testing.T) {
	type level struct{ Value float64 }
	set := &registry.Set{}
	first := registry.New[*level]("levels", "Levels.", registry.Shorthand("level.v1", "value"))
	second := registry.New[*level]("other_levels", "More levels.")
	for _, r := range []*registry.Registry[*level]{first, second} {
		registry.Register(r, "level.v1", "A level.", func(p level) (*level, error) { return &p, nil }, registry.Into(set))
	}
	cfg := mainOnly("a = 2\nb = { \"@other_levels\" = \"level.v1\", value = 3 }").mustLoad(t, config.Components(set))
	assert.Equal(t, struct{ A, B *level }{&level{2}, &level{3}}, valueAt[struct{ A, B *level }](t, cfg, ""))
}
