package editor

import (
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/editor/assist"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
)

// Options is what every config of a workspace is read with.
type Options struct {
	// Engine has the settings of lint. Its Files and Projects are not used.
	Engine engine.Options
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
	index     *index

	declared func() declared
	analyses memo[string, *analysis]   // by the ID of the top file
	heirs    memo[string, []heir]      // by the ID of the base
	uses     memo[string, assist.View] // by the ID of the part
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
	next.documents[id] = newDocument(id, text, s.options.Engine.Set)
	return next
}

// Close returns a snapshot in which a file reads as it does on disk.
func (s *Snapshot) Close(id string) *Snapshot {
	next := s.Reread()
	delete(next.documents, id)
	return next
}

// Reread returns a snapshot that assumes nothing about the disk, for when a file there may have changed.
func (s *Snapshot) Reread() *Snapshot { return s.successor(&index{options: s.options.Engine}) }

// Edit returns a snapshot in which an open file has another text. It keeps
// the index, and the results of the configs in which the file has no part.
func (s *Snapshot) Edit(id, text string) *Snapshot {
	next := s.successor(s.index)
	next.documents[id] = newDocument(id, text, s.options.Engine.Set)
	// A file that is no TOML may be a schema, of which a config keeps no account.
	if slices.Contains(s.options.Components, id) || path.Ext(id) != ".toml" {
		return next
	}
	for top, a := range s.analyses.known() {
		if !a.dependsOn(next.documents[id].realPath) {
			next.analyses.put(top, a)
		}
	}
	return next
}

func (s *Snapshot) successor(index *index) *Snapshot {
	next := &Snapshot{options: s.options, folders: s.folders, documents: maps.Clone(s.documents), index: index}
	next.declared = sync.OnceValue(next.declare)
	return next
}

// OpenFiles returns the sorted IDs of the open files.
func (s *Snapshot) OpenFiles() []string { return slices.Sorted(maps.Keys(s.documents)) }
