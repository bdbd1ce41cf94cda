package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/regimen/regimen/internal/syntax/diag"
)

// codeActionParams is [protocol.CodeActionParams] without the client's diagnostics, which may be those of an older text.
type codeActionParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Range        protocol.Range                  `json:"range"`
	Context      struct {
		Only []protocol.CodeActionKind `json:"only"`
	} `json:"context"`
}

// codeActions returns the fixes of the diagnostics on the lines of a range.
func (s state) codeActions(ctx context.Context, params *codeActionParams) any {
	actions := []protocol.CodeAction{}
	d := s.asked(params.TextDocument)
	if d == nil || !s.client.takesCodeActions || !wantsQuickFixes(params.Context.Only) {
		return actions
	}
	places := s.locator()
	for _, finding := range s.workspace.Findings(ctx, d.id) {
		fix := finding.Fix
		if fix == nil || !sharesALine(d.text.rangeOf(finding.Span), params.Range) {
			continue
		}
		actions = append(actions, protocol.CodeAction{
			Title:       fix.Message,
			Kind:        new(protocol.CodeActionKindQuickFix),
			Diagnostics: []protocol.Diagnostic{places.diagnostic(finding)},
			IsPreferred: new(fix.Safe),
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
