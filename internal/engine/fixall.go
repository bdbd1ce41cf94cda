package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/project"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file makes the safe fixes of many configs, in memory. It works in rounds, since one fix can reveal the next.

// Fixed is the result of [FixAll].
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
	Mended []*diag.Finding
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
var otherFormats = []string{".cfg", ".ini", ".json", ".yaml", ".yml"}

// FixAll makes the safe fixes of the errors that [LintAll] reports. It writes no file, and
// makes no fix that would change a config which does not have the error.
func FixAll(paths []string, options Options, overrides []string) *Fixed {
	f := fixer{paths: paths, options: options, overrides: overrides, byPath: map[string]*FixedFile{}}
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
	options   Options
	overrides []string
	byPath    map[string]*FixedFile // by real path
}

// faultyFile is a file with the findings whose fixes edit it.
type faultyFile struct {
	path     string // the real one, however many links and configs lead to the file
	source   *tree.Source
	findings []*diag.Finding
}

// round makes the fixes of the earliest kind that has any to make, and reports whether there was one.
func (f *fixer) round() (changed bool) {
	f.Notes = nil // What one round holds back, the next may make.
	linted := LintAll(f.paths, f.options.reading(f.options.Files), f.overrides)
	guard := newGuard(f, linted.Checked)
	for _, codes := range fixOrder {
		for _, file := range f.faultyFiles(linted.Report.Findings(), codes) {
			file.findings = guard.permitted(file)
			changed = f.apply(file) || changed
		}
		if changed {
			return true
		}
	}
	return false
}

// faultyFiles sorts the findings that have one of the codes, and a safe fix, by the file that the fix edits.
func (f *fixer) faultyFiles(findings []*diag.Finding, codes []string) (files []*faultyFile) {
	byPath := map[string]*faultyFile{}
	for _, finding := range findings {
		if !hasSafeFix(finding.Problem) || !slices.Contains(codes, finding.Problem.Code) {
			continue
		}
		source := finding.Problem.Fix.Edits[0].Source
		if slices.Contains(otherFormats, strings.ToLower(filepath.Ext(source.Name))) {
			continue
		}
		path := f.options.Files.RealPath(source.ID())
		if byPath[path] == nil {
			byPath[path] = &faultyFile{path: path, source: source}
			files = append(files, byPath[path])
		}
		byPath[path].findings = append(byPath[path].findings, finding)
	}
	for _, file := range files {
		file.findings = withoutOverlaps(file.findings)
	}
	return files
}

func hasSafeFix(p *diag.Problem) bool { return !p.Warning && p.Fix != nil && p.Fix.Safe }

// withoutOverlaps leaves out each finding whose fix touches that of an earlier one. If it is still needed, the next round has it again.
func withoutOverlaps(findings []*diag.Finding) (kept []*diag.Finding) {
	taken := map[int32]bool{}
	for _, finding := range findings {
		var offsets []int32
		for _, edit := range finding.Problem.Fix.Edits {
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
		kept = append(kept, finding)
	}
	return kept
}

// apply makes the fixes of a file, and reports whether it made any.
func (f *fixer) apply(file *faultyFile) bool {
	if len(file.findings) == 0 {
		return false
	}
	data, err := f.edited(file, file.findings)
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
	fixed.Mended = append(fixed.Mended, file.findings...)
	return true
}

// edited returns the bytes of a file with the fixes of some findings made.
func (f *fixer) edited(file *faultyFile, findings []*diag.Finding) ([]byte, error) {
	data, err := f.options.Files.Read(file.path)
	if err != nil {
		return nil, err
	}
	text, encoding, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var edits []diag.Edit
	for _, finding := range findings {
		edits = append(edits, finding.Problem.Fix.Edits...)
	}
	if slices.ContainsFunc(edits, func(edit diag.Edit) bool { return edit.Source.Text != text }) {
		return nil, errors.New("it changed while it was being checked")
	}
	return encoding.Encode(diag.Apply(text, edits))
}

// reading returns options that read other files. They remember no project file, which may be among those that differ.
func (o Options) reading(files compose.Files) Options {
	o.Files = files
	if o.Projects != nil {
		o.Projects = &project.Finder{}
	}
	return o
}
