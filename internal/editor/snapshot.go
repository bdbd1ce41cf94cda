package editor

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/editor/assist"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/internal/workspace/project"
)

// Options is what every config of a workspace is read with.
type Options struct {
	// Configs has the settings of lint. Its Files and Projects are not used.
	Configs workspace.Options
	// Components has the IDs of the files of declarations that hold for all configs.
	Components []string
	// WorkDir is the folder in which the editor was started, or "". The heirs of a file in no workspace are looked for there.
	WorkDir string
}

// Snapshot is the workspace at one moment. It is safe for concurrent use.
type Snapshot struct {
	options   Options
	folders   []folder
	documents map[string]*document // by ID
	index     *workspace.Index

	declared func() declared
	analyses memo[*analysis]        // by the key of the heir
	heirs    memo[[]workspace.Heir] // by the ID of the base
	uses     memo[assist.View]      // by the ID of the part
}

// New returns a workspace with no folder, in which nothing is open.
func New(options Options) *Snapshot {
	if options.WorkDir != "" {
		options.WorkDir = newFolder(options.WorkDir).real
	}
	return (&Snapshot{options: options, documents: map[string]*document{}}).Reread()
}

// ID returns the ID of the file at a path. The file need not exist.
func ID(path string) string { return compose.Files{}.ID(path) }

// Open returns a snapshot in which a file reads as text, whether or not it exists.
func (s *Snapshot) Open(id, text string) *Snapshot {
	next := s.Reread()
	next.documents[id] = newDocument(id, text, s.options.Configs.Set)
	return next
}

// Close returns a snapshot in which a file reads as it does on disk.
func (s *Snapshot) Close(id string) *Snapshot {
	next := s.Reread()
	delete(next.documents, id)
	return next
}

// Reread returns a snapshot that assumes nothing about the disk, for when a file there may have changed.
func (s *Snapshot) Reread() *Snapshot {
	options := s.options.Configs
	index := &workspace.Index{WorkDir: filepath.ToSlash(s.options.WorkDir), OptionsIn: func(folder string) workspace.Options {
		own := options
		// A snapshot finds the real path of each folder only once.
		own.Files = compose.Files{Snapshot: &compose.Snapshot{WorkDir: folder, ReadFile: readRegular}}
		own.Projects = &project.Finder{}
		return own
	}}
	for _, f := range s.folders {
		index.Places = append(index.Places, filepath.ToSlash(f.real))
	}
	return s.successor(index)
}

// Edit returns a snapshot in which an open file has another text. It keeps
// the index, and the results of the configs in which the file has no part.
func (s *Snapshot) Edit(id, text string) *Snapshot {
	next := s.successor(s.index)
	next.documents[id] = newDocument(id, text, s.options.Configs.Set)
	// A file that is no TOML may be a schema, of which a config keeps no account.
	if slices.Contains(s.options.Components, id) || path.Ext(id) != ".toml" {
		return next
	}
	next.analyses.inherit(&s.analyses, func(a *analysis) bool { return !a.dependsOn(next.documents[id].realPath) })
	return next
}

func (s *Snapshot) successor(index *workspace.Index) *Snapshot {
	next := &Snapshot{options: s.options, folders: s.folders, documents: maps.Clone(s.documents), index: index}
	next.declared = sync.OnceValue(next.declare)
	return next
}

// OpenFiles returns the sorted IDs of the open files.
func (s *Snapshot) OpenFiles() []string { return slices.Sorted(maps.Keys(s.documents)) }
