// Package compose is the first stage. It reads the files of a config, merges them and applies overrides.
//
// The top file is the one that was asked for. A base is a file that an "@extends" names. Where a table
// has bases, each of them and then the table itself is a layer, and the layers are merged key by key.
// The parts that the groups choose come next. An override, such as training.steps=100, is applied to the merged tree.
package compose

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Composed is the files of one config, merged into one tree.
type Composed struct {
	// Root is nil if nothing is left to check.
	Root *tree.Node
	// Top is the file that was asked for, and Encoding is how it was stored.
	Top      *tree.Source
	Encoding textfile.Encoding
	Problems diag.List
	// Damage has the syntax errors that the reader recovered from. The tree marks what they took, and the rest of it is sound.
	Damage diag.List
	// Violations are where a plain file breaks its schema. Unlike Problems, they leave the tree whole.
	Violations diag.List
	// Bases has the ID of each file that the config extends, at any remove.
	Bases []string
	// Merges has the layers of each table that was merged, from the first base on.
	Merges [][]*tree.Node
	// Groups are in the order in which they are named. HasGroupKeys is set if any file has a "@groups" or a "@root".
	Groups       []Group
	HasGroupKeys bool

	files Files
	// topText and texts have the bytes of the top file, and of each file that was read, by ID. An
	// override that names one of these files gets the same text, whatever has happened to the file since.
	topText  []byte
	texts    map[string][]byte
	sources  int
	tooLarge bool
	// lostBase is set if a syntax error has taken the name of a base.
	lostBase bool
	// translations has the strings of the overlays that have the form of one.
	translations []string
}

// Load composes the named file.
func Load(files Files, name string) *Composed {
	c := &Composed{files: files, texts: map[string][]byte{}}
	c.Top = c.newSource(name, "", name)
	data, err := c.read(c.Top)
	if err != nil {
		problem := c.Problems.Add(diag.In(c.Top, tree.Span{}, diag.Unreadable, "cannot read %s: %v", name, err))
		problem.Err = err
		return c
	}
	c.compose(data)
	return c
}

// Parse composes data as if it were the named file.
func Parse(files Files, name string, data []byte) *Composed {
	c := &Composed{files: files, texts: map[string][]byte{}}
	c.Top = c.newSource(name, "", filepath.ToSlash(name))
	c.compose(data)
	return c
}

func (c *Composed) compose(data []byte) {
	c.topText = data
	l := newLoader(c)
	top := l.parse(c.Top, data)
	c.Encoding = top.encoding
	switch {
	case top.body == nil || len(l.parsed) == 0:
		c.Root = top.body
	case !c.tooLarge:
		// Merging shares nodes, but each place of the config is a value, and perhaps an object, of its own.
		c.Root = top.body.Clone()
		c.Root.Key = ""
		c.Root.Parent = nil
	}
}

// Clone returns a copy that can be overridden and resolved without a change to c.
func (c *Composed) Clone() *Composed {
	clone := *c
	if c.Root != nil {
		clone.Root = c.Root.Clone()
	}
	clone.Problems = slices.Clip(c.Problems)
	clone.Damage = slices.Clip(c.Damage)
	clone.Bases = slices.Clip(c.Bases)
	clone.Groups = slices.Clip(c.Groups)
	clone.Merges = slices.Clip(c.Merges)
	clone.texts = maps.Clone(c.texts)
	return &clone
}

// AllProblems returns the problems and the damage.
func (c *Composed) AllProblems() diag.List { return slices.Concat(c.Problems, c.Damage) }

// IsBroken reports whether a file could not be read or merged, so that any key may be missing.
func (c *Composed) IsBroken() bool {
	return c.lostBase || slices.ContainsFunc(c.Problems, func(p *diag.Diagnostic) bool { return !p.Warning && p.Code != diag.BadOverride })
}

// newSource returns the source for a file that is shown as shown, and is named from the folder dir.
func (c *Composed) newSource(shown, dir, name string) *tree.Source {
	files := c.files
	findDir := sync.OnceValue(func() string { return files.folderOf(dir, name) })
	return &tree.Source{Name: shown, FindDir: findDir, FS: files.FS, WorkDir: files.workDir(), Order: c.nextOrder()}
}

func (c *Composed) nextOrder() int {
	c.sources++
	return c.sources - 1
}

func (c *Composed) read(source *tree.Source) ([]byte, error) {
	id := source.ID()
	if c.topText != nil && id == c.Top.ID() {
		return c.topText, nil
	}
	if text, known := c.texts[id]; known {
		return text, nil
	}
	text, err := c.files.read(id)
	if err == nil {
		c.texts[id] = text
	}
	return text, err
}
