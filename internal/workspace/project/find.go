package project

import (
	"path"
	"path/filepath"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/compose"
)

// Finder finds project files, and reads each of them once. So it serves one set of components, and one
// state of the files. The zero value is ready for use. It is not safe for concurrent use.
type Finder struct {
	// SkipDeclarations leaves the files under components unread.
	SkipDeclarations bool

	byFolder map[string]*Project // nil for a folder that has no project
	found    []*Project
}

// Find returns the project of the named file, which need not exist, or nil if it has none.
// The search ends at the top of a git checkout, or else at the root.
func (f *Finder) Find(files compose.Files, set *catalog.Set, file string) *Project {
	start := place{files: files, folder: parentOf(files.ID(file)), shown: filepath.Dir(file)}
	return f.from(start, set)
}

func (f *Finder) from(here place, set *catalog.Set) *Project {
	if project, isKnown := f.byFolder[here.folder]; isKnown {
		return project
	}
	var project *Project
	switch {
	case here.has(FileName):
		project = read(here, set, f.SkipDeclarations)
		f.found = append(f.found, project)
	case !here.has(".git") && here.parent().folder != here.folder:
		project = f.from(here.parent(), set)
	}
	if f.byFolder == nil {
		f.byFolder = map[string]*Project{}
	}
	f.byFolder[here.folder] = project
	return project
}

// Uses reports whether the file with an ID is no config, but serves one of the projects that have been found:
// as its project file, as declarations or as an overlay.
func (f *Finder) Uses(id string) bool {
	for _, project := range f.found {
		if project.Uses(id) {
			return true
		}
	}
	return false
}

// place is a folder, by its real path and by the path that the user would write.
type place struct {
	files         compose.Files
	folder, shown string
}

func (p place) has(name string) bool { return p.files.Exists(path.Join(p.folder, name)) }

func (p place) parent() place {
	return place{files: p.files, folder: parentOf(p.folder), shown: filepath.Join(p.shown, "..")}
}

// nameOf returns the name by which to read and show a file whose path starts at the folder.
func (p place) nameOf(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	full := path.Join(p.folder, file)
	short := filepath.Join(p.shown, file)
	// After a link, ".." in the short name may lead elsewhere.
	if p.files.FS != nil || p.files.ID(short) != p.files.ID(full) {
		return full
	}
	return short
}

func parentOf(name string) string { return filepath.ToSlash(filepath.Dir(name)) }
