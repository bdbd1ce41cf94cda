package cli

import (
	"io/fs"
	"os"
	"slices"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
)

// hasData reports whether --data names a file. A script may pass an empty name for "use the config's dataset".
func (b *batchesCommand) hasData() bool {
	return slices.ContainsFunc(b.data, func(name string) bool { return name != "" })
}

// dataFromFlags returns the dataset of --data and --fields.
func (b *batchesCommand) dataFromFlags() (samplers.Dataset, error) {
	var paths []registry.Path
	for _, name := range b.data {
		if name == "" {
			return nil, usagef("one of the names given to --data is empty")
		}
		paths = append(paths, dataPath(name))
	}
	return manifest.V2.New(manifest.V2Params{Paths: paths, Fields: b.fields})
}

// dataPath returns the path for one name of --data, where "-" is standard input unless a file has that name.
func dataPath(name string) registry.Path {
	if name != "-" {
		return registry.NewPath(nil, name)
	}
	if _, err := os.Stat(name); err == nil {
		notef(`took "-" for the file of that name, and not for standard input`)
		return registry.NewPath(nil, name)
	}
	return registry.NewPath(stdinFS{}, "stdin")
}

// stdinFS is a file system in which every name opens standard input.
type stdinFS struct{}

func (stdinFS) Open(string) (fs.File, error) { return keptOpen{os.Stdin}, nil }

// keptOpen is a file that closing leaves open, so that it can be looked at first and read later.
type keptOpen struct{ *os.File }

func (keptOpen) Close() error { return nil }
