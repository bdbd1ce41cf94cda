package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
)

func resolve(composed *compose.Composed, overrides ...string) *engine.Config {
	return engine.Resolve(composed.Clone(), engine.Options{Set: catalog.Default, Overrides: compose.Typed(overrides...)})
}

func valueAt(t *testing.T, config *engine.Config, path string) any {
	t.Helper()
	n, problem := config.Check().Find(path)
	if !assert.Nil(t, problem) {
		return nil
	}
	return n.Value
}

func TestOneCompositionResolvesManyTimesAtOnce(t *testing.T) {
	fsys := fstest.MapFS{
		"run.toml":  {Data: []byte("\"@extends\" = \"base.toml\"\ndouble = \"${calc: 2 * width}\"")},
		"base.toml": {Data: []byte("width = 1")},
	}
	composition := compose.Load(compose.Files{FS: fsys}, "run.toml")
	clear(fsys) // What has been composed is not read again, even by an override that names it.

	var trials sync.WaitGroup
	for width := range int64(20) {
		trials.Go(func() {
			config := resolve(composition, fmt.Sprint("width=", width), `+copy={"@extends" = "base.toml"}`)
			assert.Equal(t, 2*width, valueAt(t, config, "double"))
			assert.Equal(t, int64(1), valueAt(t, config, "copy.width"))
		})
	}
	trials.Wait()

	assert.Len(t, resolve(composition, "depth=3").Check().Errors(), 1)
	untouched := resolve(composition)
	assert.Empty(t, untouched.Check().Errors())
	assert.Equal(t, int64(2), valueAt(t, untouched, "double"))
}

func TestUnsavedTextTakesThePlaceOfAFile(t *testing.T) {
	dir := t.TempDir()
	top, base := filepath.Join(dir, "run.toml"), filepath.Join(dir, "base.toml")
	require.NoError(t, os.WriteFile(base, []byte("width = 1"), 0o600))

	neverSaved := compose.Files{}.WithUnsaved(top, []byte(`"@extends" = "base.toml"`))
	edited := neverSaved.WithUnsaved(base, []byte("width = 2"))
	for want, files := range map[int64]compose.Files{1: neverSaved, 2: edited} {
		config := resolve(compose.Load(files, top))
		assert.Equal(t, want, valueAt(t, config, "width"))
	}
}
