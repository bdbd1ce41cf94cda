package config

import (
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/diag"
)

// Lint returns the config's errors and warnings. It opens no data, and runs only pure
// constructors. An unset variable is a warning here, and an error everywhere else.
func (c *Config) Lint() Diagnostics {
	var report diag.Report
	report.Add(c.engine.Top, c.engine.Check().Lint())
	return diagnosticsOf(&report)
}

// Lint lints files, and the TOML files in folders, as [Config.Lint] does.
//
// In a folder it skips hidden folders, and files that have no block and no "@extends".
// A file that another linted file extends need not be complete.
func Lint(paths []string, options ...Option) Diagnostics {
	s := newSettings(options)
	return diagnosticsOf(engine.LintAll(paths, s.Options, s.overrides))
}
