package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/data/glob"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// shard is one file of a manifest.
type shard struct {
	path registry.Path
	// label names the file in messages. It never shows the value of an environment variable.
	label string
	// size is in bytes. It is not known ahead for a stream, such as a pipe.
	size     int64
	isStream bool
}

func (s shard) open() (fs.File, error) {
	file, err := s.path.Open()
	return file, relabel(err, s.label)
}

// stat does not open the operating system's files, since a named pipe can be opened only once.
func (s shard) stat() (info fs.FileInfo, err error) {
	if fsys := s.path.FS(); fsys != nil {
		info, err = fs.Stat(fsys, s.path.String())
	} else {
		info, err = os.Stat(s.path.String())
	}
	return info, relabel(err, s.label)
}

// relabel makes an error of the file system name the file by its label.
func relabel(err error, label string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "open", Path: label, Err: pathErr.Err}
	}
	return err
}

// findShards returns the files that the paths name. It finds a missing or repeated file before any time is spent on reading.
func findShards(paths []registry.Path, order string) (shards []shard, err error) {
	seen := seenFiles{}
	for _, path := range paths {
		matches, err := expand(path, order)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			info, err := match.stat()
			if err != nil {
				return nil, err
			}
			if err := seen.add(match, info); err != nil {
				return nil, err
			}
			match.size = info.Size()
			match.isStream = !info.Mode().IsRegular()
			shards = append(shards, match)
		}
	}
	return shards, nil
}

// expand returns the files that match a pattern, or else the path itself.
func expand(path registry.Path, order string) (shards []shard, err error) {
	literal := shard{path: path, label: path.Label()}
	if _, err := literal.stat(); err == nil || !glob.IsPattern(path.String()) {
		return []shard{literal}, nil
	}
	names, err := glob.Find(path.FS(), path.String())
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && path.Label() != path.String() {
		err = pathErr.Err // The folder's name may show a variable's value.
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Label(), err)
	}
	if len(names) == 0 {
		return nil, &noMatchError{pattern: path.Label()}
	}
	if err := checkComplete(path, names); err != nil {
		return nil, err
	}
	byBytes := func(a, b string) int { return strings.Compare(filepath.ToSlash(a), filepath.ToSlash(b)) }
	if order == "bytes" {
		slices.SortFunc(names, byBytes)
	}
	for i, name := range names {
		shards = append(shards, shard{path: registry.NewPath(path.FS(), name), label: labelOf(name, i, path)})
		if order == "" && i > 0 && byBytes(names[i-1], name) > 0 {
			return nil, fmt.Errorf("%s comes before %s in natural order, but after it in the order of bytes, "+
				`which sorted() and pyarrow use; set order to "natural" or "bytes" (--order on the command line), `+
				"as your program reads the files", shards[i-1].label, shards[i].label)
		}
	}
	return shards, nil
}

// noMatchError is an [fs.ErrNotExist] for a pattern.
type noMatchError struct{ pattern string }

func (e *noMatchError) Error() string {
	return e.pattern + ": no such file, and it matches no file as a pattern"
}

func (e *noMatchError) Unwrap() error { return fs.ErrNotExist }

// labelOf returns the label of the match at an index among those of a pattern.
func labelOf(match string, index int, pattern registry.Path) string {
	if pattern.Label() == pattern.String() {
		return wording.Printable(match)
	}
	// A variable went into the pattern. Only the last parts of the pattern, which its label spells alike, are sure to hold none of it.
	hidden := strings.Split(filepath.ToSlash(pattern.String()), "/")
	shown := strings.Split(filepath.ToSlash(pattern.Label()), "/")
	for len(hidden) > 1 && len(shown) > 1 && hidden[len(hidden)-1] == shown[len(shown)-1] {
		hidden = hidden[:len(hidden)-1]
		shown = shown[:len(shown)-1]
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(match), strings.Join(hidden, "/")+"/"); ok {
		return strings.Join(shown, "/") + "/" + wording.Printable(rest)
	}
	return fmt.Sprintf("%s (match %d)", pattern.Label(), index+1)
}

// seenFiles finds a file that comes twice, even through a link. It compares only the files that have one stamp.
type seenFiles map[stamp][]seenFile

// stamp is what all the names of one file have in common.
type stamp struct{ size, modified int64 }

type seenFile struct {
	shard
	info fs.FileInfo
}

func (s seenFiles) add(next shard, info fs.FileInfo) error {
	var key stamp
	if info.Mode().IsRegular() { // The time of a pipe changes as it is written.
		key = stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
	}
	for _, earlier := range s[key] {
		// Some file systems are maps, which == cannot compare.
		hasSameName := earlier.path.String() == next.path.String() && reflect.DeepEqual(earlier.path.FS(), next.path.FS())
		if !hasSameName && !os.SameFile(earlier.info, info) {
			continue
		}
		if earlier.label == next.label {
			return fmt.Errorf("%s comes twice, which would repeat its samples", next.label)
		}
		return fmt.Errorf("%s comes twice, the first time as %s, which would repeat its samples", next.label, earlier.label)
	}
	s[key] = append(s[key], seenFile{next, info})
	return nil
}
