package engine

import (
	"context"
	"slices"

	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/engine/project"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// Lint returns the config's errors and warnings. An unset variable is only a warning
// here, since the machine that lints is seldom the one that trains. So is a value that needs a plugin's code.
func (k *Checked) Lint() diag.List { return k.LintContext(context.Background()) }

// LintContext is [Checked.Lint] for a caller that may lose interest. Once ctx is done,
// it checks no more trials of a sweep, and its result is not to be used.
func (k *Checked) LintContext(ctx context.Context) diag.List {
	if k.config.IsSweep() {
		return k.config.lintSweep(ctx)
	}
	return k.config.trial.attribute(k.config.forLint(slices.Concat(k.binder.Problems, k.warnings())))
}

// forLint returns problems as lint reports them. It may change the list.
func (c *Config) forLint(problems diag.List) diag.List {
	for i, p := range problems {
		if p.Code == diag.UnsetEnv || p.Code == diag.NeedsPlugin {
			warning := *p // The config keeps the error.
			problems[i] = warning.AsWarning()
		}
	}
	// A comment may silence a warning in the overlay, or at the plain key.
	problems = c.atPlainKeys(problems.Without(lint.Ignored))
	return problems.Without(lint.Ignored).Without(c.forgives)
}

func (k *Checked) warnings() diag.List {
	if k.config.root == nil {
		return nil
	}
	length, problems := k.Length()
	run := lint.Run{Span: registry.Span{End: registry.Endless}}
	if length.Steps > 0 {
		run = lint.Run{Span: registry.Span{End: length.Steps}, StepsFrom: length.from}
	}
	return slices.Concat(
		problems,
		k.lengthMismatch(length),
		lint.Components(k.binder, run),
		lint.NearMisses(&k.tree.Root, k.config.merges),
		lint.Placeholders(k.config.root, k.binder.Problems),
	)
}

// AsBase returns those of a config's problems that count if another config extends it. That one may supply what it lacks.
func AsBase(problems diag.List) diag.List {
	return problems.Without(func(p *diag.Problem) bool { return p.Incomplete })
}

// Linted is the result of [LintAll].
type Linted struct {
	Report diag.Report
	// Checked are the names of the files that were linted, and Skipped of those in a folder that are no configs.
	Checked, Skipped []string
	// Notes name the sweeps of which only a sample was checked, and the patterns of plain files that match nothing.
	Notes []string

	// inFolders are the TOML files that were found in folders, and projects are those of the folders and of these files.
	inFolders []string
	projects  []*project.Project
}

// LintAll lints files, and the TOML files in folders, each with the same overrides.
// A file that another of them extends need not be complete.
func LintAll(paths []string, options Options, overrides []string) *Linted {
	type result struct {
		top      *tree.Source
		problems diag.List
	}
	var results []result
	linted := &Linted{}
	seen := map[string]bool{}
	isBase := map[string]bool{}
	for _, path := range paths {
		files, inFolder := linted.configsAt(path, options)
		for _, file := range files {
			config := Compose(file, options).ResolveOnce(overrides)
			if seen[config.Top.ID()] {
				continue
			}
			if inFolder && !config.IsOurs() {
				linted.Skipped = append(linted.Skipped, file)
				continue
			}
			linted.Checked = append(linted.Checked, file)
			linted.Notes = append(linted.Notes, config.Notes()...)
			seen[config.Top.ID()] = true
			for _, id := range config.bases {
				isBase[id] = true
			}
			results = append(results, result{config.Top, config.Check().Lint()})
		}
	}
	for _, r := range results {
		if isBase[r.top.ID()] {
			r.problems = AsBase(r.problems)
		}
		linted.Report.Add(r.top, r.problems)
	}
	linted.noteUnmatchedPatterns(options)
	return linted
}

// LintSpanning returns the warnings of the blocks for a job of so many steps, whatever else tells the length.
func (c *Config) LintSpanning(steps int64) diag.List {
	warnings := lint.Components(c.Check().binder, lint.Run{Span: registry.Span{End: steps}})
	return c.trial.attribute(c.forLint(warnings))
}
