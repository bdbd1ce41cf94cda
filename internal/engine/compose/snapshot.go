package compose

import "path/filepath"

// Snapshot is all that composing has learnt from the operating system. With it the same config can be
// composed again, even by another process, whatever has happened to its files and links since.
// It is not safe for concurrent use.
type Snapshot struct {
	// WorkDir is the absolute folder at which relative names start.
	WorkDir string `json:"work_dir"`
	// Folders has the real folder of each folder that was named.
	Folders map[string]string `json:"folders"`
	// Texts has the bytes of each file that was read, by ID.
	Texts map[string][]byte `json:"texts"`
	// Exists has, by ID, what the search for a project file found and did not find.
	Exists map[string]bool `json:"exists,omitempty"`

	// ReadFile, if it is set, is asked in place of the operating system for a file that Texts lacks.
	ReadFile func(id string) ([]byte, error) `json:"-"`
}

func (s *Snapshot) realFolder(folder string) string {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(s.WorkDir, folder)
	}
	return remembered(&s.Folders, folder, realFolder)
}

// remembered returns the answer that a snapshot has for a name. If it has none, it asks, and keeps the answer.
func remembered[T any](answers *map[string]T, name string, ask func(string) T) T {
	if *answers == nil {
		*answers = map[string]T{}
	}
	if _, isKnown := (*answers)[name]; !isKnown {
		(*answers)[name] = ask(name)
	}
	return (*answers)[name]
}

func (s *Snapshot) read(id string) ([]byte, error) {
	if text, ok := s.Texts[id]; ok {
		return text, nil
	}
	text, err := s.readAnew(id)
	if err != nil {
		return nil, err
	}
	if s.Texts == nil {
		s.Texts = map[string][]byte{}
	}
	s.Texts[id] = text
	return text, nil
}

func (s *Snapshot) readAnew(id string) ([]byte, error) {
	if s.ReadFile != nil {
		return s.ReadFile(id)
	}
	return ReadFile(nil, id)
}
