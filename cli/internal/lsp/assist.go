package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"

	"github.com/regimen/regimen/internal/editor/assist"
)

// cursor is a position in an open document, as package assist takes it.
type cursor struct {
	file   assist.File
	offset int
	text   *text
}

// cursorAt reports false if the document is not open.
func (s state) cursorAt(params protocol.TextDocumentPositionParams) (cursor, bool) {
	d := s.asked(params.TextDocument)
	if d == nil {
		return cursor{}, false
	}
	file := s.workspace.Assist(d.id)
	offset := d.text.offset(params.Position)
	// The engine has less of a text that is too large, or that is no text.
	return cursor{file: file, offset: offset, text: d.text}, offset <= len(file.Source.Text)
}

var itemKinds = map[assist.Kind]protocol.CompletionItemKind{
	assist.Registry:   protocol.CompletionItemKindModule,
	assist.Component:  protocol.CompletionItemKindClass,
	assist.Parameter:  protocol.CompletionItemKindProperty,
	assist.Choice:     protocol.CompletionItemKindEnumMember,
	assist.Key:        protocol.CompletionItemKindVariable,
	assist.Function:   protocol.CompletionItemKindFunction,
	assist.ConfigFile: protocol.CompletionItemKindFile,
	assist.Folder:     protocol.CompletionItemKindFolder,
}

func (s state) completion(_ context.Context, params *protocol.CompletionParams) any {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	at, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return list
	}
	for rank, offer := range at.file.Complete(at.offset) {
		item := protocol.CompletionItem{
			Label:      offer.Label,
			Kind:       itemKinds[offer.Kind],
			Detail:     unlessZero(offer.Detail),
			FilterText: unlessZero(offer.FilterText),
			SortText:   protocol.NewOptional(fmt.Sprintf("%06d", rank)), // Clients sort by this as text.
			TextEdit:   &protocol.TextEdit{Range: at.text.rangeOf(offer.Replace), NewText: offer.NewText},
		}
		if !offer.Doc.IsZero() {
			item.Documentation = markup(offer.Doc, s.client.markdownInItems)
		}
		if offer.Deprecated {
			item.Tags = []protocol.CompletionItemTag{protocol.CompletionItemTagDeprecated}
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func unlessZero(text string) (optional protocol.Optional[string]) {
	if text != "" {
		optional.Set(text)
	}
	return optional
}

func markup(text assist.Text, asMarkdown bool) *protocol.MarkupContent {
	if asMarkdown {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text.Markdown()}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text.Plain()}
}

func (s state) hover(_ context.Context, params *protocol.HoverParams) any {
	at, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil
	}
	hover, ok := at.file.Hover(at.offset)
	if !ok {
		return nil
	}
	return &protocol.Hover{Contents: markup(hover.Text, s.client.markdownInHover), Range: new(at.text.rangeOf(hover.Span))}
}

func (s state) definition(_ context.Context, params *protocol.DefinitionParams) any {
	at, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil
	}
	return s.locations(at.file.Definition(at.offset))
}

func (s state) references(_ context.Context, params *protocol.ReferenceParams) any {
	at, ok := s.cursorAt(params.TextDocumentPositionParams)
	if !ok {
		return nil
	}
	return s.locations(at.file.References(at.offset, params.Context.IncludeDeclaration))
}

func (s state) locations(places []assist.Place) []protocol.Location {
	locator := s.locator()
	locations := make([]protocol.Location, len(places))
	for i, place := range places {
		locations[i] = locator.location(place.Source, place.Span)
	}
	return locations
}

func (s state) inlayHints(_ context.Context, params *protocol.InlayHintParams) any {
	hints := []protocol.InlayHint{}
	d := s.asked(params.TextDocument)
	if d == nil {
		return hints
	}
	start, end := d.text.offset(params.Range.Start), d.text.offset(params.Range.End)
	for _, hint := range s.workspace.Assist(d.id).Hints() {
		if start <= hint.Offset && hint.Offset <= end {
			hints = append(hints, protocol.InlayHint{
				Position:    d.text.position(hint.Offset),
				Label:       protocol.String(hint.Label),
				PaddingLeft: new(true),
			})
		}
	}
	return hints
}
