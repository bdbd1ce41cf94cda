// Package glob finds the files that a pattern names, in the order in which people number them.
//
// The library doublestar does the matching, and this package adds what a list of shards needs. A part of the pattern
// that exists under that very name is no pattern, so "run[1]/part-*" looks in the folder "run[1]". Braces are plain
// characters. A folder that cannot be read is an error, and does not pass for empty. As in a shell, a wildcard does
// not match a leading dot, and a part that is "**" stands for any number of folders.
package glob

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// IsPattern reports whether name has a wildcard.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// Find returns the names that match pattern, in natural order.
// They are in fsys, or among the operating system's files if fsys is nil.
func Find(fsys fs.FS, pattern string) ([]string, error) {
	root := ""
	if fsys == nil {
		root = filepath.VolumeName(pattern)
		pattern = filepath.ToSlash(pattern[len(root):])
		if strings.HasPrefix(pattern, "/") {
			root += "/"
		}
	}
	// The library gets one part at a time. Given the whole pattern, it would follow links for both "*" and "**",
	// or for neither, and it would not look for a part under its very name.
	found := []string{root}
	parts := strings.FieldsFunc(pattern, func(c rune) bool { return c == '/' })
	for i, part := range parts {
		var below []string
		for _, name := range found {
			matches, err := folder{fsys, name}.find(part, i == len(parts)-1)
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
				return nil, err
			}
			below = append(below, matches...)
		}
		slices.SortFunc(below, comparePaths)
		found = slices.Compact(below) // Two parts that are "**" reach a file in several ways.
	}
	if fsys == nil {
		for i, name := range found {
			found[i] = filepath.FromSlash(name)
		}
	}
	return found, nil
}

// folder is the [fs.FS] of the files below a name with forward slashes, in which "" is the current folder.
// Unlike [os.DirFS], it takes names that are not UTF-8, and its errors have the whole name.
type folder struct {
	fsys fs.FS // nil for the operating system's files
	name string
}

// find returns the names that one part of a pattern matches.
// The part "**" matches folders, this one among them, unless it is the last part, which matches files.
func (f folder) find(part string, isLast bool) (found []string, err error) {
	stat, lstat := os.Stat, os.Lstat
	if f.fsys != nil {
		stat = func(name string) (fs.FileInfo, error) { return fs.Stat(f.fsys, name) }
		lstat = func(name string) (fs.FileInfo, error) { return fs.Lstat(f.fsys, name) }
	}
	if _, err := lstat(f.join(part)); err == nil {
		return []string{f.join(part)}, nil
	} else if !IsPattern(part) {
		return nil, err
	}
	if info, err := stat(cmp.Or(f.name, ".")); err != nil || !info.IsDir() {
		return nil, err
	}
	err = doublestar.GlobWalk(f, braces.Replace(part), func(name string, entry fs.DirEntry) error {
		// The library's own option lets "[!a]*" match a leading dot, and on Windows goes by an attribute instead.
		isHidden := name != "." && strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(part, ".")
		switch {
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden, part == "**" && entry.IsDir() == isLast:
		case name == ".":
			found = append(found, f.name)
		default:
			found = append(found, f.join(name))
		}
		return nil
	}, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	return found, err
}

func (f folder) Open(name string) (fs.File, error) {
	if name == "." {
		name = cmp.Or(f.name, ".")
	} else {
		name = f.join(name)
	}
	if f.fsys == nil {
		return os.Open(name)
	}
	return f.fsys.Open(name)
}

// join does not clean the name, since ".." after a link is not the folder that holds the link.
func (f folder) join(name string) string {
	if f.name == "" || strings.HasSuffix(f.name, "/") {
		return f.name + name
	}
	return f.name + "/" + name
}
