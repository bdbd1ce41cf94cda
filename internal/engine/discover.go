package engine

import (
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/regimen/regimen/internal/data/gitignore"
)

// selection says whether the files that git ignores count.
type selection int

const (
	notIgnored selection = iota
	ignoredToo
)

// filesAt returns the path itself or, if it is a folder, the TOML files in it. It skips hidden folders.
// A folder that cannot be read is among the files, so that loading it says why.
func filesAt(fsys fs.FS, name string, which selection) (files []string, inFolder bool) {
	budget := math.MaxInt
	return someFilesAt(fsys, name, which, &budget)
}

// someFilesAt is [filesAt] for a walk that takes one from a budget for each entry, and ends when that is negative.
func someFilesAt(fsys fs.FS, name string, which selection, budget *int) (files []string, inFolder bool) {
	root := name
	newFilter := func() *gitignore.Filter { return gitignore.InFS(fsys, name) }
	shown := func(file string) string { return file }
	if fsys == nil {
		fsys = os.DirFS(name)
		root = "."
		newFilter = func() *gitignore.Filter { return gitignore.OnDisk(name) }
		shown = func(file string) string { return filepath.Join(name, file) }
	}
	if info, err := fs.Stat(fsys, root); err != nil || !info.IsDir() {
		return []string{name}, false
	}
	ignores := func(string, bool) bool { return false }
	if which == notIgnored {
		ignores = newFilter().Ignores
	}
	visit := func(file string, entry fs.DirEntry, err error) error {
		*budget--
		switch {
		case *budget < 0:
			return fs.SkipAll
		case err != nil:
			files = append(files, shown(file))
		case file == root: // The folder that was asked for is never skipped.
		case entry.IsDir():
			if strings.HasPrefix(entry.Name(), ".") || ignores(file, true) {
				return fs.SkipDir
			}
		case strings.EqualFold(path.Ext(file), ".toml") && !ignores(file, false):
			files = append(files, shown(file))
		}
		return nil
	}
	_ = fs.WalkDir(fsys, root, visit) // Visit returns no error.
	return files, true
}

// Survey returns the TOML files that [LintAll] considers in a folder, without reading them.
// It looks at no more than a number of files and folders, and reports whether that was all of them.
func Survey(folder string, options Options, mostEntries int) (files []string, isComplete bool) {
	budget := mostEntries
	files, inFolder := someFilesAt(options.Files.FS, folder, notIgnored, &budget)
	if !inFolder {
		return nil, true
	}
	return withoutExcluded(files, folder, options), budget >= 0
}

var markerLike = regexp.MustCompile(`@[\w-]+["'”’]?[ \t]*=`)

// IsOurs reports whether a file in a folder has a block or an "@extends", or is listed as plain.
// Of one that cannot be parsed, only its text can tell.
func (c *Config) IsOurs() bool {
	if c.Top.IsPlain {
		return true
	}
	if c.options.overlaysLackProject() { // Any file might be plain, and skipping it would hide the error.
		return true
	}
	if len(c.options.Uses) > 0 { // The tree then has blocks and bases that are not the file's own.
		return markerLike.MatchString(c.Top.Text)
	}
	if !c.IsWhole() {
		return markerLike.MatchString(c.Top.Text) || c.Top.Text == ""
	}
	return c.IsSweep() || c.trial != nil || len(c.bases) > 0 || len(c.Blocks()) > 0
}
