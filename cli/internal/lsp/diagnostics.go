package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

func (l locator) diagnostics(findings diag.List) []protocol.Diagnostic {
	diagnostics := make([]protocol.Diagnostic, len(findings))
	for i, finding := range findings {
		diagnostics[i] = l.diagnostic(finding)
	}
	return diagnostics
}

func (l locator) diagnostic(problem *diag.Diagnostic) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range:    l.fileOf(problem.Source).text.underline(problem.Span),
		Severity: protocol.DiagnosticSeverityError,
		Code:     protocol.String(problem.Code),
		Source:   protocol.NewOptional("regimen"),
		Message:  protocol.String(problem.TextWithHint()),
	}
	if problem.Warning {
		d.Severity = protocol.DiagnosticSeverityWarning
	}
	for _, related := range problem.Related {
		if l.client.showsRelated && isFile(related.Source) {
			place := protocol.DiagnosticRelatedInformation{Location: l.location(related.Source, related.Span), Message: related.Message}
			d.RelatedInformation = append(d.RelatedInformation, place)
		}
	}
	return d
}

func isFile(source *tree.Source) bool { return source != nil && !source.IsOverride }
