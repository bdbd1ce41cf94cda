package config

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
)

// This file is the frozen face of [diag.Diagnostic], which is free to change and which all our own code uses.

// Severity is how bad a [Diagnostic] is.
type Severity string

// The severities.
const (
	// SeverityError is a mistake that keeps the config from building.
	SeverityError Severity = "error"
	// SeverityWarning is one that lets it build, and may waste the run.
	SeverityWarning Severity = "warning"
)

// Diagnostic is one mistake in a config.
type Diagnostic struct {
	// File is the file that wrote the mistake or, after "--set ", the override.
	File string `json:"file"`
	// Line and Column count from 1, columns in characters.
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	// Code is stable, such as "unknown-parameter".
	Code string `json:"code"`
	// Path is the key path, or "" if the mistake has none.
	Path    string `json:"path"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// EndColumn is the column after the place, on the same line.
	EndColumn int `json:"-"`
	// Config is the top file of the config in which the mistake was found.
	Config string `json:"-"`

	found *diag.Diagnostic // nil if the caller made the diagnostic
}

// public turns the engine's diagnostics into [Diagnostics], and leaves any other error as it is.
func public(err error) error {
	if list, ok := errors.AsType[diag.List](err); ok {
		return diagnosticsOf(list)
	}
	return err
}

func diagnosticsOf(list diag.List) Diagnostics {
	diagnostics := make(Diagnostics, len(list))
	for i, p := range list {
		diagnostics[i] = Diagnostic{
			File: p.At.File, Line: p.At.Line, Column: p.At.Column, EndColumn: p.At.EndColumn, Config: p.Top.Name,
			Severity: Severity(p.Severity()), Code: p.Code, Path: p.Path, Message: p.Text(), Hint: p.Hint, found: p,
		}
	}
	return diagnostics
}

// private returns the engine's form of the fields, which the caller may have changed.
func (d Diagnostic) private() *diag.Diagnostic {
	found := cmp.Or(d.found, &diag.Diagnostic{})
	return &diag.Diagnostic{
		At:      diag.Place{File: d.File, Line: d.Line, Column: d.Column},
		Warning: d.Severity == SeverityWarning, Code: d.Code, Message: d.Message, Hint: d.Hint,
		Source: found.Source, Span: found.Span, Err: found.Err, Fix: found.Fix,
	}
}

// Error returns the diagnostic on one line.
func (d Diagnostic) Error() string { return d.private().String() }

// Unwrap returns the error of a constructor or of the file system, if one is behind the diagnostic.
func (d Diagnostic) Unwrap() error { return d.private().Err }

// Fix is a change of text that mends a mistake.
type Fix struct {
	// Message says what the change does, such as "write total_steps".
	Message string
	// Edits are all in one file. They do not overlap, and are to be made together.
	Edits []Edit
	// Safe is set if the fix mends an error of spelling or syntax, and nothing else can have been meant.
	// It speaks for this config alone. [FixAll] also checks the other configs that read the file.
	Safe bool
}

// Edit replaces the text at a place.
type Edit struct {
	Place   Place
	NewText string
}

// Place is a range of text in a file.
type Place struct {
	// File is named as in a [Diagnostic].
	File string
	// Line and Column are those of the first character. They count from 1, columns in characters.
	Line, Column int
	// EndLine and EndColumn are the position after the last character. An empty range ends where it starts.
	EndLine, EndColumn int
}

// Fix returns the change that the hint asks for, if the hint names one right edit of a file.
func (d Diagnostic) Fix() (Fix, bool) {
	found := d.private().Fix
	if found == nil {
		return Fix{}, false
	}
	fix := Fix{Message: found.Message, Safe: found.Safe}
	for _, edit := range found.Edits {
		fix.Edits = append(fix.Edits, Edit{Place: Place(diag.PlaceOf(edit.Source, edit.Span)), NewText: edit.NewText})
	}
	return fix, true
}

// Diagnostics is all the mistakes of a config, in file order. As an error, [errors.As] finds it, or its first [Diagnostic].
type Diagnostics []Diagnostic

// Error returns one line for each diagnostic. [Diagnostics.Render] also shows the source.
func (ds Diagnostics) Error() string { return ds.private().Error() }

// RenderOptions adjusts [Diagnostics.Render].
type RenderOptions struct {
	// Color adds a terminal's colour codes.
	Color bool
}

// Render writes each diagnostic as a compiler would, with its source line and the place underlined.
func (ds Diagnostics) Render(w io.Writer, options RenderOptions) error {
	return ds.private().Render(w, options.Color)
}

func (ds Diagnostics) private() (list diag.List) {
	for _, d := range ds {
		list.Add(d.private())
	}
	return list
}

// Unwrap returns each diagnostic.
func (ds Diagnostics) Unwrap() []error {
	errs := make([]error, len(ds))
	for i, d := range ds {
		errs[i] = d
	}
	return errs
}

// HasErrors reports whether any diagnostic is more than a warning.
func (ds Diagnostics) HasErrors() bool {
	return slices.ContainsFunc(ds, func(d Diagnostic) bool { return d.Severity == SeverityError })
}
