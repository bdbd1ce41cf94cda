package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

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
	// objection tells of a config that lacks the error and that the fix would change, or that cannot be checked.
	objection string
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
		case verdicts[i].objection != "":
			g.Notes = append(g.Notes, leftAlone+verdicts[i].objection)
		default:
			permitted.Add(mistake)
		}
	}
	return permitted
}

// verdictsOn reviews each config that reads a file as it is written, and each linted one as the command line has it.
func (g *guard) verdictsOn(file *faultyFile) []verdict {
	r := review{guard: g, file: file, readers: g.index.readersOf(file.source.ID()), verdicts: make([]verdict, len(file.mistakes))}
	for fix := range file.mistakes {
		r.inOrder = append(r.inOrder, fix)
	}
	slices.SortFunc(r.inOrder, func(a, b int) int { return cmp.Compare(r.editOf(a).Span.Start, r.editOf(b).Span.Start) })
	for _, config := range r.readers.configs {
		r.judgeFile(config, g.options.asWritten(), true)
	}
	if len(g.options.Overrides) > 0 || len(g.options.Uses) > 0 || g.options.Trial != nil {
		for _, name := range g.linted {
			// A use or an override can bring the file into any config.
			if !g.index.MayBePart(g.options.Files.ID(name)) {
				r.judgeFile(reader{name: name}, g.options, false)
			}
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
	// inOrder has the fixes by the places of their first edits.
	inOrder []int
}

func (r *review) editOf(fix int) diag.Edit { return r.file.mistakes[fix].Fix.Edits[0] }

// firstFrom returns the place in inOrder of the first fix that starts at an offset or later.
func (r *review) firstFrom(offset int32) int {
	return sort.Search(len(r.inOrder), func(i int) bool { return r.editOf(r.inOrder[i]).Span.Start >= offset })
}

// fixesWithin returns the fixes whose edits all lie in a span of a source.
func (r *review) fixesWithin(source *tree.Source, span tree.Span) (fixes []int) {
	if !r.isTheSource(source) {
		return nil
	}
	isOutside := func(edit diag.Edit) bool { return edit.Span.Start < span.Start || edit.Span.End > span.End }
	for _, fix := range r.inOrder[r.firstFrom(span.Start):] {
		if r.editOf(fix).Span.Start > span.End {
			break
		}
		if !slices.ContainsFunc(r.file.mistakes[fix].Fix.Edits, isOutside) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// judgeFile tries the fixes on the config in a file or, if it is a sweep, on its trials.
func (r *review) judgeFile(config reader, options Options, isAsWritten bool) {
	name := config.name
	options = config.under(options)
	loaded := Load(name, options.withFiles(options.Files))
	if !r.isTheFile(loaded.Top.ID()) && !slices.ContainsFunc(loaded.Bases, r.isTheFile) {
		return
	}
	choices, err := choicesOf(loaded)
	if err != nil {
		for fix := range r.verdicts {
			r.verdicts[fix] = verdict{isNeeded: true, objection: err.Error()}
		}
		return
	}
	// A fix in a value of a sweep can change only the trials that set the value. Trying each fix on
	// each trial would take time with the square of the number of points.
	own, needed := make([][]int, len(choices)), make([][]int, len(choices))
	isOwned := map[int]bool{}
	for i, choose := range choices {
		chosen := choose(loaded)
		needed[i] = r.noteNeeds(chosen.Check().Errors(), isAsWritten)
		for _, origin := range chosen.TrialOrigins() {
			for _, fix := range r.fixesWithin(origin.Source, origin.Whole()) {
				own[i] = append(own[i], fix)
				isOwned[fix] = true
			}
		}
	}
	if lint.IsPartial(loaded.Top) {
		return // A part is judged through the configs that it is a part of.
	}
	shared := slices.DeleteFunc(slices.Clone(r.inOrder), func(fix int) bool { return isOwned[fix] })
	loadWith := r.loaderWithFixes(name, options)
	for i, choose := range choices {
		unneeded := r.inQuestion(slices.Concat(shared, own[i]), needed[i])
		if len(unneeded) == 0 {
			continue
		}
		before := choose(loaded).Check()
		isHarmedBy := func(fixes ...int) bool {
			redirects := func(fix int) bool { return r.redirects(before, fix) }
			return slices.ContainsFunc(fixes, redirects) || before.IsHarmedIn(choose(loadWith(fixes)).Check())
		}
		for _, fix := range culprits(unneeded, isHarmedBy) {
			r.verdicts[fix].objection = "its fix would change the meaning of " + config.String()
		}
	}
}

// inQuestion returns, once each, those of some fixes that are not needed and that have met no objection.
func (r *review) inQuestion(fixes, needed []int) []int {
	slices.Sort(fixes)
	return slices.DeleteFunc(slices.Compact(fixes), func(fix int) bool {
		_, isNeeded := slices.BinarySearch(needed, fix)
		return isNeeded || r.verdicts[fix].objection != ""
	})
}

// loaderWithFixes returns what loads a config with some fixes made. Trials that ask for the same fixes share the file.
func (r *review) loaderWithFixes(name string, options Options) func(fixes []int) *engine.Config {
	const mostKept = 32
	kept := map[string]*engine.Config{}
	return func(fixes []int) *engine.Config {
		key := fmt.Sprint(fixes)
		if kept[key] == nil {
			if len(kept) == mostKept {
				clear(kept)
			}
			kept[key] = Load(name, r.withFixes(options, fixes))
		}
		return kept[key]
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

// noteNeeds records which fixes mend one of a config's errors, and returns them in order.
func (r *review) noteNeeds(errs diag.List, isAsWritten bool) (needed []int) {
	for _, p := range errs {
		if !hasSafeFix(p) || !r.isTheSource(p.Fix.Edits[0].Source) {
			continue
		}
		edit := p.Fix.Edits[0]
		i := r.firstFrom(edit.Span.Start)
		if i == len(r.inOrder) {
			continue
		}
		if fix := r.inOrder[i]; r.editOf(fix).Span == edit.Span && r.editOf(fix).NewText == edit.NewText {
			r.verdicts[fix].isNeeded = r.verdicts[fix].isNeeded || isAsWritten
			needed = append(needed, fix)
		}
	}
	slices.Sort(needed)
	return needed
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
