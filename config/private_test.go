package config

import (
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/thinccfg"
	"github.com/regimen/regimen/internal/workspace"
)

// This file lends the tests what only the commands use, so that those tests can share this package's helpers.

func (c *Config) Has(path string) bool { return c.engine.Check().Has(path) }

func (c *Config) RunLength() (int64, error) {
	steps, err := c.engine.Check().RunLength()
	return steps, public(err)
}

func (d Diagnostic) Found() *diag.Diagnostic { return d.found }

func Convert(name string, text []byte) ([]byte, error) {
	converted, err := thinccfg.Convert(name, text)
	return converted, public(err)
}

func LintFiles(paths []string, options ...Option) workspace.Linted {
	return workspace.Lint(paths, settingsOf(options))
}
