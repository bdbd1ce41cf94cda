package lsp

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// phase is how far a session has got.
type phase int

const (
	uninitialized phase = iota
	running
	shutDown
)

// initializeParams is the part of [protocol.InitializeParams] that the server heeds.
type initializeParams struct {
	Capabilities     json.RawMessage            `json:"capabilities"`
	WorkspaceFolders []protocol.WorkspaceFolder `json:"workspaceFolders"`
	// Older clients name their one folder in one of these ways.
	RootURI  *uri.URI `json:"rootUri"`
	RootPath string   `json:"rootPath"`
}

func (s *server) initialize(raw []byte) (any, error) {
	params, err := decode[initializeParams](raw)
	if err != nil {
		return nil, err
	}
	s.phase = running
	s.state.client = abilitiesOf(params.Capabilities)
	s.setFolders(params.folders())
	// The protocol allows these options only if the client takes code actions. Others take commands, and we have none.
	var fixes protocol.CodeActionProvider = protocol.Boolean(false)
	if s.state.client.takesCodeActions {
		fixes = &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}}
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "regimen", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: s.state.client.encoding,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Change:    new(protocol.TextDocumentSyncKindIncremental),
				Save:      &protocol.SaveOptions{},
			},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{`"`, "@", "{", ".", "/", ":"}},
			HoverProvider:      protocol.Boolean(true),
			DefinitionProvider: protocol.Boolean(true),
			ReferencesProvider: protocol.Boolean(true),
			InlayHintProvider:  protocol.Boolean(true),
			CodeActionProvider: fixes,
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
			},
		},
	}, nil
}

// folders returns the paths of the workspace's folders.
func (p *initializeParams) folders() []string {
	switch {
	case len(p.WorkspaceFolders) > 0:
		return pathsOf(p.WorkspaceFolders)
	case p.RootURI != nil:
		return pathsOf([]protocol.WorkspaceFolder{{URI: *p.RootURI}})
	case filepath.IsAbs(p.RootPath):
		return []string{p.RootPath}
	}
	return nil
}

func pathsOf(folders []protocol.WorkspaceFolder) (paths []string) {
	for _, folder := range folders {
		// The library reads an empty URI as the root of the file system.
		if folder.URI.IsFile() && folder.URI.Path() != "/" {
			paths = append(paths, folder.URI.FsPath())
		}
	}
	return paths
}

func (s *server) setFolders(paths []string) {
	s.state.folders = paths
	s.state.workspace = s.state.workspace.WithFolders(paths)
}

func (s *server) didChangeFolders(params *protocol.DidChangeWorkspaceFoldersParams) error {
	removed := pathsOf(params.Event.Removed)
	kept := slices.DeleteFunc(slices.Clone(s.state.folders), func(path string) bool { return slices.Contains(removed, path) })
	s.setFolders(append(kept, pathsOf(params.Event.Added)...))
	s.publisher.start(s.state, "")
	return nil
}

// initialized asks the client to tell of changes on disk: to configs, to schemas, and to what git ignores.
func (s *server) initialized([]byte) error {
	if !s.state.client.watchesFiles {
		return nil
	}
	var options protocol.DidChangeWatchedFilesRegistrationOptions
	for _, pattern := range []protocol.Pattern{"**/*.toml", "**/.regimen.toml", "**/*.json", "**/.gitignore"} {
		options.Watchers = append(options.Watchers, protocol.FileSystemWatcher{GlobPattern: pattern})
	}
	watch := protocol.Registration{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: encode(&options)}
	s.outbox.ask(protocol.MethodClientRegisterCapability, &protocol.RegistrationParams{Registrations: []protocol.Registration{watch}})
	return nil
}

func (s *server) didChangeWatchedFiles([]byte) error {
	s.state.workspace = s.state.workspace.Reread()
	s.publisher.start(s.state, "")
	return nil
}

func (s *server) shutdown() (any, error) {
	s.finishWork()
	s.phase = shutDown
	return nil, nil
}
