// Package diag collects the mistakes that the stages find.
package diag

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// The stable codes of errors, and of the warnings that belong to no component.
const (
	Unreadable        = "unreadable"
	Encoding          = "encoding"
	Syntax            = "syntax"
	DuplicateKey      = "duplicate-key"
	Limit             = "limit"
	BadExtends        = "bad-extends"
	BadOverride       = "bad-override"
	BadReference      = "bad-reference"
	DanglingReference = "dangling-reference"
	Cycle             = "cycle"
	Calc              = "calc"
	UnsetEnv          = "unset-env"
	BadBlock          = "bad-block"
	UnknownRegistry   = "unknown-registry"
	UnknownName       = "unknown-name"
	UnknownParameter  = "unknown-parameter"
	MissingParameter  = "missing-parameter"
	WrongType         = "wrong-type"
	BadValue          = "bad-value"
	BuildFailed       = "build-failed"
	BadDeclaration    = "bad-declaration"
	Unconvertible     = "unconvertible"
	Deprecated        = "deprecated"
	NearMiss          = "near-miss"
)

// Problem is one mistake, or one warning.
type Problem struct {
	Source  *tree.Source // nil if a program supplied the value
	Span    tree.Span
	Warning bool
	Code    string
	Path    string
	Message string
	Hint    string
	Err     error // what a component's own code returned, if that is the problem
	// Incomplete marks something absent, which a config that extends this one may supply.
	Incomplete bool
	// Cause, if set, is the same in problems that are one mistake seen from several keys.
	Cause Cause
}

// Cause is a complaint about the value written at one place.
type Cause struct {
	Origin    tree.Origin
	Complaint string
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
	p.Span.End = max(p.Span.End, n.Origin.Value.End)
	return p
}

// WithHint sets the hint and returns p.
func (p *Problem) WithHint(hint string) *Problem {
	p.Hint = hint
	return p
}

// List is the problems of one config.
type List []*Problem

// Add appends p and returns it.
func (l *List) Add(p *Problem) *Problem {
	*l = append(*l, p)
	return p
}

// HasErrors reports whether any problem is more than a warning.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(p *Problem) bool { return !p.Warning })
}

// Without returns a list that lacks the problems that drop accepts.
func (l List) Without(drop func(*Problem) bool) List { return slices.DeleteFunc(slices.Clone(l), drop) }

// Tidy returns the problems in file order, each once.
func (l List) Tidy() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(a.order(), b.order()), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	seen := make(map[Cause]bool, len(l))
	return slices.DeleteFunc(sorted, func(p *Problem) bool {
		cause := p.Cause
		if cause.Origin.Source == nil {
			cause = Cause{tree.Origin{Source: p.Source, Key: p.Span}, p.Message}
		}
		repeated := seen[cause]
		seen[cause] = true
		return repeated
	})
}

func (p *Problem) order() int {
	if p.Source == nil {
		return 0
	}
	return p.Source.Order
}
