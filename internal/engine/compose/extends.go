package compose

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/plainread"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// loader follows the "@extends" of the top file, or of overrides.
type loader struct {
	*Composed
	top    *file            // nil while overrides are applied
	parsed map[string]*file // the bases, by ID
	chain  []*file          // the files being read, each extended by the one before
	merger *merger
}

// file is one file, read and merged once however many paths lead to it.
type file struct {
	source   *tree.Source
	encoding textfile.Encoding
	body     *tree.Node // merged with all that it extends; nil if it cannot be read
	height   int        // the length of the longest chain of files that starts with it
}

func newLoader(c *Composed) loader {
	return loader{Composed: c, parsed: map[string]*file{}, merger: newMerger()}
}

func (l *loader) parse(source *tree.Source, data []byte) *file {
	f := &file{source: source, height: 1}
	if source == l.Top {
		l.top = f
	} else {
		l.parsed[source.ID()] = f
	}

	encoding, problem := tomlread.Decode(source, data)
	f.encoding = encoding
	if problem != nil {
		l.Problems.Add(problem)
		return f
	}
	read := tomlread.Recover
	if plainread.Reads(source.Name) {
		read = plainread.Document
	}
	root, problems := read(source)
	if root == nil {
		l.Problems = append(l.Problems, problems...)
		return f
	}
	l.Damage = append(l.Damage, problems...)
	l.chain = append(l.chain, f)
	f.body = l.withBases(root)
	history := historyOf(f.body)
	history.File = source
	f.body.History = &history
	l.chain = l.chain[:len(l.chain)-1]
	return f
}

// withBases returns n merged with all that it, and the tables inside it, extend.
func (l *loader) withBases(n *tree.Node) *tree.Node {
	if bases := l.expand(n); bases != nil {
		return l.merge(bases, n, n)
	}
	return n
}

// expand merges each table inside n with the files that it extends. It returns the roots of those that n itself extends.
func (l *loader) expand(n *tree.Node) (bases []*tree.Node) {
	if extends := n.Get(tree.ExtendsKey); extends != nil {
		n.Only = extends.Kind == tree.Table
		bases = l.basesOf(extends)
		n.Remove(extends)
		n.Extends = true
	}
	for _, item := range n.Items {
		if strings.HasPrefix(item.Key, "@") {
			l.checkGroupKey(item)
		}
		if inner := l.expand(item); inner != nil {
			own := *item
			item.Become(l.merge(inner, &own, item))
		}
	}
	return bases
}

func (l *loader) basesOf(extends *tree.Node) (bases []*tree.Node) {
	if extends.Kind == tree.Table {
		extends = l.onlyOf(extends)
	}
	if extends == nil {
		return nil
	}
	names := []*tree.Node{extends}
	if extends.Kind == tree.Array {
		names = extends.Items
	}
	for _, name := range names {
		if l.tooLarge || !l.isFileName(name) {
			continue
		}
		if base := l.base(name); base != nil && base.body != nil {
			bases = append(bases, base.body)
		}
	}
	return bases
}

func (l *loader) fail(n *tree.Node, code, format string, args ...any) *diag.Diagnostic {
	return l.Problems.Add(diag.AtValue(n, code, format, args...))
}

// isFileName checks one value of an "@extends".
func (l *loader) isFileName(name *tree.Node) bool {
	switch {
	case name.Kind == tree.Invalid:
		l.lostBase = true
		return false
	case name.Text() == "":
		l.fail(name, diag.BadExtends, `"@extends" must be a file's name or an array of them, but has %s`, name.Describe())
		return false
	case expr.HasReference(name.Text()):
		l.fail(name, diag.BadExtends, `"@extends" cannot use a reference: files are merged before references are resolved`).
			WithHint(`to choose a file at run time, override the table: --set 'KEY={"@extends" = "FILE"}'`)
		return false
	}
	return true
}

// base returns the file that a string in "@extends" names, or nil.
func (l *loader) base(name *tree.Node) *file {
	from := name.Origin.Source
	shown := name.Text()
	if !from.IsOverride && !filepath.IsAbs(shown) {
		shown = filepath.Join(filepath.Dir(from.Name), shown)
	}
	source := l.newSource(shown, from.Dir(), name.Text())
	isTop := source.ID() == l.Top.ID()
	base := l.parsed[source.ID()]
	if isTop && l.top != nil {
		base = l.top
	}
	if cycle := l.cycleThrough(base); cycle != "" {
		l.fail(name, diag.Cycle, `"@extends" forms a cycle: %s`, cycle)
		return nil
	}
	if base == nil && len(l.chain) < tree.MaxChain {
		data, err := l.read(source)
		if err != nil {
			problem := l.fail(name, diag.Unreadable, "cannot extend %s: %v", wording.Brief(shown), err)
			problem.Err = err
			l.adviseOnBase(problem, name, source)
			return nil
		}
		if !isTop {
			l.Bases = append(l.Bases, source.ID())
		}
		base = l.parse(source, data)
	}
	l.checkChain(name, base)
	return base
}

// adviseOnBase gives its hint and its fix to the problem of a base that cannot be read, which name names.
func (l *loader) adviseOnBase(problem *diag.Diagnostic, name *tree.Node, missing *tree.Source) {
	problem.Hint = "the path starts at the folder of the file that has it"
	if missing.Name != name.Text() {
		problem.Hint = fmt.Sprintf("that is where %s leads, since %s", name.Describe(), problem.Hint)
	}
	folder, file := path.Split(name.Text())
	others := slices.DeleteFunc(l.files.TOMLFilesIn(missing.Dir()), func(other string) bool {
		return path.Join(filepath.ToSlash(missing.Dir()), other) == name.Origin.Source.ID()
	})
	if nearest, ok := nearestFile(file, others); ok && nearest != file {
		problem.Hint = fmt.Sprintf("did you mean %s?", wording.Brief(folder+nearest))
		problem.Fix = mend.Value(name, tree.Literal(folder+nearest))
	}
}

// nearestFile compares the names of TOML files without their ending, which would make all of them look alike.
func nearestFile(file string, others []string) (nearest string, ok bool) {
	stems := make([]string, len(others))
	for i, other := range others {
		stems[i] = strings.TrimSuffix(other, tomlSuffix)
	}
	stem, ok := suggest.Nearest(strings.TrimSuffix(file, tomlSuffix), stems)
	return stem + tomlSuffix, ok
}

// checkChain counts base, which is nil if the chain was too long to read it, towards the limit on a chain's length.
func (l *loader) checkChain(name *tree.Node, base *file) {
	tooLong := base == nil || len(l.chain)+base.height > tree.MaxChain
	if tooLong && !l.tooLarge {
		l.fail(name, diag.Limit, `the chain of "@extends" is longer than the limit of %d files`, tree.MaxChain)
		l.tooLarge = true
	}
	if base != nil && len(l.chain) > 0 {
		heir := l.chain[len(l.chain)-1]
		heir.height = max(heir.height, 1+base.height)
	}
}

// cycleThrough describes the cycle that extending base would close, or returns "" if there is none.
func (l *loader) cycleThrough(base *file) string {
	start := slices.Index(l.chain, base)
	if start < 0 {
		return ""
	}
	var names []string
	for _, f := range l.chain[start:] {
		names = append(names, f.source.Name)
	}
	return strings.Join(append(names, base.source.Name), " → ")
}
