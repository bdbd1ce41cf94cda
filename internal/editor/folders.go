package editor

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/workspace/project"
)

// folder is a folder of the workspace, by the path that the editor gave and by its path through no link.
type folder struct{ given, real string }

func newFolder(given string) folder {
	return folder{given: given, real: folderOf(ID(filepath.Join(given, project.FileName)))}
}

// WithFolders returns a snapshot whose workspace is the folders at the given paths.
func (s *Snapshot) WithFolders(paths []string) *Snapshot {
	next := s.successor(nil)
	next.folders = nil
	for _, path := range paths {
		next.folders = append(next.folders, newFolder(path))
	}
	return next.Reread()
}

// PathOf returns the path by which the editor would open a file. That path goes through
// the same links as those of the workspace's folders, or else as the given paths of other files.
func (s *Snapshot) PathOf(id string, others []string) string {
	for _, f := range s.folders {
		if inside, ok := within(f.real, id); ok {
			return filepath.Join(f.given, inside)
		}
	}
	for _, other := range others {
		for given := filepath.Dir(other); !isRoot(given); given = filepath.Dir(given) {
			if inside, ok := within(newFolder(given).real, id); ok {
				return filepath.Join(given, inside)
			}
		}
	}
	return filepath.FromSlash(id)
}

// home returns the folder in which a user would run lint to check a file: the workspace's folder that has the file,
// or else the top of its project or git checkout. With none of them it returns the file's own folder.
func (s *Snapshot) home(id string) string {
	for _, f := range s.folders {
		if _, ok := within(f.real, id); ok {
			return f.real
		}
	}
	for above := folderOf(id); !isRoot(above); above = filepath.Dir(above) {
		isThere := func(name string) bool {
			_, err := os.Lstat(filepath.Join(above, name))
			return err == nil
		}
		if slices.ContainsFunc([]string{project.FileName, ".git"}, isThere) {
			return above
		}
	}
	return folderOf(id)
}

// nameOf returns the name by which messages call a file, and the folder at which that name starts.
func (s *Snapshot) nameOf(id string) (name, home string) {
	home = s.home(id)
	name, _ = within(home, id)
	return name, home
}

// within returns the path from a folder to a file, and whether the file is in or below that folder.
func within(folder, id string) (string, bool) {
	inside, err := filepath.Rel(folder, filepath.FromSlash(id))
	return inside, err == nil && filepath.IsLocal(inside)
}

func folderOf(id string) string { return filepath.Dir(filepath.FromSlash(id)) }

func isRoot(folder string) bool { return filepath.Dir(folder) == folder }
