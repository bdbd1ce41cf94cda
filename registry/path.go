package registry

import (
	"errors"
	"io/fs"
	"os"

	"github.com/regimen/regimen/internal/catalog"
)

// Path is a parameter that names a file. A relative one starts at the folder of
// the config file that wrote it, in the [fs.FS] that the file came from.
type Path catalog.FilePath

// NewPath returns the path of name in fsys, or among the operating system's files if fsys is nil.
func NewPath(fsys fs.FS, name string) Path { return Path(catalog.NewFilePath(fsys, name, name)) }

// String returns the file's name: in [Path.FS] if there is one, else as [os.Open] takes it.
func (p Path) String() string {
	_, name, _ := catalog.FilePath(p).Parts()
	return name
}

// FS returns the file system that the path is in, or nil for the operating system's.
func (p Path) FS() fs.FS {
	fsys, _, _ := catalog.FilePath(p).Parts()
	return fsys
}

// Label returns the name to use in messages. Where an environment variable went
// into the path, it shows the reference and not the variable's value.
func (p Path) Label() string {
	_, _, label := catalog.FilePath(p).Parts()
	return label
}

// Open opens the file for reading. An error names it by its label.
func (p Path) Open() (file fs.File, err error) {
	if p.FS() != nil {
		file, err = p.FS().Open(p.String())
	} else {
		file, err = os.Open(p.String())
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, &fs.PathError{Op: pathErr.Op, Path: p.Label(), Err: pathErr.Err}
	}
	return file, err
}
