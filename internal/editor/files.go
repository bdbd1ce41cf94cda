package editor

import (
	"errors"
	"os"

	"github.com/regimen/regimen/internal/engine/compose"
)

// files returns the files with the open texts in their places, and with relative names
// starting at workDir. The result records what it reads, and so serves one goroutine.
func (s *Snapshot) files(workDir string) compose.Files {
	known := &compose.Snapshot{WorkDir: workDir, Exists: map[string]bool{}, ReadFile: s.read}
	for id := range s.documents {
		known.Exists[id] = true
	}
	return compose.Files{Snapshot: known}
}

// read returns the text that a file has in the editor, under its own name or through a link, or else its text on disk.
func (s *Snapshot) read(id string) ([]byte, error) {
	if s.isOpen(id) {
		return s.documents[id].text, nil
	}
	target := realPath(id)
	for _, other := range s.OpenFiles() {
		if d := s.documents[other]; d.realPath == target {
			return d.text, nil
		}
	}
	return readRegular(id)
}

// realPath returns the ID of the file that an ID leads to, which is another only if the file is a link.
func realPath(id string) string { return compose.Files{}.RealPath(id) }

var errNotRegular = errors.New("it is not a regular file, and an editor reads no other kind")

// readRegular refuses a named pipe or a device. Reading one may never end, or may take what was meant for another program.
func readRegular(id string) ([]byte, error) {
	info, err := os.Stat(id)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	return compose.ReadFile(nil, id) // Its error for a folder or a missing file is the one that lint shows.
}
