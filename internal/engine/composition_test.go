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

func optionsFor(files compose.Files) engine.Options {
	return engine.Options{Set: catalog.Default, Files: files, LookupEnv: func(string) (string, bool) { return "", false }}
}

func valueAt(t *testing.T, config *engine.Config, path string) any {
	t.Helper()
	n, problem := config.Find(path)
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
	composition := engine.Compose("run.toml", optionsFor(compose.Files{FS: fsys}))
	clear(fsys) // What has been composed is not read again, even by an override that names it.

	var trials sync.WaitGroup
	for width := range int64(20) {
		trials.Go(func() {
			config := composition.Resolve([]string{fmt.Sprint("width=", width), `+copy={"@extends" = "base.toml"}`})
			assert.Equal(t, 2*width, valueAt(t, config, "double"))
			assert.Equal(t, int64(1), valueAt(t, config, "copy.width"))
		})
	}
	trials.Wait()

	assert.Len(t, composition.Resolve([]string{"depth=3"}).Check().Errors(), 1)
	untouched := composition.Resolve(nil)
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
		config := engine.Compose(top, optionsFor(files)).ResolveOnce(nil)
		assert.Equal(t, want, valueAt(t, config, "width"))
	}
}
