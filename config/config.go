// Package config turns a TOML file into validated, running objects.
//
// [Load] reads a file with those that it extends, applies overrides and resolves
// references. [Config.Resolve] then fills a struct of yours: its components are
// built, and its plain settings are checked by the same tags as a component's
// parameters (see package registry). Import the packages whose components the
// config names; this one knows none.
//
// Mistakes in a config come all at once, as [Diagnostics].
package config

import (
	"slices"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/diag"
)

// Config is a loaded config. It never changes, and is safe for concurrent use.
type Config struct {
	_      [0]func() // Configs cannot be compared with ==; see [Diff].
	engine *engine.Config
}

// Load reads the config in a file.
//
// It fails only if the files cannot be read and merged, or grow past a limit. Other
// mistakes wait for [Config.Check], [Config.Resolve] or another method, so that
// they are reported together with those that only the caller's struct can show.
func Load(file string, options ...Option) (*Config, error) {
	s := newSettings(options)
	return newConfig(engine.Compose(file, s.Options).ResolveOnce(s.overrides))
}

// Parse is [Load] for text that is in memory. Diagnostics call it name, and its relative paths start at the folder of name.
func Parse(name string, text []byte, options ...Option) (*Config, error) {
	s := newSettings(options)
	return newConfig(engine.ComposeText(name, text, s.Options).ResolveOnce(s.overrides))
}

func newConfig(resolved *engine.Config) (*Config, error) {
	c := &Config{engine: resolved}
	if !resolved.IsWhole() {
		return nil, c.Check()
	}
	return c, nil
}

// Check returns the config's errors as [Diagnostics], or nil. It opens no data, and runs only pure constructors.
// Of a sweep it checks every trial, or a sample of 10,000 if there are more, and returns each mistake once.
func (c *Config) Check() error { return c.errorOf(c.engine.AllErrors()) }

// Has reports whether the config has a value at a key path. A default counts, as it does for [Config.ResolveAt].
// So does "${null}", and so does a reference that leads nowhere. For a malformed path, Has returns false.
func (c *Config) Has(path string) bool {
	_, problem := c.engine.Find(path)
	return problem == nil
}

// RunLength returns the number of steps that lint takes the run to have, from [Steps] or [StepsAt], or else
// from the config's run block, or else from a key that the [Project] file names.
// It is 0 if nothing tells the length, or if the key holds 0 or less.
//
// RunLength fails on any mistake in the config, even if [Steps] gives the length. On a sweep it fails with [ErrTrialNotChosen].
func (c *Config) RunLength() (int64, error) {
	checked := c.engine.Check()
	length, problems := checked.Length()
	return length.Steps, c.errorOf(c.engine.Errors(slices.Concat(checked.Errors(), problems)))
}

// errorOf returns errors of the config as [Diagnostics], or nil if there are none.
func (c *Config) errorOf(errs diag.List) error { return errorIn(c.engine.Top, errs...) }
