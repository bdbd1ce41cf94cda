package engine

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file keeps a fix from changing a config that does not need it.
//
// A file has readers: the config that it is itself, those that extend it, and each trial of those that
// are sweeps. A reader that has the error does not run, so the fix cannot harm it. Every other reader
// must mean the same after the fix as before.

// guard judges the fixes of one round.
type guard struct {
	*fixer
	linted  []string
	readers *readerIndex
}

func newGuard(f *fixer, linted []string) *guard {
	return &guard{fixer: f, linted: linted, readers: newReaderIndex(f.options.reading(f.options.Files).withoutChoices(), linted)}
}

// withoutChoices returns options that read a config as its files have it, with no use and no trial.
func (o Options) withoutChoices() Options {
	o.Uses = nil
	o.Trial = nil
	return o
}

// reader is one way to load a config.
type reader struct {
	file      string
	options   Options
	overrides []string
	// isAsWritten is set if no override, use or trial is given.
	isAsWritten bool
}

func (r reader) resolve(files compose.Files) *Config {
	return Compose(r.file, r.options.reading(files)).ResolveOnce(r.overrides)
}

// verdict is what the readers of a file say of one fix.
type verdict struct {
	// isNeeded is set if a config has the error as it is written, and not only through the command line.
	isNeeded bool
	// changes names a config that lacks the error, and that the fix would change.
	changes string
}

// permitted returns the findings of a file whose fixes may be made, and notes why the others may not.
func (g *guard) permitted(file *faultyFile) (permitted []*diag.Finding) {
	// No config runs while one of its files is not TOML, or while its project is faulty.
	if file.source.IsSettings || file.findings[0].Problem.Code == diag.Syntax {
		return file.findings
	}
	verdicts := make([]verdict, len(file.findings))
	for _, r := range g.readersOf(file) {
		h := hearing{guard: g, file: file, reader: r, verdicts: verdicts, tried: map[string]*Config{}}
		h.hold()
	}
	for i, finding := range file.findings {
		line, _ := finding.Source().Position(finding.Problem.Span.Start)
		leftAlone := fmt.Sprintf("%s:%d is left as it is, since ", finding.Source().Name, line)
		switch {
		case !verdicts[i].isNeeded:
			g.Notes = append(g.Notes, leftAlone+"it is an error only with this command's options")
		case verdicts[i].changes != "":
			g.Notes = append(g.Notes, leftAlone+"its fix would change the meaning of "+verdicts[i].changes)
		default:
			permitted = append(permitted, finding)
		}
	}
	return permitted
}

func (g *guard) readersOf(file *faultyFile) (readers []reader) {
	for _, name := range g.readers.of(file.source) {
		readers = append(readers, reader{file: name, options: g.options.withoutChoices(), isAsWritten: true})
	}
	if len(g.overrides) == 0 && len(g.options.Uses) == 0 && g.options.Trial == nil {
		return readers
	}
	for _, name := range g.linted {
		// A use can bring the file into any config.
		if len(g.options.Uses) > 0 || slices.Contains(g.readers.of(file.source), name) {
			readers = append(readers, reader{file: name, options: g.options, overrides: g.overrides})
		}
	}
	return readers
}

// hearing asks one reader about the fixes of one file. A fix is known by its position among the file's findings.
type hearing struct {
	*guard
	file     *faultyFile
	reader   reader
	verdicts []verdict
	// tried has the reader's config with each set of fixes so far, which all its trials share.
	tried map[string]*Config
}

func (h *hearing) hold() {
	config := h.reader.resolve(h.options.Files)
	count, _ := config.Trials()
	if count == 0 {
		h.hear(config, func(edited *Config) *Config { return edited })
		return
	}
	for _, n := range checkedTrials(count) {
		h.hear(config.Trial(n), func(edited *Config) *Config { return edited.Trial(n) })
	}
}

// hear asks a config that is no sweep. Pick finds its counterpart in the reader's config with fixes made.
func (h *hearing) hear(config *Config, pick func(edited *Config) *Config) {
	before := config.Check()
	unneeded := h.noteNeeds(before.Errors())
	if len(unneeded) == 0 || lint.IsPartial(config.Top) {
		return // A part is judged through the configs that it is a part of.
	}
	changedBy := func(fixes ...int) bool {
		redirects := func(fix int) bool { return h.redirects(before, fix) }
		return slices.ContainsFunc(fixes, redirects) || differ(before, pick(h.with(fixes)).Check())
	}
	if !changedBy(unneeded...) {
		return
	}
	culprits := slices.DeleteFunc(slices.Clone(unneeded), func(fix int) bool { return !changedBy(fix) })
	if len(culprits) == 0 {
		culprits = unneeded // They change it only together.
	}
	for _, fix := range culprits {
		h.verdicts[fix].changes = h.reader.file
	}
}

// noteNeeds records which fixes mend one of a config's errors. It returns the others that are still in question.
func (h *hearing) noteNeeds(errs diag.List) (unneeded []int) {
	type change struct {
		span    tree.Span
		newText string
	}
	needed := map[change]bool{}
	for _, p := range errs {
		if hasSafeFix(p) && h.isTheFile(p.Fix.Edits[0].Source) {
			needed[change{p.Fix.Edits[0].Span, p.Fix.Edits[0].NewText}] = true
		}
	}
	for i, finding := range h.file.findings {
		first := finding.Problem.Fix.Edits[0]
		switch {
		case needed[change{first.Span, first.NewText}]:
			h.verdicts[i].isNeeded = h.verdicts[i].isNeeded || h.reader.isAsWritten
		case h.verdicts[i].changes == "":
			unneeded = append(unneeded, i)
		}
	}
	return unneeded
}

func (h *hearing) isTheFile(source *tree.Source) bool {
	return source != nil && h.readers.realPath(source.ID()) == h.file.path
}

// redirects reports whether a fix changes a reference that the config has, and has no trouble in following.
// Meanings cannot show that, where the two keys happen to be equal or a variable in the string is unset.
func (h *hearing) redirects(config *Checked, fix int) bool {
	problem := h.file.findings[fix].Problem
	if problem.Code != diag.DanglingReference || config.config.root == nil {
		return false
	}
	danglesToo := func(p *diag.Problem) bool {
		return p.Code == problem.Code && p.Span == problem.Span && h.isTheFile(p.Source)
	}
	return h.holds(config.config.root, problem.Span) && !slices.ContainsFunc(config.Errors(), danglesToo)
}

// holds reports whether n, or a node inside it, is written at a span of the file.
func (h *hearing) holds(n *tree.Node, span tree.Span) bool {
	if n.Origin.Whole() == span && h.isTheFile(n.Origin.Source) {
		return true
	}
	return !n.IsAlias() && slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return h.holds(item, span) })
}

// with returns the reader's config with some fixes made.
func (h *hearing) with(fixes []int) *Config {
	key := fmt.Sprint(fixes)
	if h.tried[key] == nil {
		var findings []*diag.Finding
		for _, fix := range fixes {
			findings = append(findings, h.file.findings[fix])
		}
		data, _ := h.edited(h.file, findings) // A file that cannot be edited is reported when its fixes are made.
		h.tried[key] = h.reader.resolve(h.options.Files.WithUnsaved(h.file.path, data))
	}
	return h.tried[key]
}

// differ reports whether an edit has changed what a config means, or has given it an error.
func differ(before, after *Checked) bool {
	return len(after.Errors()) > len(before.Errors()) || len(export.Diff(before.meaning(), after.meaning())) > 0
}
