package workspace

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file keeps a fix from changing a config that does not need it.
//
// A config that reads the file and has the error does not run, so the fix cannot harm it.
// Every other one, and every trial of a sweep, must mean the same after the fix as before.

// guard judges the fixes of one round.
type guard struct {
	*fixer
	linted []string
	index  *Index
}

func newGuard(f *fixer, linted []string) *guard {
	return &guard{fixer: f, linted: linted, index: newEditIndex(f.paths, f.options.withFiles(f.options.Files))}
}

// verdict is what the configs that read a file say of one fix.
type verdict struct {
	// isNeeded is set if a config has the error as it is written, and not only through the command line.
	isNeeded bool
	// changes names a config that lacks the error, and that the fix would change.
	changes string
}

// permitted returns the mistakes of a file whose fixes may be made, and notes why the others may not.
func (g *guard) permitted(file *faultyFile) (permitted diag.List) {
	// No config runs while one of its files is not TOML, or while its project is faulty.
	if file.source.IsSettings || file.mistakes[0].Code == diag.Syntax {
		return file.mistakes
	}
	verdicts := g.verdictsOn(file)
	for i, mistake := range file.mistakes {
		leftAlone := fmt.Sprintf("%s:%d is left as it is, since ", mistake.At.File, mistake.At.Line)
		switch {
		case !verdicts[i].isNeeded:
			g.Notes = append(g.Notes, leftAlone+"it is an error only with this command's options")
		case verdicts[i].changes != "":
			g.Notes = append(g.Notes, leftAlone+"its fix would change the meaning of "+verdicts[i].changes)
		default:
			permitted.Add(mistake)
		}
	}
	return permitted
}

// verdictsOn reviews each config that reads a file as it is written, and each linted one as the command line has it.
func (g *guard) verdictsOn(file *faultyFile) []verdict {
	r := review{guard: g, file: file, readers: g.index.readersOf(file.source.ID()), verdicts: make([]verdict, len(file.mistakes))}
	for _, name := range r.readers.configs {
		r.judgeFile(name, g.options.asWritten(), true)
	}
	if len(g.options.Overrides) > 0 || len(g.options.Uses) > 0 || g.options.Trial != nil {
		for _, name := range g.linted {
			// A use or an override can bring the file into any config.
			r.judgeFile(name, g.options, false)
		}
	}
	return r.verdicts
}

// review gathers the verdicts on the fixes of one file. A fix is known by its position among the file's mistakes.
type review struct {
	*guard
	file     *faultyFile
	readers  readers
	verdicts []verdict
}

// judgeFile tries the fixes on the config in a file or, if it is a sweep, on its trials.
func (r *review) judgeFile(name string, options Options, isAsWritten bool) {
	loaded := Load(name, options.withFiles(options.Files))
	if !r.isTheFile(loaded.Top.ID()) && !slices.ContainsFunc(loaded.Bases, r.isTheFile) {
		return
	}
	withFixes := map[string]*engine.Config{} // All the trials share the file with each set of fixes.
	for _, choose := range choicesOf(loaded) {
		before := choose(loaded).Check()
		unneeded := r.noteNeeds(before.Errors(), isAsWritten)
		if len(unneeded) == 0 || lint.IsPartial(loaded.Top) {
			continue // A part is judged through the configs that it is a part of.
		}
		isHarmedBy := func(fixes ...int) bool {
			key := fmt.Sprint(fixes)
			if withFixes[key] == nil {
				withFixes[key] = Load(name, r.withFixes(options, fixes))
			}
			redirects := func(fix int) bool { return r.redirects(before, fix) }
			return slices.ContainsFunc(fixes, redirects) || before.IsHarmedIn(choose(withFixes[key]).Check())
		}
		for _, fix := range culprits(unneeded, isHarmedBy) {
			r.verdicts[fix].changes = name
		}
	}
}

// culprits returns the fixes that do harm by themselves, or all of them if they do harm only together.
func culprits(fixes []int, isHarmedBy func(fixes ...int) bool) []int {
	if !isHarmedBy(fixes...) {
		return nil
	}
	if alone := slices.DeleteFunc(slices.Clone(fixes), func(fix int) bool { return !isHarmedBy(fix) }); len(alone) > 0 {
		return alone
	}
	return fixes
}

// noteNeeds records which fixes mend one of a config's errors. It returns the others that are still in question.
func (r *review) noteNeeds(errs diag.List, isAsWritten bool) (unneeded []int) {
	type change struct {
		span    tree.Span
		newText string
	}
	needed := map[change]bool{}
	for _, p := range errs {
		if hasSafeFix(p) && r.isTheSource(p.Fix.Edits[0].Source) {
			needed[change{p.Fix.Edits[0].Span, p.Fix.Edits[0].NewText}] = true
		}
	}
	for i, mistake := range r.file.mistakes {
		first := mistake.Fix.Edits[0]
		switch {
		case needed[change{first.Span, first.NewText}]:
			r.verdicts[i].isNeeded = r.verdicts[i].isNeeded || isAsWritten
		case r.verdicts[i].changes == "":
			unneeded = append(unneeded, i)
		}
	}
	return unneeded
}

func (r *review) isTheFile(id string) bool {
	return slices.Contains(r.readers.links, id) || r.options.Files.RealPath(id) == r.file.path
}

func (r *review) isTheSource(source *tree.Source) bool {
	return source != nil && r.isTheFile(source.ID())
}

// redirects reports whether a fix changes a reference that the config has, and has no trouble in following.
// Meanings cannot show that, where the two keys happen to be equal or a variable in the string is unset.
func (r *review) redirects(config *engine.Checked, fix int) bool {
	mistake, root := r.file.mistakes[fix], config.Config().Root()
	if mistake.Code != diag.DanglingReference || root == nil {
		return false
	}
	danglesToo := func(p *diag.Diagnostic) bool {
		return p.Code == mistake.Code && p.Span == mistake.Span && r.isTheSource(p.Source)
	}
	return r.hasValueFrom(root, mistake.Span) && !slices.ContainsFunc(config.Errors(), danglesToo)
}

// hasValueFrom reports whether n, or a node inside it, is written at a span of the file.
func (r *review) hasValueFrom(n *tree.Node, span tree.Span) bool {
	if n.Origin.Whole() == span && r.isTheSource(n.Origin.Source) {
		return true
	}
	return !n.IsAlias() && slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return r.hasValueFrom(item, span) })
}

// withFixes returns options under which the file has some fixes made.
func (r *review) withFixes(options Options, fixes []int) Options {
	var mistakes diag.List
	for _, fix := range fixes {
		mistakes.Add(r.file.mistakes[fix])
	}
	data, _ := r.edited(r.file, mistakes) // A file that cannot be edited is reported when its fixes are made.
	return options.withFiles(r.readers.edited(options.Files, data).WithUnsaved(r.file.path, data))
}
