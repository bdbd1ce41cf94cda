package workspace

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file makes the safe fixes of many configs, in memory. It works in rounds, since one fix can reveal the next.

// Fixed is the result of [Fix].
type Fixed struct {
	// Files are those that have changed, in the order of their first fixes.
	Files []*FixedFile
	// Notes tell of the safe fixes that were not made, and why.
	Notes []string
}

// FixedFile is the new content of a file.
type FixedFile struct {
	Name string
	// Data has the encoding that the file had.
	Data []byte
	// Mended are the mistakes that are gone. Each has its place in the text of the round that mended it.
	Mended diag.List
}

// mostRounds ends the work on a config in which every fix reveals another.
const mostRounds = 100

// fixOrder has the codes of the errors that a safe fix can mend, with causes before their possible effects.
// For example, a reference may dangle only because "@extends" is misspelt.
var fixOrder = [][]string{
	{diag.Syntax},
	{diag.UnknownRegistry, diag.BadExtends},
	{diag.UnknownName},
	{diag.UnknownParameter, diag.BadDeclaration},
	{diag.BadOverride, diag.DanglingReference, diag.Calc, diag.WrongType, diag.BadValue},
}

// otherFormats are the endings of files whose syntax errors only show that they are not TOML.
var otherFormats = []string{".cfg", ".ini"}

// Fix makes the safe fixes of the errors that [Lint] reports. It writes no file, and
// makes no fix that would change a config which does not have the error.
func Fix(paths []string, options Options) *Fixed {
	f := fixer{paths: paths, options: options, byPath: map[string]*FixedFile{}}
	for range mostRounds {
		if !f.round() {
			return &f.Fixed
		}
	}
	f.Notes = append(f.Notes, fmt.Sprintf("stopped after %d rounds of fixes; run again for more", mostRounds))
	return &f.Fixed
}

type fixer struct {
	Fixed
	paths []string
	// options reads the files as the fixes so far have left them.
	options Options
	byPath  map[string]*FixedFile // by real path
}

// faultyFile is a file with the mistakes whose fixes edit it.
type faultyFile struct {
	path     string // the real one, however many links and configs lead to the file
	source   *tree.Source
	mistakes diag.List
}

// round makes the fixes of the earliest kind that has any to make, and reports whether there was one.
func (f *fixer) round() (changed bool) {
	f.Notes = nil // What one round holds back, the next may make.
	linted := Lint(f.paths, f.options.withFiles(f.options.Files))
	guard := newGuard(f, linted.Checked)
	for _, codes := range fixOrder {
		for _, file := range f.faultyFiles(linted.Diagnostics, codes) {
			file.mistakes = guard.permitted(file)
			changed = f.apply(file) || changed
		}
		if changed {
			return true
		}
	}
	return false
}

// faultyFiles sorts the mistakes that have one of the codes, and a safe fix, by the file that the fix edits.
func (f *fixer) faultyFiles(mistakes diag.List, codes []string) (files []*faultyFile) {
	byPath := map[string]*faultyFile{}
	for _, mistake := range mistakes {
		if !hasSafeFix(mistake) || !slices.Contains(codes, mistake.Code) {
			continue
		}
		source := mistake.Fix.Edits[0].Source
		if slices.Contains(otherFormats, strings.ToLower(filepath.Ext(source.Name))) {
			continue
		}
		path := f.options.Files.RealPath(source.ID())
		if byPath[path] == nil {
			byPath[path] = &faultyFile{path: path, source: source}
			files = append(files, byPath[path])
		}
		byPath[path].mistakes = append(byPath[path].mistakes, mistake)
	}
	for _, file := range files {
		file.mistakes = withoutOverlaps(file.mistakes)
	}
	return files
}

func hasSafeFix(p *diag.Diagnostic) bool { return !p.Warning && p.Fix != nil && p.Fix.Safe }

// withoutOverlaps leaves out each mistake whose fix touches that of an earlier one. If it is still needed, the next round has it again.
func withoutOverlaps(mistakes diag.List) (kept diag.List) {
	taken := map[int32]bool{}
	for _, mistake := range mistakes {
		var offsets []int32
		for _, edit := range mistake.Fix.Edits {
			for offset := edit.Span.Start; offset <= edit.Span.End; offset++ {
				offsets = append(offsets, offset)
			}
		}
		if slices.ContainsFunc(offsets, func(offset int32) bool { return taken[offset] }) {
			continue
		}
		for _, offset := range offsets {
			taken[offset] = true
		}
		kept = append(kept, mistake)
	}
	return kept
}

// apply makes the fixes of a file, and reports whether it made any.
func (f *fixer) apply(file *faultyFile) bool {
	if len(file.mistakes) == 0 {
		return false
	}
	data, err := f.edited(file, file.mistakes)
	if err != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("%s is left as it is: %v", file.source.Name, err))
		return false
	}
	f.options.Files = f.options.Files.WithUnsaved(file.path, data)
	fixed := f.byPath[file.path]
	if fixed == nil {
		fixed = &FixedFile{Name: f.options.Files.NameOf(file.source)}
		f.byPath[file.path] = fixed
		f.Files = append(f.Files, fixed)
	}
	fixed.Data = data
	fixed.Mended = append(fixed.Mended, file.mistakes...)
	return true
}

// edited returns the bytes of a file with the fixes of some mistakes made.
func (f *fixer) edited(file *faultyFile, mistakes diag.List) ([]byte, error) {
	data, err := f.options.Files.Read(file.path)
	if err != nil {
		return nil, err
	}
	text, encoding, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var edits []diag.Edit
	for _, mistake := range mistakes {
		edits = append(edits, mistake.Fix.Edits...)
	}
	if slices.ContainsFunc(edits, func(edit diag.Edit) bool { return edit.Source.Text != text }) {
		return nil, errors.New("it changed while it was being checked")
	}
	return encoding.Encode(diag.Apply(text, edits))
}
