package lsp

import (
	"slices"

	"go.lsp.dev/protocol"
)

// abilities is what the client has said that it can do.
type abilities struct {
	encoding                          protocol.PositionEncodingKind
	showsRelated                      bool
	markdownInHover, markdownInItems  bool
	watchesFiles, refreshesInlayHints bool
}

func abilitiesOf(client protocol.ClientCapabilities) abilities {
	text := orZero(client.TextDocument)
	workspace := orZero(client.Workspace)
	return abilities{
		encoding:            chooseEncoding(orZero(client.General).PositionEncodings),
		showsRelated:        orZero(orZero(text.PublishDiagnostics).RelatedInformation),
		markdownInHover:     prefersMarkdown(orZero(text.Hover).ContentFormat),
		markdownInItems:     prefersMarkdown(orZero(orZero(text.Completion).CompletionItem).DocumentationFormat),
		watchesFiles:        orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
		refreshesInlayHints: orZero(orZero(workspace.InlayHint).RefreshSupport),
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

func orZero[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}
