// Package diag has the one type for a mistake in a config, from the reader to the terminal.
//
// A stage makes a [Diagnostic] and adds it to its config's [List]. A [Report] merges the lists of one or
// more configs, and gives each diagnostic its line and column. The result can be rendered or returned as an error.
//
// Everything that a later step may need to know about a mistake is a field of the diagnostic.
// Messages and hints are for people alone, so their wording can change freely.
package diag

import (
	"fmt"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Diagnostic is one mistake, or one warning.
type Diagnostic struct {
	Source  *tree.Source // nil if a program supplied the value
	Span    tree.Span
	Warning bool
	Code    string
	Path    string

	// Lead and Message together are the sentence that is shown. Lead is the opening words that name
	// the key. It is kept apart since one line of a base has another key path wherever it is extended.
	Lead, Message string
	Hint          string
	// HintIsGuess marks a hint that takes a bare word for text that lacks its quotes.
	HintIsGuess bool
	// Related are other places that have a part in the mistake.
	Related []Related
	// Fix is set if the hint names one edit.
	Fix *Fix

	// Err is what a component's own code or the file system returned, if that is the problem.
	Err error
	// Incomplete marks something absent, which a config that extends this one may supply.
	Incomplete bool
	// LacksChoice marks a group that has no choice yet. Unlike other absences, that is no result of a file that was not read.
	LacksChoice bool
	// Trial is the number of the sweep's trial that has the problem, or nil.
	Trial *int64
	// Choice is the part of a group with which the config has the problem, if that lies in another file.
	Choice string
	// Cause, if set, is the same in problems that are one mistake seen from several keys.
	Cause Cause

	// At is where the diagnostic is shown. A [Report] sets it, and the fields below.
	At Place
	// Top is the top file of the first config that had the mistake.
	Top *tree.Source
	// Heirs are the names of the top files that inherit the mistake from a base.
	Heirs     []string
	fileOrder int
}

// Place is a range of text. Lines and columns count from 1, columns in characters, and the end is past the last one.
type Place struct {
	File               string
	Line, Column       int
	EndLine, EndColumn int
}

// PlaceOf returns the place of a span of a source.
func PlaceOf(source *tree.Source, span tree.Span) Place {
	place := Place{File: source.Name}
	place.Line, place.Column = source.Position(span.Start)
	place.EndLine, place.EndColumn = source.Position(span.End)
	return place
}

// Cause is a complaint about the value written at one place.
type Cause struct {
	Origin    tree.Origin
	Complaint string
}

// Related is a further place that explains a problem, such as the definition of a value.
type Related struct {
	Source  *tree.Source
	Span    tree.Span
	Message string
}

// In returns an error at a span of a source.
func In(source *tree.Source, span tree.Span, code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Source: source, Span: span, Code: code, Message: fmt.Sprintf(format, args...)}
}

// AtKey returns an error at a node's key.
func AtKey(n *tree.Node, code, format string, args ...any) *Diagnostic {
	p := In(n.Origin.Source, n.Origin.Key, code, format, args...)
	p.Path = n.Path()
	return p
}

// AtValue returns an error that runs from a node's key to the end of its value.
func AtValue(n *tree.Node, code, format string, args ...any) *Diagnostic {
	p := AtKey(n, code, format, args...)
	p.Span = n.Origin.Whole()
	return p
}

// Text returns the whole message.
func (p *Diagnostic) Text() string {
	text := p.Lead + p.Message
	if p.Trial != nil {
		text += fmt.Sprintf(" (in trial %d)", *p.Trial)
	}
	if p.Choice != "" {
		text += " (with the part " + wording.Printable(p.Choice) + ")"
	}
	if len(p.Heirs) > 0 {
		text += " (inherited by " + wording.List(p.Heirs, "and") + ")"
	}
	return text
}

// TextWithHint returns the message with the hint on a second line, for a tool that has one field for both.
func (p *Diagnostic) TextWithHint() string {
	if p.Hint == "" {
		return p.Text()
	}
	return p.Text() + "\nhint: " + p.Hint
}

// Severity returns "error" or "warning".
func (p *Diagnostic) Severity() string {
	if p.Warning {
		return "warning"
	}
	return "error"
}

// InOverride reports whether the mistake is in an override, which is no file and has no lines.
func (p *Diagnostic) InOverride() bool { return p.Source != nil && p.Source.IsOverride }

// About makes a key path the subject of the message, as in "lr.rate must be a number".
func (p *Diagnostic) About(path string) *Diagnostic {
	p.Lead = path + " "
	return p
}

// Under puts a key path before the message, as in "lr: the rate never decays".
func (p *Diagnostic) Under(path string) *Diagnostic {
	p.Lead = path + ": "
	return p
}

// AsWarning makes p a warning.
func (p *Diagnostic) AsWarning() *Diagnostic {
	p.Warning = true
	return p
}

// WithHint sets the hint.
func (p *Diagnostic) WithHint(hint string) *Diagnostic {
	p.Hint = hint
	return p
}

// WithRelated adds the place at which n is written, unless nothing wrote it.
func (p *Diagnostic) WithRelated(n *tree.Node, message string) *Diagnostic {
	if n.Origin.Source != nil && !n.IsDefault {
		p.Related = append(p.Related, Related{Source: n.Origin.Source, Span: n.Origin.Whole(), Message: message})
	}
	return p
}
