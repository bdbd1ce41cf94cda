package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// report turns the problems of one or more configs into diagnostics. A mistake in a base that many share comes once.
type report struct {
	findings  []*finding
	byID      map[findingID]*finding
	fileOrder map[string]int
}

type finding struct {
	Diagnostic
	fileOrder int
	heirs     []string // the top files that inherit the mistake
}

type findingID struct {
	file                 string
	span                 tree.Span
	code, key, complaint string
}

func (r *report) add(top *tree.Source, problems diag.List) {
	if r.byID == nil {
		r.byID, r.fileOrder = map[findingID]*finding{}, map[string]int{}
	}
	for _, p := range problems.Tidy() {
		source := cmp.Or(p.Source, top)
		id := identify(source, p)
		f := r.byID[id]
		if f == nil {
			if _, seen := r.fileOrder[id.file]; !seen {
				r.fileOrder[id.file] = len(r.fileOrder)
			}
			f = &finding{Diagnostic: newDiagnostic(top, source, p), fileOrder: r.fileOrder[id.file]}
			r.byID[id], r.findings = f, append(r.findings, f)
		}
		if source != top && !source.IsOverride && (len(f.heirs) == 0 || f.heirs[len(f.heirs)-1] != top.Name) {
			f.heirs = append(f.heirs, top.Name)
		}
	}
}

// identify leaves out the path of the enclosing table, which depends on where a file is extended.
func identify(source *tree.Source, p *diag.Problem) findingID {
	id := findingID{file: compose.ID(source), span: p.Span, code: p.Code, key: p.Path[strings.LastIndex(p.Path, ".")+1:]}
	if source.IsOverride {
		id.file = source.Name
	}
	switch subject, rest, found := strings.Cut(p.Message, ": "); {
	case strings.HasPrefix(p.Message, p.Path):
		id.complaint = p.Message[len(p.Path):]
	case found && (strings.HasPrefix(p.Path, subject) || !strings.Contains(p.Path, ".")):
		id.complaint = rest
	default:
		id.complaint = p.Message
	}
	return id
}

func newDiagnostic(top, source *tree.Source, p *diag.Problem) Diagnostic {
	d := Diagnostic{
		File: source.Name, Severity: SeverityError, Code: p.Code, Path: p.Path, Message: p.Message, Hint: p.Hint,
		Config: top.Name, source: source, cause: p.Err,
	}
	if p.Warning {
		d.Severity = SeverityWarning
	}
	d.Line, d.Column = source.Position(p.Span.Start)
	d.span = tree.Span{Start: p.Span.Start, End: max(p.Span.Start, min(p.Span.End, source.Line(d.Line).End))}
	_, end := source.Position(d.span.End)
	d.EndColumn = max(end, d.Column+1)
	return d
}

func (r *report) diagnostics() Diagnostics {
	slices.SortStableFunc(r.findings, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.fileOrder, b.fileOrder), cmp.Compare(a.span.Start, b.span.Start))
	})
	ds := make(Diagnostics, len(r.findings))
	for i, f := range r.findings {
		if ds[i] = f.Diagnostic; len(f.heirs) > 0 {
			ds[i].Message += " (inherited by " + wording.List(f.heirs, "and") + ")"
		}
	}
	return ds
}

// standalone returns the problems of a file that is no config as an error, or nil.
func standalone(source *tree.Source, problems ...*diag.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	var r report
	r.add(source, problems)
	return r.diagnostics()
}
