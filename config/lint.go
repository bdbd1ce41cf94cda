package config

import (
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/diag"
)

// Lint returns the config's errors and warnings. It opens no data, and runs only pure
// constructors. An unset variable is a warning here, and an error everywhere else.
// Of a sweep it lints the trials that [Config.Check] checks, and warns of two that have one fingerprint.
func (c *Config) Lint() Diagnostics {
	var report diag.Report
	report.Add(c.engine.Top, c.engine.Check().Lint())
	return diagnosticsOf(&report)
}

// Lint lints files, and the TOML files in folders, as [Config.Lint] does.
//
// In a folder it skips hidden folders, what git ignores, and files that have no block and no "@extends".
// A file that another linted file extends need not be complete.
func Lint(paths []string, options ...Option) Diagnostics {
	return LintFiles(paths, options...).Diagnostics
}

// LintResult is what [LintFiles] found, and where it looked.
type LintResult struct {
	Diagnostics Diagnostics
	// Checked are the files that were linted.
	Checked []string
	// Skipped are the TOML files in a folder that have no block and no "@extends".
	Skipped []string
	// Notes are sentences for the user, such as that only a sample of a sweep's trials was checked.
	Notes []string
}

// LintFiles is [Lint] for callers that must tell a clean result from one in which nothing was checked.
func LintFiles(paths []string, options ...Option) LintResult {
	s := newSettings(options)
	linted := engine.LintAll(paths, s.Options, s.overrides)
	return LintResult{Diagnostics: diagnosticsOf(&linted.Report), Checked: linted.Checked, Skipped: linted.Skipped, Notes: linted.Notes}
}
