package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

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

	source  *tree.Source
	span    tree.Span
	problem *diag.Problem
}

// Error returns the diagnostic on one line.
func (d Diagnostic) Error() string {
	text := fmt.Sprintf("%s: %s: %s [%s]", d.place(), d.Severity, d.Message, d.Code)
	if d.Hint != "" {
		text += "; " + d.Hint
	}
	return wording.Printable(text)
}

// Unwrap returns the error of a constructor or of the file system, if one is behind the diagnostic.
func (d Diagnostic) Unwrap() error {
	if d.problem == nil {
		return nil
	}
	return d.problem.Err
}

// InOverride reports whether the mistake is in an override. File then names the override, and no file.
func (d Diagnostic) InOverride() bool { return d.source != nil && d.source.IsOverride }

func (d Diagnostic) place() string {
	if d.InOverride() {
		return d.File
	}
	return fmt.Sprintf("%s:%d:%d", d.File, d.Line, d.Column)
}

// Diagnostics is all the mistakes of a config, in file order. As an error, [errors.As] finds it, or its first [Diagnostic].
type Diagnostics []Diagnostic

// Error returns one line for each diagnostic. [Diagnostics.Render] also shows the source.
func (ds Diagnostics) Error() string {
	lines := make([]string, len(ds))
	for i, d := range ds {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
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
