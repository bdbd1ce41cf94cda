package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Report merges the problems of one or more configs. A mistake in a base that
// many configs extend is one finding. The zero value is an empty report.
type Report struct {
	findings  []*Finding
	byID      map[findingID]*Finding
	fileOrder map[string]int
}

// Finding is a problem as it is shown.
type Finding struct {
	Problem *Problem
	// Top is the top file of the first config that had the problem.
	Top *tree.Source
	// Heirs are the names of the top files that inherit the problem from a base.
	Heirs []string

	fileOrder int
}

// findingID leaves out the path of the enclosing table, which depends on where a file is extended.
type findingID struct {
	file               string
	span               tree.Span
	code, key, message string
}

// Add adds the problems of the config whose top file is top.
func (r *Report) Add(top *tree.Source, problems List) {
	if r.byID == nil {
		r.byID = map[findingID]*Finding{}
		r.fileOrder = map[string]int{}
	}
	for _, p := range problems.distinct() {
		source := cmp.Or(p.Source, top)
		finding := r.findingOf(p, source, top)
		if source == top || source.IsOverride || source.IsSettings {
			continue
		}
		if last := len(finding.Heirs) - 1; last < 0 || finding.Heirs[last] != top.Name {
			finding.Heirs = append(finding.Heirs, top.Name)
		}
	}
}

// findingOf returns the finding that p belongs to, which is new unless another config had the same mistake.
func (r *Report) findingOf(p *Problem, source, top *tree.Source) *Finding {
	lastKey := p.Path[strings.LastIndex(p.Path, ".")+1:]
	id := findingID{file: source.ID(), span: p.Span, code: p.Code, key: lastKey, message: p.Message}
	if finding := r.byID[id]; finding != nil {
		return finding
	}
	if _, seen := r.fileOrder[id.file]; !seen {
		r.fileOrder[id.file] = len(r.fileOrder)
	}
	finding := &Finding{Problem: p, Top: top, fileOrder: r.fileOrder[id.file]}
	r.byID[id] = finding
	r.findings = append(r.findings, finding)
	return finding
}

// Findings returns all that was added, by file and then by position.
func (r *Report) Findings() []*Finding {
	slices.SortStableFunc(r.findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.fileOrder, b.fileOrder), cmp.Compare(a.Problem.Span.Start, b.Problem.Span.Start))
	})
	return r.findings
}

// Source returns the source in which the finding is shown. That is the top file if a program supplied the value.
func (f *Finding) Source() *tree.Source { return cmp.Or(f.Problem.Source, f.Top) }

// Text returns the problem's message, with the configs that inherit it.
func (f *Finding) Text() string {
	if len(f.Heirs) == 0 {
		return f.Problem.Text()
	}
	return f.Problem.Text() + " (inherited by " + wording.List(f.Heirs, "and") + ")"
}
