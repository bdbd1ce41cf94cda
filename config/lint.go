package config

import (
	"context"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/workspace"
)

// Lint returns the config's errors and warnings. It opens no data, and runs only pure
// constructors. An unset variable is a warning here, and an error everywhere else.
// Of a sweep it lints the trials that [Config.Check] checks, and warns of two that have one fingerprint.
func (c *Config) Lint() Diagnostics {
	return diagnosticsOf(diag.Reported(c.engine.Top, c.engine.Lint(context.Background())))
}

// Lint lints files, and the TOML files and plain files in folders, as [Config.Lint] does.
//
// In a folder it skips hidden folders, what git ignores, and files that have no block and no "@extends".
// A file that another linted file extends need not be complete.
func Lint(paths []string, options ...Option) Diagnostics {
	return diagnosticsOf(workspace.Lint(paths, settingsOf(options)).Diagnostics)
}

// FixResult is what [FixAll] made of the files.
type FixResult struct {
	// Files are the files that have changed.
	Files []FixedFile
	// Notes are sentences for the user, such as that a fix was not made because it would change another config.
	Notes []string
}

// FixedFile is the new content of a file.
type FixedFile struct {
	Name string
	// Data has the file's own encoding and line endings.
	Data []byte
	// Mended are the errors that the fixes have removed.
	Mended Diagnostics
}

// FixAll makes the safe fixes of the errors that [Lint] finds, until none is left, and returns the
// new content of the files. It writes nothing itself.
//
// It makes no fix that would change the meaning of a config which does not have the error, such as one that
// extends the file and runs. It looks for those among the paths, and in the file's git checkout or project.
func FixAll(paths []string, options ...Option) FixResult {
	fixed := workspace.Fix(paths, settingsOf(options))
	result := FixResult{Notes: fixed.Notes}
	for _, file := range fixed.Files {
		result.Files = append(result.Files, FixedFile{Name: file.Name, Data: file.Data, Mended: diagnosticsOf(file.Mended)})
	}
	return result
}
