package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/workspace/project"
)

// readers are the configs that an edit of one file can change: the file itself, under each of its links, and their heirs.
type readers struct {
	// links has the IDs of the file.
	links   []string
	configs []reader
}

// reader is a config, by the name that the user would write, with some parts chosen.
type reader struct {
	name  string
	parts []compose.Part
}

func (r reader) String() string {
	if len(r.parts) == 0 {
		return r.name
	}
	return fmt.Sprintf("%s with the part %s", r.name, r.parts[0])
}

// under returns options that choose the reader's parts.
func (r reader) under(options Options) Options {
	options.Parts = r.parts
	return options
}

// newIndex returns the index of a command. It also searches the given paths.
func newIndex(paths []string, options Options) *Index {
	return &Index{
		OptionsIn: func(string) Options { return options },
		Places:    paths,
		WorkDir:   folderOf(options.Files.ID(project.FileName)),
	}
}

// newEditIndex returns the index to ask before an edit.
func newEditIndex(paths []string, options Options) *Index {
	x := newIndex(paths, options)
	x.IsExhaustive = true
	return x
}

func (x *Index) readersOf(id string) readers {
	r := readers{links: x.linksTo(id)}
	var heirs []Heir
	for _, link := range r.links {
		ofLink := x.Heirs(link, nil)
		heirs = append(append(heirs, ofLink...), Heir{ID: link, IsPart: len(Choosers(link, ofLink)) > 0})
	}
	slices.SortFunc(heirs, func(a, b Heir) int { return strings.Compare(a.Key(), b.Key()) })
	for _, heir := range slices.CompactFunc(heirs, func(a, b Heir) bool { return a.Key() == b.Key() }) {
		name, options := x.nameOf(heir.ID), x.OptionsIn(folderOf(heir.ID))
		if heir.IsPart || options.servesProject(heir.ID) {
			continue
		}
		r.configs = append(r.configs, reader{name, heir.Parts})
		if len(heir.Parts) > 0 {
			continue
		}
		// The file takes part whatever is chosen.
		config := Load(name, options.asWritten())
		for _, g := range config.Groups {
			for _, part := range config.PartsOf(g) {
				r.configs = append(r.configs, reader{name, []compose.Part{{Folder: g.Folder, Name: part}}})
			}
		}
	}
	return r
}

// edited returns files in which the file has other bytes.
func (r readers) edited(files compose.Files, data []byte) compose.Files {
	for _, link := range r.links {
		files = files.WithUnsaved(link, data)
	}
	return files
}

// choice picks one config that can run from a loaded file, which may be a sweep.
type choice func(loaded *engine.Config) *engine.Config

// choicesOf returns a choice for every trial of a sweep, and else one for the config itself.
// A sample cannot show that an edit is harmless, so a sweep with too many trials is an error.
func choicesOf(config *engine.Config) (choices []choice, _ error) {
	count, err := config.CheckableTrials()
	if err != nil {
		return nil, err
	}
	for n := range count {
		choices = append(choices, func(sweep *engine.Config) *engine.Config { return sweep.Trial(n) })
	}
	if choices == nil {
		return []choice{func(loaded *engine.Config) *engine.Config { return loaded }}, nil
	}
	return choices, nil
}
