package lsp

import (
	"encoding/json"
	"slices"

	"go.lsp.dev/protocol"
)

// abilities is what the client has said that it can do.
type abilities struct {
	encoding                          protocol.PositionEncodingKind
	showsRelated, takesCodeActions    bool
	markdownInHover, markdownInItems  bool
	watchesFiles, refreshesInlayHints bool
}

// capabilities is the part of [protocol.ClientCapabilities] that the server heeds.
type capabilities struct {
	General struct {
		PositionEncodings []protocol.PositionEncodingKind
	}
	TextDocument struct {
		PublishDiagnostics struct{ RelatedInformation bool }
		CodeAction         struct{ CodeActionLiteralSupport any }
		Hover              struct{ ContentFormat []protocol.MarkupKind }
		Completion         struct {
			CompletionItem struct{ DocumentationFormat []protocol.MarkupKind }
		}
	}
	Workspace struct {
		DidChangeWatchedFiles struct{ DynamicRegistration bool }
		InlayHint             struct{ RefreshSupport bool }
	}
}

// abilitiesOf reads a client's capabilities. One of the wrong type counts as absent, and is no reason
// to refuse the client. For example, those written in Lua often send an empty object as [].
func abilitiesOf(raw json.RawMessage) abilities {
	var client capabilities
	_ = json.Unmarshal(raw, &client) // It goes on after a value of the wrong type.
	return abilities{
		encoding:            chooseEncoding(client.General.PositionEncodings),
		showsRelated:        client.TextDocument.PublishDiagnostics.RelatedInformation,
		takesCodeActions:    client.TextDocument.CodeAction.CodeActionLiteralSupport != nil,
		markdownInHover:     prefersMarkdown(client.TextDocument.Hover.ContentFormat),
		markdownInItems:     prefersMarkdown(client.TextDocument.Completion.CompletionItem.DocumentationFormat),
		watchesFiles:        client.Workspace.DidChangeWatchedFiles.DynamicRegistration,
		refreshesInlayHints: client.Workspace.InlayHint.RefreshSupport,
	}
}

// chooseEncoding returns the first of the client's encodings that the server knows. Every client knows UTF-16.
func chooseEncoding(offered []protocol.PositionEncodingKind) protocol.PositionEncodingKind {
	known := []protocol.PositionEncodingKind{
		protocol.PositionEncodingKindUTF8, protocol.PositionEncodingKindUTF16, protocol.PositionEncodingKindUTF32,
	}
	for _, encoding := range offered {
		if slices.Contains(known, encoding) {
			return encoding
		}
	}
	return protocol.PositionEncodingKindUTF16
}

// prefersMarkdown takes the client's formats, which are in its order of preference.
func prefersMarkdown(formats []protocol.MarkupKind) bool {
	return len(formats) > 0 && formats[0] == protocol.MarkupKindMarkdown
}
