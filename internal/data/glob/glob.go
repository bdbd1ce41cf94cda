// Package glob finds the files that a pattern names, in the order in which people number them.
//
// It differs from [path/filepath.Glob] in what a list of shards needs. A part of the pattern that exists under
// that very name is no pattern, so "run[1]/part-*" looks in the folder "run[1]". A folder that cannot be read is
// an error, and does not pass for empty. As in a shell, a wildcard does not match a leading dot, "[!a]" is any
// character but "a", and a part that is "**" stands for any number of folders.
package glob

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const anyFolders = "**"

// IsPattern reports whether name has a wildcard.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// Find returns the names that match pattern, in natural order. They are in fsys, or among the operating system's files if fsys is nil.
func Find(fsys fs.FS, pattern string) ([]string, error) {
	f := &finder{fsys: fsys}
	root := ""
	if fsys == nil {
		root = filepath.VolumeName(pattern)
		pattern = filepath.ToSlash(pattern[len(root):])
		if strings.HasPrefix(pattern, "/") {
			root += "/"
		}
	}
	parts := strings.FieldsFunc(pattern, func(c rune) bool { return c == '/' })
	if err := f.walk(root, parts); err != nil {
		return nil, err
	}
	slices.SortFunc(f.found, comparePaths)
	found := slices.Compact(f.found) // Two parts that are "**" reach a file in several ways.
	if fsys == nil {
		for i, name := range found {
			found[i] = filepath.FromSlash(name)
		}
	}
	return found, nil
}

// finder works on names with forward slashes, in which "" is the current folder.
type finder struct {
	fsys  fs.FS
	found []string
}

// walk finds what the parts match below a name that exists.
func (f *finder) walk(name string, parts []string) error {
	if len(parts) == 0 {
		f.found = append(f.found, name)
		return nil
	}
	part, rest := parts[0], parts[1:]
	err := f.lstat(join(name, part))
	switch {
	case err == nil:
		return f.walk(join(name, part), rest)
	case !IsPattern(part):
		return unlessAbsent(err)
	}
	entries, err := f.readDir(name)
	if err != nil {
		return unlessAbsent(err)
	}
	if part == anyFolders {
		return f.walkFolders(name, entries, parts)
	}
	for _, entry := range entries {
		matches, err := matchPart(part, entry.Name())
		if err != nil {
			return err
		}
		if !matches || (isHidden(entry.Name()) && !isHidden(part)) {
			continue
		}
		if err := f.walk(join(name, entry.Name()), rest); err != nil {
			return err
		}
	}
	return nil
}

// walkFolders is walk for parts that start with "**". It follows no link to a folder, since that could lead in a circle.
func (f *finder) walkFolders(name string, entries []fs.DirEntry, parts []string) error {
	isLast := len(parts) == 1
	for _, entry := range entries {
		switch {
		case isHidden(entry.Name()):
		case entry.IsDir():
			if err := f.walk(join(name, entry.Name()), parts); err != nil {
				return err
			}
		case isLast:
			f.found = append(f.found, join(name, entry.Name()))
		}
	}
	if isLast {
		return nil
	}
	return f.walk(name, parts[1:])
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// join does not clean the name, since ".." after a link is not the folder that holds the link.
func join(folder, name string) string {
	if folder == "" || strings.HasSuffix(folder, "/") {
		return folder + name
	}
	return folder + "/" + name
}

// unlessAbsent returns err, unless it says only that there is nothing of that name to look into.
func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

func (f *finder) lstat(name string) (err error) {
	if f.fsys == nil {
		_, err = os.Lstat(name)
	} else {
		_, err = fs.Lstat(f.fsys, name)
	}
	return err
}

func (f *finder) readDir(name string) ([]fs.DirEntry, error) {
	if name == "" {
		name = "."
	}
	if f.fsys == nil {
		return os.ReadDir(name)
	}
	// File systems have no common error for listing a file.
	if info, err := fs.Stat(f.fsys, name); err != nil || !info.IsDir() {
		return nil, err
	}
	return fs.ReadDir(f.fsys, name)
}
