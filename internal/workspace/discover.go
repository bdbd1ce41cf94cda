package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/regimen/regimen/internal/data/gitignore"
	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/plainread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace/project"
)

// mostEntries bounds a search that nobody asked for. A folder may hold a data set, or be a home folder.
const mostEntries = 20_000

// search is a walk through a folder for its TOML files. It skips hidden folders and virtual environments.
type search struct {
	folder string
	// withIgnored makes the files that git ignores count.
	withIgnored bool
	// isBounded ends the walk after [mostEntries] files and folders.
	isBounded bool
	// withOthers makes the files of YAML and JSON count.
	withOthers bool
	// isForGroups looks only at the folder's own files, and among those only at the ones that may name groups.
	isForGroups bool
}

// files returns the TOML files in the folder, and whether those are all of them.
// A folder that cannot be read is among the files, so that loading it says why.
func (s search) files(fsys fs.FS) (files []string, isComplete bool) {
	name := s.folder
	root := name
	newFilter := func() *gitignore.Filter { return gitignore.InFS(fsys, name) }
	shown := func(file string) string { return file }
	if fsys == nil {
		fsys = os.DirFS(name)
		root = "."
		newFilter = func() *gitignore.Filter { return gitignore.OnDisk(name) }
		shown = func(file string) string { return filepath.Join(name, file) }
	}
	ignores := func(string, bool) bool { return false }
	if !s.withIgnored {
		ignores = newFilter().Ignores
	}
	entries := 0
	visit := func(file string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case s.isBounded && entries > mostEntries:
			return fs.SkipAll
		case err != nil:
			files = append(files, shown(file))
		case file == root: // The folder that was asked for is never skipped.
		case entry.IsDir():
			if strings.HasPrefix(entry.Name(), ".") || ignores(file, true) || isVirtualEnvironment(fsys, file) {
				return fs.SkipDir
			}
		case (strings.EqualFold(path.Ext(file), ".toml") || s.withOthers && plainread.Reads(file)) && !ignores(file, false):
			files = append(files, shown(file))
		}
		return nil
	}
	_ = fs.WalkDir(fsys, root, visit) // Visit returns no error.
	return files, !s.isBounded || entries <= mostEntries
}

// isVirtualEnvironment reports whether a folder holds Python's packages, whose configs are not the project's.
func isVirtualEnvironment(fsys fs.FS, folder string) bool {
	_, err := fs.Stat(fsys, path.Join(folder, "pyvenv.cfg"))
	return err == nil
}

func filesWithGroups(files compose.Files, folder string) (found []string) {
	for _, name := range files.TOMLFilesIn(folder) {
		name = path.Join(folder, name)
		if info, err := files.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue // Reading a named pipe may never end.
		}
		data, _ := files.Read(name) // Lint reports a file that cannot be read or decoded.
		if text, _, _ := textfile.Decode(data); strings.Contains(text, tree.GroupsKey) {
			found = append(found, name)
		}
	}
	return found
}

func isFolder(files compose.Files, name string) bool {
	info, err := files.Stat(name)
	return err == nil && info.IsDir()
}

// withoutExcluded returns those of a folder's files that no project excludes. A folder that was asked for is never excluded.
func withoutExcluded(files []string, folder string, options Options) (kept []string) {
	inside := path.Join(filepath.ToSlash(folder), project.FileName)
	outer := options.ProjectOf(inside)
	isAskedFor := outer != nil && outer.Excludes(path.Dir(options.Files.ID(inside)))
	for _, file := range files {
		p := options.ProjectOf(file)
		switch {
		case p == nil || (p == outer && isAskedFor):
		case p.Excludes(options.Files.ID(file)):
			continue
		case p != outer && outer != nil && !isAskedFor && outer.Excludes(path.Dir(p.Source.ID())):
			continue // A run's output may hold a copy of the whole project.
		}
		kept = append(kept, file)
	}
	return kept
}

var markerLike = regexp.MustCompile(`@[\w-]+["'”’]?[ \t]*=`)

// IsOurs reports whether a file in a folder has a block or an "@extends", or is listed as plain.
// Of one that cannot be parsed, only its text can tell.
func IsOurs(c *engine.Config, options Options) bool {
	switch {
	case c.Top.IsListed, options.overlaysLackProject(): // Then any file might be plain, and skipping it would hide the error.
		return true
	case c.Top.IsNotTOML:
		return false
	case len(options.Uses) > 0: // The tree then has blocks and bases that are not the file's own.
		return markerLike.MatchString(c.Top.Text)
	case !c.IsWhole():
		return markerLike.MatchString(c.Top.Text) || c.Top.Text == ""
	}
	return c.IsSweep() || c.IsTrial() || c.HasGroupKeys || len(c.Bases) > 0 || len(c.Blocks()) > 0
}
