package diag

import (
	"cmp"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// List is some diagnostics. It is an error only once it has been through a [Report]; see [Error].
type List []*Diagnostic

// Add appends p and returns it.
func (l *List) Add(p *Diagnostic) *Diagnostic {
	*l = append(*l, p)
	return p
}

// HasErrors reports whether any problem is more than a warning.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(p *Diagnostic) bool { return !p.Warning })
}

// Without returns a list that lacks the problems that drop accepts.
func (l List) Without(drop func(*Diagnostic) bool) List {
	return slices.DeleteFunc(slices.Clone(l), drop)
}

// distinct returns the problems in file order, with one for each cause.
func (l List) distinct() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.sourceOrder(), b.sourceOrder()), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	seen := make(map[Cause]bool, len(l))
	return slices.DeleteFunc(sorted, func(p *Diagnostic) bool {
		cause := p.Cause
		if cause.Origin.Source == nil {
			cause = Cause{Origin: tree.Origin{Source: p.Source, Key: p.Span}, Complaint: p.Text()}
		}
		repeated := seen[cause]
		seen[cause] = true
		return repeated
	})
}

func (p *Diagnostic) sourceOrder() int {
	if p.Source == nil {
		return 0
	}
	return p.Source.Order
}
