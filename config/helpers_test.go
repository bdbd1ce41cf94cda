package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// part is what the components of these tests build: their own parameters.
type part interface{ isPart() }

type (
	knobParams struct {
		Size  int64   `default:"1" validate:"gte=0"`
		Gain  float64 `default:"0.5"`
		Label string  `default:"x"`
		On    bool    `default:"false"`
	}
	fileParams struct{ Path registry.Path }
	// holderParams has the defaults that are hardest to spell out: a table, and a stateful block.
	holderParams struct {
		Rate   schedules.Schedule `default:"{ '@schedules' = 'plateau.v1', max_patience = 1, scale = 0.5, schedule = 1 }"`
		Wait   time.Duration      `default:"90s"`
		Limits struct {
			Low int64 `default:"2"`
		}
		Note *string
	}
	// grumblerParams are refused by the constructor, which spells them by Format.
	grumblerParams struct {
		Format string
		Text   string        `default:""`
		Number float64       `default:"0"`
		Wait   time.Duration `default:"0s"`
	}
)

func (*knobParams) isPart()   {}
func (*fileParams) isPart()   {}
func (*holderParams) isPart() {}

// partSet holds the built-in schedules, and the registry "parts".
var partSet = func() *registry.Set {
	set, parts := registry.Default().Clone(), registry.New[part]("parts", "Parts for tests.")
	into, pure := registry.Into(set), registry.Pure()
	registry.Register(parts, "knob.v1", "A knob.", func(p knobParams) (part, error) { return &p, nil }, into, pure)
	registry.Register(parts, "file.v1", "A file.", func(p fileParams) (part, error) { return &p, nil }, into)
	registry.Register(parts, "holder.v1", "A holder.", func(p holderParams) (part, error) { return &p, nil }, into, pure)
	registry.Register(parts, "grumbler.v1", "Never content.", func(p grumblerParams) (part, error) {
		return nil, fmt.Errorf(p.Format, p.Text, p.Number, p.Wait)
	}, into, pure)
	return set
}()

// fileSet is the texts of a config's files by name. The top one is main.toml.
type fileSet map[string]string

func mainOnly(text string) fileSet { return fileSet{"main.toml": text} }

// load reads the files from memory. No variable is set unless an option says so.
func (files fileSet) load(options ...config.Option) (*config.Config, error) {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return config.Load("main.toml", append([]config.Option{config.FS(fsys), config.Components(partSet), withVars(nil)}, options...)...)
}

func (files fileSet) mustLoad(t require.TestingT, options ...config.Option) *config.Config {
	cfg, err := files.load(options...)
	require.NoError(t, err)
	return cfg
}

// faults returns the config's errors, whether loading or checking finds them.
func (files fileSet) faults(t require.TestingT, options ...config.Option) config.Diagnostics {
	cfg, err := files.load(options...)
	if err == nil {
		err = cfg.Check()
	}
	return faultsIn(t, err)
}

// onDisk writes the files into a new folder, and returns that.
func (files fileSet) onDisk(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for name, text := range files {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	return dir
}

func withVars(vars map[string]string) config.Option {
	return config.Env(func(name string) (string, bool) {
		value, set := vars[name]
		return value, set
	})
}

func faultsIn(t require.TestingT, err error) config.Diagnostics {
	faults, ok := errors.AsType[config.Diagnostics](err)
	require.Equal(t, err != nil, ok, "%v", err)
	return faults
}

// oneFault requires exactly one diagnostic, with the code, whose line of text has each of the phrases.
func oneFault(t *testing.T, faults config.Diagnostics, code string, phrases ...string) {
	t.Helper()
	require.Equal(t, 1, len(faults), "%.2000s", faults.Error())
	assert.Equal(t, code, faults[0].Code, faults[0].Message)
	for _, phrase := range phrases {
		assert.Contains(t, faults[0].Error(), phrase)
	}
}

// theFault is [oneFault] for a test that goes on to look at the diagnostic.
func theFault(t *testing.T, faults config.Diagnostics, code string, phrases ...string) config.Diagnostic {
	t.Helper()
	oneFault(t, faults, code, phrases...)
	return faults[0]
}

func jsonText(t require.TestingT, cfg *config.Config) string {
	data, err := cfg.JSON(config.ExportOptions{})
	require.NoError(t, err)
	return string(data)
}

func tomlText(t require.TestingT, cfg *config.Config, options config.ExportOptions) string {
	data, err := cfg.TOML(options)
	require.NoError(t, err)
	return string(data)
}

func filledText(t require.TestingT, cfg *config.Config) string {
	data, err := cfg.Fill()
	require.NoError(t, err)
	return string(data)
}

func hashOf(t require.TestingT, cfg *config.Config) string {
	hash, err := cfg.Fingerprint("")
	require.NoError(t, err)
	return hash
}

// valueAt resolves one key path into a T.
func valueAt[T any](t require.TestingT, cfg *config.Config, path string) (value T) {
	_, err := cfg.ResolveAt(path, &value)
	require.NoError(t, err)
	return value
}

// assertSameMeaning compares two configs in each of the three ways that the package offers.
func assertSameMeaning(t require.TestingT, want, got *config.Config) {
	assert.JSONEq(t, jsonText(t, want), jsonText(t, got))
	changes, err := config.Diff(want, got)
	require.NoError(t, err)
	assert.Empty(t, changes)
	assert.Equal(t, hashOf(t, want), hashOf(t, got))
}
