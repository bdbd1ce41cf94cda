package config

import "github.com/regimen/regimen/internal/engine"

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
	s := newSettings(options)
	fixed := engine.FixAll(paths, s.Options, s.overrides)
	result := FixResult{Notes: fixed.Notes}
	for _, file := range fixed.Files {
		var mended Diagnostics
		for _, finding := range file.Mended {
			mended = append(mended, newDiagnostic(finding))
		}
		result.Files = append(result.Files, FixedFile{Name: file.Name, Data: file.Data, Mended: mended})
	}
	return result
}
