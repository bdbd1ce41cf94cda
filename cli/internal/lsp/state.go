package lsp

import (
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/regimen/regimen/internal/editor"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// state is a session at one moment. Nothing that it points to ever changes.
type state struct {
	client    abilities
	folders   []string
	workspace *editor.Snapshot
	// documents are those that are open, the last edited first.
	documents []*document
}

// document is one version of an open text. For a closed file, only its uri and its text are set.
type document struct {
	// uri is spelt as the client spells it, and key as the protocol's library does.
	uri, key uri.URI
	path, id string
	version  int32
	text     *text
}

func (d *document) isOpen() bool { return d.key != "" }

// document returns the open document with a key, or nil.
func (s state) document(key uri.URI) *document {
	return s.firstDocument(func(d *document) bool { return d.key == key })
}

// documentOf returns the open document of the file with an ID, or nil.
// A link can give one file two documents, of which the last edited counts.
func (s state) documentOf(id string) *document {
	return s.firstDocument(func(d *document) bool { return d.id == id })
}

// asked returns the document that a request is about, or nil if it is not open or does not count.
func (s state) asked(about protocol.TextDocumentIdentifier) *document {
	d := s.document(about.URI)
	if d == nil || s.documentOf(d.id).text.content != d.text.content {
		return nil
	}
	return d
}

func (s state) firstDocument(matches func(*document) bool) *document {
	if i := slices.IndexFunc(s.documents, matches); i >= 0 {
		return s.documents[i]
	}
	return nil
}

// locator turns the engine's places into the client's. It serves one goroutine.
type locator struct {
	state
	files map[*tree.Source]*document
}

func (s state) locator() locator { return locator{state: s, files: map[*tree.Source]*document{}} }

// fileOf returns the open document of a source, or else one that stands for the file on disk.
func (l locator) fileOf(source *tree.Source) *document {
	if l.files[source] == nil {
		file := l.documentOf(source.ID())
		if file == nil {
			file = &document{uri: l.uriOfClosed(source.ID()), text: newText(source.Text, l.client.encoding)}
		}
		l.files[source] = file
	}
	return l.files[source]
}

func (l locator) location(source *tree.Source, span tree.Span) protocol.Location {
	file := l.fileOf(source)
	return protocol.Location{URI: file.uri, Range: file.text.rangeOf(span)}
}

func (s state) uriOfClosed(id string) uri.URI {
	var openPaths []string
	for _, d := range s.documents {
		openPaths = append(openPaths, d.path)
	}
	return uri.File(s.workspace.PathOf(id, openPaths))
}
