package engine

import (
	"context"
	"slices"

	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/syntax/diag"
)

// Lint returns the config's errors and warnings, ready to be shown. An unset variable is only a warning
// here, since the machine that lints is seldom the one that trains. So is a value that needs a plugin's code.
func (k *Checked) Lint() diag.List { return diag.Reported(k.config.Top, k.lint()) }

func (k *Checked) lint() diag.List {
	return k.config.trial.attribute(k.config.forLint(slices.Concat(k.binder.Problems, k.warnings())))
}

// Lint is [Checked.Lint] for a config that may be a sweep, and for a caller that merges the result into a [diag.Report].
// Once ctx is done, it checks no more trials, and its result is not to be used.
func (c *Config) Lint(ctx context.Context) diag.List {
	if c.IsSweep() {
		return c.lintTrials(ctx, func(int64, *Checked) {})
	}
	return c.Check().lint()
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
	length, problems := k.length()
	pass := lint.Pass{Root: &k.tree.Root, Binder: k.binder, Merges: k.config.merges, Length: length, OwnLength: k.ownLength()}
	return slices.Concat(problems, pass.Warnings())
}

// LintSpanning returns the warnings of the blocks for a job of so many steps, whatever else tells the length.
func (k *Checked) LintSpanning(steps int64) diag.List {
	warnings := lint.Components(k.binder, lint.Length{Steps: steps})
	return diag.Reported(k.config.Top, k.config.trial.attribute(k.config.forLint(warnings)))
}
