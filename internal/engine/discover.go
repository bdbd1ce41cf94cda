package engine

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// filesAt returns the path itself or, if it is a folder, the TOML files in it. It skips hidden folders.
// A folder that cannot be read is among the files, so that loading it says why.
func filesAt(fsys fs.FS, name string) (files []string, inFolder bool) {
	root := name
	shown := func(file string) string { return file }
	if fsys == nil {
		fsys = os.DirFS(name)
		root = "."
		shown = func(file string) string { return filepath.Join(name, file) }
	}
	if info, err := fs.Stat(fsys, root); err != nil || !info.IsDir() {
		return []string{name}, false
	}
	visit := func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, !entry.IsDir() && strings.EqualFold(path.Ext(file), ".toml"):
			files = append(files, shown(file))
		case entry.IsDir() && file != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		return nil
	}
	_ = fs.WalkDir(fsys, root, visit) // Visit returns no error.
	return files, true
}

var markerLike = regexp.MustCompile(`@[\w-]+["'”’]?[ \t]*=`)

// isOurs reports whether a file in a folder has a block or an "@extends". Of one that cannot be parsed, only its text can tell.
func (c *Config) isOurs() bool {
	if !c.IsWhole() {
		return markerLike.MatchString(c.Top.Text) || c.Top.Text == ""
	}
	return len(c.bases) > 0 || len(c.Blocks()) > 0
}
