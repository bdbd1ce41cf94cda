package config

import (
	"encoding/json"

	"github.com/regimen/regimen/internal/engine"
)

// ErrTrialNotChosen is wrapped by the error of building, exporting or comparing
// a config that is a sweep. Choose a trial with [Config.Trial] first.
var ErrTrialNotChosen = engine.ErrTrialNotChosen

// Trial makes [Load] and [Parse] give trial n of a sweep, as [Config.Trial] does, and lint look at that trial alone.
func Trial(n int64) Option { return Option{func(s *settings) { s.Trial = &n }} }

// Sample makes [Config.Check] and lint look at no more than 10,000 trials of a sweep, so they may miss a mistake.
// Without it they check every trial, and refuse a sweep of more than 100,000.
func Sample() Option { return Option{func(s *settings) { s.Sample = true }} }

// Trials returns the number of trials of a sweep, at once and without checking them. A sweep has at least 1.
// Any other config has 0, and so has a trial. The error is for a mistake in the sweep's own block.
func (c *Config) Trials() (int64, error) {
	count, err := c.engine.Trials()
	return count, public(err)
}

// Trial returns trial n of a sweep, counting from 0: the config with that trial's values set, and without
// the sweep's block. It reads no file again. As with [Load], mistakes in the trial wait for [Config.Check].
func (c *Config) Trial(n int64) (*Config, error) { return newConfig(c.engine.Trial(n)) }

// TrialValue is a value that a trial gives a key.
type TrialValue struct {
	// Path is the key path, as the sweep spells it.
	Path string
	// TOML and JSON are the value on one line, with the files that it extends merged in and its references as they are written.
	TOML string
	JSON json.RawMessage
}

// TrialValues returns the values that a trial sets, sorted by path. It returns nil for any other config.
func (c *Config) TrialValues() (values []TrialValue) {
	for _, value := range c.engine.TrialValues() {
		values = append(values, TrialValue(value))
	}
	return values
}
