// Package diag records the mistakes that the stages find.
//
// Everything that a later step may need to know about a mistake is a field of [Problem].
// Messages and hints are for people alone, so their wording can change freely.
package diag

import (
	"fmt"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Problem is one mistake, or one warning.
type Problem struct {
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
	// Trial is the number of the sweep's trial that has the problem, or nil.
	Trial *int64
	// Cause, if set, is the same in problems that are one mistake seen from several keys.
	Cause Cause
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
func In(source *tree.Source, span tree.Span, code, format string, args ...any) *Problem {
	return &Problem{Source: source, Span: span, Code: code, Message: fmt.Sprintf(format, args...)}
}

// AtKey returns an error at a node's key.
func AtKey(n *tree.Node, code, format string, args ...any) *Problem {
	p := In(n.Origin.Source, n.Origin.Key, code, format, args...)
	p.Path = n.Path()
	return p
}

// AtValue returns an error that runs from a node's key to the end of its value.
func AtValue(n *tree.Node, code, format string, args ...any) *Problem {
	p := AtKey(n, code, format, args...)
	p.Span = n.Origin.Whole()
	return p
}

// Text returns the whole message.
func (p *Problem) Text() string {
	if p.Trial != nil {
		return fmt.Sprintf("%s%s (in trial %d)", p.Lead, p.Message, *p.Trial)
	}
	return p.Lead + p.Message
}

// About makes a key path the subject of the message, as in "lr.rate must be a number".
func (p *Problem) About(path string) *Problem {
	p.Lead = path + " "
	return p
}

// Under puts a key path before the message, as in "lr: the rate never decays".
func (p *Problem) Under(path string) *Problem {
	p.Lead = path + ": "
	return p
}

// AsWarning makes p a warning.
func (p *Problem) AsWarning() *Problem {
	p.Warning = true
	return p
}

// WithHint sets the hint.
func (p *Problem) WithHint(hint string) *Problem {
	p.Hint = hint
	return p
}

// WithRelated adds the place at which n is written, unless nothing wrote it.
func (p *Problem) WithRelated(n *tree.Node, message string) *Problem {
	if n.Origin.Source != nil && !n.IsDefault {
		p.Related = append(p.Related, Related{Source: n.Origin.Source, Span: n.Origin.Whole(), Message: message})
	}
	return p
}
