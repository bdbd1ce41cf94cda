package lsp

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/regimen/regimen/internal/editor"
)

// openParams is [protocol.DidOpenTextDocumentParams] with the URI as it was sent. The library would respell it.
type openParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int32  `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
}

func (s *server) didOpen(params *openParams) error {
	item := params.TextDocument
	key, err := uri.ParseStrict(item.URI)
	if err != nil {
		return fmt.Errorf("cannot open the document: %w", err)
	}
	if reopened := s.state.document(key); reopened != nil {
		s.close(reopened)
	}
	path := s.state.pathOf(key)
	opened := &document{
		uri:     uri.URI(item.URI),
		key:     key,
		path:    path,
		id:      editor.ID(path),
		version: item.Version,
		text:    newText(item.Text, s.state.client.encoding),
	}
	s.state.workspace = s.state.workspace.Open(opened.id, item.Text)
	s.touch(opened)
	return nil
}

// pathOf returns the path of a document. One that is no file, such as untitled:1, is taken to lie
// in the workspace's first folder, or else in the working directory, under a name that no file has.
func (s state) pathOf(key uri.URI) string {
	if key.IsFile() {
		return key.FsPath()
	}
	name := url.PathEscape(string(key)) + ".toml"
	if len(s.folders) > 0 {
		return filepath.Join(s.folders[0], name)
	}
	return filepath.FromSlash(editor.ID(name))
}

var errNotOpen = errors.New("the document is not open")

// changeParams is [protocol.DidChangeTextDocumentParams] with a range that may be null.
// The library would take that for the start of the text.
type changeParams struct {
	TextDocument   protocol.VersionedTextDocumentIdentifier `json:"textDocument"`
	ContentChanges []struct {
		Range *protocol.Range `json:"range"`
		Text  string          `json:"text"`
	} `json:"contentChanges"`
}

func (s *server) didChange(params *changeParams) error {
	before := s.state.document(params.TextDocument.URI)
	if before == nil {
		return errNotOpen
	}
	after := *before
	after.version = params.TextDocument.Version
	for _, change := range params.ContentChanges {
		if change.Range != nil {
			after.text = after.text.replaced(*change.Range, change.Text)
		} else {
			after.text = newText(change.Text, s.state.client.encoding)
		}
	}
	s.state.workspace = s.state.workspace.Edit(after.id, after.text.content)
	s.touch(&after)
	return nil
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) error {
	saved := s.state.document(params.TextDocument.URI)
	if saved == nil {
		return s.didChangeWatchedFiles(nil)
	}
	// Unlike an edit, opening reads the disk anew. Some clients give no other sign that it may have changed.
	s.state.workspace = s.state.workspace.Open(saved.id, saved.text.content)
	s.touch(saved)
	return nil
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) error {
	closed := s.state.document(params.TextDocument.URI)
	if closed == nil {
		return errNotOpen
	}
	s.close(closed)
	s.publisher.start(s.state, "")
	return nil
}

func (s *server) close(closed *document) {
	s.state.documents = s.state.documentsBut(closed.key)
	if twin := s.state.documentOf(closed.id); twin != nil {
		s.state.workspace = s.state.workspace.Open(twin.id, twin.text.content)
	} else {
		s.state.workspace = s.state.workspace.Close(closed.id)
	}
}

// touch makes a document the last edited, and has its diagnostics published.
func (s *server) touch(d *document) {
	s.state.documents = slices.Insert(s.state.documentsBut(d.key), 0, d)
	s.publisher.start(s.state, d.id)
}

func (s state) documentsBut(key uri.URI) []*document {
	return slices.DeleteFunc(slices.Clone(s.documents), func(d *document) bool { return d.key == key })
}
