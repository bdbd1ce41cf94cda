package workspace

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/workspace/project"
)

// readers are the configs that an edit of one file can change: the file itself, under each of its links, and their heirs.
type readers struct {
	// links has the IDs of the file, and configs has the names of the configs, as the user would write them.
	links, configs []string
}

// newEditIndex returns the index to ask before an edit. It also searches the given paths.
func newEditIndex(paths []string, options Options) *Index {
	return &Index{
		OptionsIn:    func(string) Options { return options },
		Places:       paths,
		WorkDir:      folderOf(options.Files.ID(project.FileName)),
		IsExhaustive: true,
	}
}

func (x *Index) readersOf(id string) readers {
	r := readers{links: x.linksTo(id)}
	ids := slices.Clone(r.links)
	for _, link := range r.links {
		for _, heir := range x.Heirs(link, nil) {
			ids = append(ids, heir.ID)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if !x.OptionsIn(folderOf(id)).servesProject(id) {
			r.configs = append(r.configs, strings.TrimPrefix(id, x.WorkDir+"/"))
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
