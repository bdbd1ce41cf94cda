package config

import (
	"github.com/regimen/regimen/internal/bridge"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

func init() {
	bridge.Diagnostics = errorIn
	bridge.RefuseUnknown = func() any { return refuseUnknown() }
	bridge.Graph = func(blocks []*bind.Block) any { return &Graph{roots: blocks} }
}

// errorIn returns the problems of a file as [Diagnostics], or nil if there are none.
func errorIn(top *tree.Source, problems ...*diag.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	var report diag.Report
	report.Add(top, problems)
	return diagnosticsOf(&report)
}

func diagnosticsOf(report *diag.Report) Diagnostics {
	findings := report.Findings()
	diagnostics := make(Diagnostics, len(findings))
	for i, finding := range findings {
		diagnostics[i] = newDiagnostic(finding)
	}
	return diagnostics
}

func newDiagnostic(finding *diag.Finding) Diagnostic {
	p := finding.Problem
	source := finding.Source()
	d := Diagnostic{
		File:     source.Name,
		Severity: SeverityError,
		Code:     p.Code,
		Path:     p.Path,
		Message:  finding.Text(),
		Hint:     p.Hint,
		Config:   finding.Top.Name,
		source:   source,
		problem:  p,
	}
	if p.Warning {
		d.Severity = SeverityWarning
	}
	d.Line, d.Column = source.Position(p.Span.Start)

	// A diagnostic shows one line, so a value of several lines is cut at the end of its first.
	end := min(p.Span.End, source.Line(d.Line).End)
	d.span = tree.Span{Start: p.Span.Start, End: max(p.Span.Start, end)}
	_, endColumn := source.Position(d.span.End)
	d.EndColumn = max(endColumn, d.Column+1)
	return d
}
