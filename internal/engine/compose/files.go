package compose

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Files is where the files of a config are read from.
type Files struct {
	// FS is nil for the operating system's files.
	FS fs.FS
	// Snapshot, if it is set, answers in place of the operating system, and records what it could not answer.
	Snapshot *Snapshot
	// unsaved has the texts that take the place of files, by ID.
	unsaved map[string][]byte
}

// WithUnsaved returns files in which the named one reads as text, whether or not it exists. An editor's buffer is such a text.
func (f Files) WithUnsaved(name string, text []byte) Files {
	unsaved := map[string][]byte{}
	maps.Copy(unsaved, f.unsaved)
	unsaved[f.ID(name)] = text
	f.unsaved = unsaved
	return f
}

// ID returns the ID that the source of the named file has.
func (f Files) ID(name string) string { return f.Source(name).ID() }

// RealPath returns the ID of the file that an ID leads to, which is another only if the file is a link.
func (f Files) RealPath(id string) string {
	if f.FS != nil || f.Snapshot != nil {
		return id
	}
	target, err := filepath.EvalSymlinks(id)
	if err != nil {
		return id
	}
	return filepath.ToSlash(target)
}

// NameOf returns a name by which the file of a source can be opened. After a link, ".." in the name that is shown may lead elsewhere.
func (f Files) NameOf(source *tree.Source) string {
	if f.ID(source.Name) == source.ID() {
		return source.Name
	}
	return source.ID()
}

// folderOf returns the folder of a file that is named from the folder dir.
// It is the real one, so that ".." in the file means what it does to a shell.
func (f Files) folderOf(dir, name string) string {
	if f.FS != nil {
		return path.Dir(path.Join(dir, name))
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	folder := filepath.Dir(filepath.Clean(name))
	if f.Snapshot != nil {
		return f.Snapshot.realFolder(folder)
	}
	return realFolder(folder)
}

func realFolder(folder string) string {
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return folder
}

// Read returns the bytes of the named file. Its error does not name the file.
func (f Files) Read(name string) ([]byte, error) { return f.read(f.ID(name)) }

// Stat looks at the named file where it is saved.
func (f Files) Stat(name string) (fs.FileInfo, error) {
	if f.FS == nil {
		return os.Stat(name)
	}
	return fs.Stat(f.FS, name)
}

// Source returns the source of the named file, still without its text.
func (f Files) Source(name string) *tree.Source {
	folder := f.folderOf("", name)
	return &tree.Source{Name: name, FS: f.FS, FindDir: func() string { return folder }}
}

// Exists reports whether there is a file, a folder or a link with an ID.
func (f Files) Exists(id string) bool {
	if _, isUnsaved := f.unsaved[id]; isUnsaved {
		return true
	}
	if f.FS != nil {
		_, err := fs.Lstat(f.FS, id)
		return err == nil
	}
	if f.Snapshot != nil {
		return remembered(&f.Snapshot.Exists, id, existsOnDisk)
	}
	return existsOnDisk(id)
}

func existsOnDisk(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func (f Files) read(id string) ([]byte, error) {
	if text, isUnsaved := f.unsaved[id]; isUnsaved {
		return text, nil
	}
	if len(f.unsaved) > 0 {
		if text, isUnsaved := f.unsaved[f.RealPath(id)]; isUnsaved {
			return text, nil
		}
	}
	if f.Snapshot != nil {
		return f.Snapshot.read(id)
	}
	return ReadFile(f.FS, id)
}

// workDir returns the working directory of the snapshot, or "" for that of this process.
func (f Files) workDir() string {
	if f.Snapshot == nil {
		return ""
	}
	return f.Snapshot.WorkDir
}

// ReadFile reads a file of fsys, or of the operating system if fsys is nil. Of a file that is
// past the limit on size, it reads just enough to show that. Its error does not name the file.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	file, err := open(fsys, name)
	if err != nil {
		return nil, withoutPath(err)
	}
	data, err := io.ReadAll(io.LimitReader(file, tree.MaxFileSize+1))
	return data, withoutPath(errors.Join(err, file.Close()))
}

func open(fsys fs.FS, name string) (fs.File, error) {
	if fsys != nil {
		return fsys.Open(name)
	}
	return os.Open(name)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
