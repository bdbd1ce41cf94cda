package config_test

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
)

func builtPath(t *testing.T, cfg *config.Config) string {
	return valueAt[part](t, cfg, "f").(*fileParams).Path.String()
}

func TestPathStartsWhereItWasWritten(t *testing.T) {
	for name, c := range map[string]struct{ own, override, want string }{
		"inherited":            {want: "base/a"},
		"own":                  {own: "f.path = 'a'", want: "top/a"},
		"by a whole reference": {own: "f.path = '${data}'", want: "base/d"},
		"inside text":          {own: "f.path = '${data}/a'", want: "top/d/a"},
		"from a variable":      {own: "f.path = '${env:N}/a'", want: "12/a"},
		"a variable's default": {own: "f.path = '${env:GONE:-a}'", want: "top/a"},
		"a key as the default": {own: "f.path = '${env:GONE:-${data}}'", want: "base/d"},
		"from an override":     {override: "f.path=a", want: "a"},
		"an override's, later": {own: "f.path = '${data}'", override: "data=a", want: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := fileSet{
				"top/main.toml":  "'@extends' = '../base/base.toml'\n" + c.own,
				"base/base.toml": "data = 'd'\nf = { '@parts' = 'file.v1', path = 'a' }",
			}.onDisk(t)
			t.Chdir(dir)
			options := []config.Option{config.Components(partSet), drawnVars}
			if c.override != "" {
				options = append(options, config.Override(c.override))
			}
			cfg, err := config.Load("top/main.toml", options...)
			require.NoError(t, err)
			want := filepath.Join(dir, c.want)
			assert.Equal(t, want, builtPath(t, cfg))

			elsewhere, err := config.Parse("else/where.toml", []byte(tomlText(t, cfg, config.ExportOptions{})), options[:2]...)
			require.NoError(t, err)
			assert.Equal(t, want, builtPath(t, elsewhere))
		})
	}
}

func TestPathOpensInItsFileSystem(t *testing.T) {
	cfg := fileSet{"main.toml": "'@extends' = 'd/base.toml'", "d/base.toml": "path = 'a.txt'", "d/a.txt": "found"}.mustLoad(t)
	file, err := valueAt[registry.Path](t, cfg, "path").Open()
	require.NoError(t, err)
	data, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.Equal(t, "found", string(data))
}

func TestPathRefusesControlCharacters(t *testing.T) {
	oneFault(t, mainOnly(`f = { "@parts" = "file.v1", path = "D:\new\train" }`).faults(t), "bad-value", `'D:\new\train'`)
}

func TestPathKeepsTheFingerprintInAnotherCheckout(t *testing.T) {
	inCheckout := func(path string) string {
		dir := mainOnly("f = { '@parts' = 'file.v1', path = '" + path + "' }").onDisk(t)
		cfg, err := config.Load(filepath.Join(dir, "main.toml"), config.Components(partSet))
		require.NoError(t, err)
		return hashOf(t, cfg)
	}
	assert.Equal(t, inCheckout("../data/a"), inCheckout("./../data/a"))
	assert.NotEqual(t, inCheckout("../data/a"), inCheckout("data/a"))
}
