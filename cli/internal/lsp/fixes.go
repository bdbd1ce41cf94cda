package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/regimen/regimen/internal/syntax/diag"
)

// codeActions returns the fixes of the diagnostics on the lines of a range.
// It ignores the diagnostics that the client sends, which may be those of an older text.
func (s state) codeActions(ctx context.Context, params *protocol.CodeActionParams) any {
	actions := []protocol.CodeAction{}
	d := s.asked(params.TextDocument)
	if d == nil || !wantsQuickFixes(params.Context.Only) {
		return actions
	}
	places := s.locator()
	for _, finding := range s.workspace.Findings(ctx, d.id) {
		fix := finding.Problem.Fix
		if fix == nil || !sharesALine(d.text.rangeOf(finding.Problem.Span), params.Range) {
			continue
		}
		actions = append(actions, protocol.CodeAction{
			Title:       fix.Message,
			Kind:        new(protocol.CodeActionKindQuickFix),
			Diagnostics: []protocol.Diagnostic{places.diagnostic(finding)},
			IsPreferred: new(true),
			Edit:        places.workspaceEdit(fix),
		})
	}
	return actions
}

func wantsQuickFixes(only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.Contains(only, protocol.CodeActionKindQuickFix) || slices.Contains(only, protocol.CodeActionKindEmpty)
}

func sharesALine(a, b protocol.Range) bool {
	return a.Start.Line <= b.End.Line && b.Start.Line <= a.End.Line
}

func (l locator) workspaceEdit(fix *diag.Fix) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, edit := range fix.Edits {
		place := l.location(edit.Source, edit.Span)
		changes[place.URI] = append(changes[place.URI], protocol.TextEdit{Range: place.Range, NewText: edit.NewText})
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}
