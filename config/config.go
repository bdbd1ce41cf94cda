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
	"context"

	"github.com/regimen/regimen/internal/catalog/declare"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/registry"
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
	return newConfig(workspace.Load(file, settingsOf(options)))
}

// Parse is [Load] for text that is in memory. Diagnostics call it name, and its relative paths start at the folder of name.
func Parse(name string, text []byte, options ...Option) (*Config, error) {
	return newConfig(workspace.Parse(name, text, settingsOf(options)))
}

func newConfig(resolved *engine.Config) (*Config, error) {
	c := &Config{engine: resolved}
	if !resolved.IsWhole() {
		return nil, c.Check()
	}
	return c, nil
}

// Check returns the config's errors as [Diagnostics], or nil. It opens no data, and runs only pure constructors.
// Of a sweep it checks every trial, and returns each mistake once. For a very large sweep, see [Sample].
func (c *Config) Check() error { return public(c.engine.Err()) }

// WithData returns the config with its data read, as far as its values depend on that. The length of a sampled.v1 run
// does. The result's [Config.Lint], [Config.TOML] and [Config.JSON] know those values, and its fingerprint is unchanged.
// [Config.Resolve] reads the data by itself, so only a program that resolves several times, or has sizes to give, needs this.
//
// Sizes has a samplers.Dataset for each block of given.v1, by its key path. It replaces what an earlier call gave.
// Building a value that needs sizes which were not given is an error that wraps [registry.ErrNeedsData].
func (c *Config) WithData(ctx context.Context, sizes map[string]any) (*Config, error) {
	checked := c.withoutData().WithData(ctx, sizes)
	if err := checked.Err(); err != nil {
		return nil, public(err)
	}
	return &Config{engine: checked.Config()}, nil
}

func (c *Config) withoutData() *engine.Checked { return c.engine.WithoutData().Check() }

// Declare adds components that live in another language to set, all or none. They get the same
// errors and defaults as the rest, and are never built. Diagnostics call the text name.
//
//	[optimizers."Adam.v1"]
//	doc = "Adam, with decoupled weight decay."
//	params.learn_rate = { type = "@schedules", default = 0.001 }
//	params.beta1 = { type = "float", default = 0.9, validate = "gte=0,lt=1" }
//
// Where set has a plugin's component of a declared name, that component stays, and a declaration that differs
// from it is an error. docs/reference/declarations.md describes every key.
func Declare(set *registry.Set, name string, text []byte) error {
	source := &tree.Source{Name: name}
	return public(diag.Error(source, declare.File(catalogOf(set), source, text)...))
}
