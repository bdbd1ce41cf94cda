package editor

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/project"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// mostEntries bounds the files and folders that one scan looks at. A workspace may hold a data set, or be a home folder.
const mostEntries = 20_000

// index is what has been learnt from the disk since it last may have changed.
type index struct {
	options engine.Options
	scans   memo[string, *scan] // by folder
}

// scan is what one folder, with all below it, has on disk.
type scan struct {
	files      []string // the IDs of the TOML files that lint considers
	byBase     map[string][]edge
	projects   []*project.Project
	isComplete bool
}

// scansFor returns the scans in which to look for the heirs of a file.
func (s *Snapshot) scansFor(id string) (scans []*scan) {
	for _, f := range s.folders {
		scans = append(scans, s.index.scan(f.real))
	}
	for _, folder := range s.foldersAround(id) {
		near := s.index.scan(folder)
		if !slices.Contains(scans, near) {
			scans = append(scans, near)
		}
		if near.isComplete {
			break
		}
	}
	return scans
}

// foldersAround returns the folders in which the heirs of a file may lie, the widest first.
// A narrower one is of use where the one before it is too large to scan.
func (s *Snapshot) foldersAround(id string) (folders []string) {
	home, isTop := s.home(id)
	above := filepath.Dir(folderOf(id))
	_, isInWorkDir := within(s.options.WorkDir, above)
	switch {
	case isTop:
		folders = append(folders, home)
	case isInWorkDir && !isRoot(s.options.WorkDir):
		folders = append(folders, s.options.WorkDir)
	}
	// The heirs of configs/model/large.toml are most likely in configs.
	if !isRoot(above) {
		folders = append(folders, above)
	}
	return append(folders, folderOf(id))
}

func (x *index) scan(folder string) *scan {
	return x.scans.get(folder, func() *scan { return scanFolder(folder, x.options) })
}

func scanFolder(folder string, options engine.Options) *scan {
	// A snapshot finds the real path of each folder only once.
	options.Files = compose.Files{Snapshot: &compose.Snapshot{WorkDir: folder, ReadFile: readRegular}}
	options.Projects = &project.Finder{}
	names, isComplete := engine.Survey(folder, options, mostEntries)
	found := &scan{byBase: map[string][]edge{}, isComplete: isComplete}
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if p := options.ProjectOf(name); p != nil && !slices.Contains(found.projects, p) {
			found.projects = append(found.projects, p)
		}
		id := options.Files.ID(name)
		found.files = append(found.files, id)
		for _, e := range edgesOnDisk(id) {
			found.byBase[e.base] = append(found.byBase[e.base], e)
		}
	}
	return found
}

func edgesOnDisk(id string) []edge {
	data, err := readRegular(id)
	// Every encoding that a config may have spells "@" with this byte.
	if err != nil || !bytes.Contains(data, []byte(tree.ExtendsKey[:1])) {
		return nil
	}
	_, root := parse(id, data)
	return edgesOf(root)
}
