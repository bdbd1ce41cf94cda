// Package hydra converts the YAML configs of Hydra 1.3 to TOML.
//
// Each file is converted by itself: its defaults list (defaults.go and spare.go), its interpolations
// (interpolation.go), and its text with the comments (write.go).
//
// The two languages merge in different orders, so a file that is right by itself can still give another config.
// No list of cases would find all of those. So each top config is composed twice with each of its choices (search.go),
// once by Hydra's rules (compose.go) and once by the engine, and whatever differs gets a warning (check.go).
package hydra

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Engine is what a conversion needs from the layer above.
type Engine interface {
	// Read returns the bytes of a file on the disk.
	Read(name string) ([]byte, error)
	// Compose merges a TOML config, with a part chosen for some groups by their names. It resolves no references.
	Compose(files fs.FS, top string, choices map[string]string) (*tree.Node, diag.List)
}

const tomlSuffix = ".toml"

// converter converts the files under one root, which is the folder that Hydra is given.
type converter struct {
	engine Engine
	root   string
	// files has those that were asked for, by name, with nil for one that does not exist.
	files map[string]*file
	// isWhole is set if every file under the root is converted.
	isWhole bool
	// written has the TOML, as files that the engine can read before any is on the disk.
	written fstest.MapFS
	uses    map[tree.Origin][]*use
	// differences are what composing has shown. The other problems stay with their files.
	differences diag.List
	found       map[finding]bool
	partsOf     map[string][]string
}

func newConverter(engine Engine, root string) *converter {
	return &converter{engine: engine, root: root, files: map[string]*file{}, written: fstest.MapFS{},
		uses: map[tree.Origin][]*use{}, found: map[finding]bool{}, partsOf: map[string][]string{}}
}

// Folder returns the TOML for the YAML files under root, by their paths from there. It lacks only the files that have an error.
func Folder(engine Engine, root string) (map[string][]byte, diag.List) {
	c := newConverter(engine, root)
	c.isWhole = true
	for _, name := range c.namesIn("", nil) {
		c.file(name)
	}
	for _, f := range c.loaded() {
		c.write(f)
	}
	var problems diag.List
	for _, f := range c.loaded() {
		if f.dir == "" {
			c.check(f)
		}
		problems = append(problems, f.problems...)
	}
	converted := map[string][]byte{}
	for name, f := range c.written {
		converted[name] = f.Data
	}
	return converted, reported(append(problems, c.differences...))
}

// File returns the TOML for one YAML file, or nil if that has an error.
func File(engine Engine, name string) ([]byte, diag.List) {
	c := newConverter(engine, filepath.Dir(name))
	f := c.load(stem(filepath.Base(name)), name)
	if root, inside := rootOf(f); inside != "" {
		c = newConverter(engine, root)
		f = c.load(path.Join(inside, f.name), name)
	}
	if f.body == nil {
		return nil, reported(f.problems)
	}
	// Alone, a part looks like a top config, to which "@root" does no harm.
	f.isRoot = f.isRoot || f.header != nil && len(f.mount) == 0
	c.write(f)
	if f.dir == "" {
		c.check(f)
	}
	var converted []byte
	if written := c.written[f.name+tomlSuffix]; written != nil {
		converted = written.Data
	}
	return converted, reported(append(f.problems, c.differences...))
}

// rootOf finds the folder from which a lone file's absolute defaults start, and the way from there to the file's own.
func rootOf(f *file) (root, inside string) {
	i := slices.IndexFunc(f.entries, func(e *entry) bool { return e.isAbsolute && !isHydras(e.path) })
	folder, err := filepath.Abs(filepath.Dir(f.source.Name))
	if i < 0 || err != nil {
		return "", ""
	}
	first, _, _ := strings.Cut(f.entries[i].path, "/")
	for root = filepath.Dir(f.source.Name); filepath.Dir(folder) != folder; root = filepath.Join(root, "..") {
		if isFolder(filepath.Join(root, first)) || yamlFile(filepath.Join(root, stem(first))) != "" {
			return root, inside
		}
		inside, folder = path.Join(filepath.Base(folder), inside), filepath.Dir(folder)
	}
	return "", ""
}

// loaded returns the files that have been read so far, by name.
func (c *converter) loaded() (files []*file) {
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		if f := c.files[name]; f != nil {
			files = append(files, f)
		}
	}
	return files
}

// reported gives the problems their places. Each is shown under its own file, which no other inherits.
func reported(problems diag.List) diag.List {
	slices.SortStableFunc(problems, func(a, b *diag.Diagnostic) int { return strings.Compare(a.Source.Name, b.Source.Name) })
	var report diag.Report
	for _, problem := range problems {
		report.Add(problem.Source, diag.List{problem})
	}
	return report.List()
}

func warning(at tree.Origin, format string, args ...any) *diag.Diagnostic {
	return diag.In(at.Source, at.Whole(), diag.Unconvertible, format, args...).AsWarning()
}
