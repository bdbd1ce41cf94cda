package compose

import (
	"io/fs"
	"os"
)

// Read returns the bytes of the named file. Its error does not name the file.
func (f Files) Read(name string) ([]byte, error) { return f.read(f.ID(name)) }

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
		return f.Snapshot.exists(id)
	}
	return existsOnDisk(id)
}

func (s *Snapshot) exists(id string) bool {
	if exists, isKnown := s.Exists[id]; isKnown {
		return exists
	}
	if s.Exists == nil {
		s.Exists = map[string]bool{}
	}
	s.Exists[id] = existsOnDisk(id)
	return s.Exists[id]
}

func existsOnDisk(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
