// Package compose reads the files of a config, merges them and applies overrides.
package compose

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Loader composes one config.
type Loader struct {
	FS       fs.FS // nil for the operating system's files
	Problems diag.List
	// Top is the file that was asked for, and Encoding how it was stored.
	Top      *tree.Source
	Encoding textfile.Encoding

	files    map[string]*file
	chain    []*file // the files being read, each extended by the one before
	sources  int
	merger   merger
	tooLarge bool
}

// file is one file, read and merged once however many paths lead to it.
type file struct {
	source *tree.Source
	body   *tree.Node // merged with all that it extends; nil if it cannot be read
	height int        // of the longest chain of files that starts with it
}

// Load composes the named file. It returns nil if nothing is left to check.
func (l *Loader) Load(name string) *tree.Node {
	source := l.newSource(name, l.locate("", name))
	data, err := l.read(ID(source))
	if err != nil {
		l.Top = source
		l.Problems.Add(diag.In(source, tree.Span{}, diag.Unreadable, "cannot read %s: %v", name, err)).Err = err
		return nil
	}
	return l.compose(source, data)
}

// Parse composes data as if it were the named file.
func (l *Loader) Parse(name string, data []byte) *tree.Node {
	return l.compose(l.newSource(name, filepath.ToSlash(name)), data)
}

func (l *Loader) compose(source *tree.Source, data []byte) *tree.Node {
	l.Top = source
	top := l.parse(source, data)
	if top.body == nil || len(l.files) == 1 {
		return top.body
	}
	if l.tooLarge {
		return nil
	}
	// Merging shares nodes, but each place of the config is a value, and perhaps an object, of its own.
	root := top.body.Clone()
	root.Key, root.Parent = "", nil
	return root
}

// Extended returns the [ID] of each file that the top one extends, at any remove.
func (l *Loader) Extended() (ids []string) {
	for id, f := range l.files {
		if f.source != l.Top {
			ids = append(ids, id)
		}
	}
	return ids
}

// ID names a source's file in a way that does not depend on the path that led to it.
func ID(source *tree.Source) string {
	return path.Join(filepath.ToSlash(source.Dir), filepath.Base(source.Name))
}

func (l *Loader) newSource(name, location string) *tree.Source {
	l.sources++
	dir := path.Dir(location)
	if l.FS == nil {
		dir = filepath.Dir(location)
	}
	return &tree.Source{Name: name, Dir: dir, FS: l.FS, Order: l.sources - 1}
}

// locate returns where a file is. Its folder is the real one, so that ".." in the file means what it does to a shell.
func (l *Loader) locate(dir, name string) string {
	if l.FS != nil {
		return path.Join(dir, name)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	folder, base := filepath.Split(name)
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return filepath.Join(folder, base)
}

func (l *Loader) read(location string) ([]byte, error) { return ReadFile(l.FS, location) }

// ReadFile reads just enough of a file to know that it is past the limit. Its error does not name the file.
func ReadFile(fsys fs.FS, name string) (data []byte, err error) {
	var f fs.File
	if fsys != nil {
		f, err = fsys.Open(name)
	} else {
		f, err = os.Open(name)
	}
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(f, tree.MaxFileSize+1))
		err = errors.Join(err, f.Close())
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return data, err
}

func (l *Loader) parse(source *tree.Source, data []byte) *file {
	f := &file{source: source, height: 1}
	if l.files == nil {
		l.files = map[string]*file{}
	}
	l.files[ID(source)] = f
	encoding, problem := tomlread.Decode(source, data)
	if source == l.Top {
		l.Encoding = encoding
	}
	var root *tree.Node
	if problem == nil {
		root, problem = tomlread.Document(source)
	}
	if problem != nil {
		l.Problems.Add(problem)
		return f
	}
	l.chain = append(l.chain, f)
	if bases := l.expand(root); bases != nil {
		root = l.merge(bases, root, root)
	}
	f.body, l.chain = root, l.chain[:len(l.chain)-1]
	return f
}

// expand merges each table inside n with the files that it extends. It returns the roots of those that n itself extends.
func (l *Loader) expand(n *tree.Node) (bases []*tree.Node) {
	if extends := n.Get(tree.ExtendsKey); extends != nil {
		bases = l.basesOf(extends)
		rest := &tree.Node{Kind: tree.Table, Form: n.Form}
		for _, item := range n.Items {
			if item != extends {
				rest.Add(item)
			}
		}
		rest.Origin = n.Origin
		n.Replace(rest)
	}
	for _, item := range n.Items {
		if inner := l.expand(item); inner != nil {
			own := *item
			item.Become(l.merge(inner, &own, item))
		}
	}
	return bases
}

func (l *Loader) basesOf(extends *tree.Node) (bases []*tree.Node) {
	names := []*tree.Node{extends}
	if extends.Kind == tree.Array {
		names = extends.Items
	}
	for _, name := range names {
		if base := l.base(name); base != nil && base.body != nil {
			bases = append(bases, base.body)
		}
	}
	return bases
}

// base returns the file that a string in "@extends" names, or nil.
func (l *Loader) base(name *tree.Node) *file {
	fail := func(code, format string, args ...any) *diag.Problem {
		return l.Problems.Add(diag.AtValue(name, code, format, args...))
	}
	switch {
	case l.tooLarge:
		return nil
	case name.Text() == "":
		fail(diag.BadExtends, `"@extends" must be a file's name or an array of them, but has %s`, name.Describe())
		return nil
	case strings.Contains(name.Text(), "${"):
		fail(diag.BadExtends, `"@extends" cannot use a reference: files are merged before references are resolved`).
			WithHint(`to choose a file at run time, override the table: --set 'KEY={"@extends" = "FILE"}'`)
		return nil
	}
	from, shown := name.Origin.Source, name.Text()
	if !from.IsOverride && !filepath.IsAbs(shown) {
		shown = filepath.Join(filepath.Dir(from.Name), shown)
	}
	source := l.newSource(shown, l.locate(from.Dir, name.Text()))
	base := l.files[ID(source)]
	if cycle := l.cycleThrough(base); cycle != "" {
		fail(diag.Cycle, `"@extends" forms a cycle: %s`, cycle)
		return nil
	}
	if base == nil && len(l.chain) < tree.MaxChain {
		data, err := l.read(ID(source))
		if err != nil {
			fail(diag.Unreadable, "cannot extend %s: %v", wording.Brief(shown), err).
				WithHint("the path starts at the folder of the file that has it").Err = err
			return nil
		}
		base = l.parse(source, data)
	}
	if !l.tooLarge && (base == nil || len(l.chain)+base.height > tree.MaxChain) {
		fail(diag.Limit, `the chain of "@extends" is longer than the limit of %d files`, tree.MaxChain)
		l.tooLarge = true
	}
	if last := len(l.chain) - 1; last >= 0 && base != nil {
		l.chain[last].height = max(l.chain[last].height, 1+base.height)
	}
	return base
}

func (l *Loader) cycleThrough(base *file) string {
	var names []string
	for _, f := range l.chain {
		if f == base || names != nil {
			names = append(names, f.source.Name)
		}
	}
	if names == nil {
		return ""
	}
	return fmt.Sprintf("%s → %s", strings.Join(names, " → "), names[0])
}
