package workspace

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace/project"
)

// Linted is the result of [Lint].
type Linted struct {
	Diagnostics diag.List
	// Checked are the names of the files that were linted, and Skipped of those in a folder that are no configs.
	Checked, Skipped []string
	// Notes name the sweeps of which only a sample was checked, and the patterns of plain files that match nothing.
	Notes []string
}

// Lint lints files, and the TOML files in folders. A file that another of them extends need not be complete.
func Lint(paths []string, options Options) Linted {
	type result struct {
		top      *tree.Source
		problems diag.List
	}
	var results []result
	l := linter{options: options}
	seen := map[string]bool{}
	isBase := map[string]bool{}
	for _, path := range paths {
		inFolder := isFolder(options.Files, path)
		for _, file := range l.configsAt(path, inFolder) {
			config := Load(file, options)
			if seen[config.Top.ID()] {
				continue
			}
			if inFolder && !IsOurs(config, options) {
				l.Skipped = append(l.Skipped, file)
				continue
			}
			l.Checked = append(l.Checked, file)
			l.Notes = append(l.Notes, config.Notes()...)
			seen[config.Top.ID()] = true
			for _, id := range config.Bases {
				isBase[id] = true
			}
			results = append(results, result{config.Top, config.Lint(context.Background())})
		}
	}
	for _, r := range results {
		if isBase[r.top.ID()] {
			r.problems = AsBase(r.problems)
		}
		l.report.Add(r.top, r.problems)
	}
	l.noteUnmatchedPatterns()
	l.Diagnostics = l.report.List()
	return l.Linted
}

// AsBase returns those of a config's problems that count if another config extends it. That one may supply what it lacks.
func AsBase(problems diag.List) diag.List {
	return problems.Without(func(p *diag.Diagnostic) bool { return p.Incomplete })
}

type linter struct {
	Linted
	options Options
	report  diag.Report
	// inFolders has the IDs of the TOML files that were found in folders, and projects has the sound projects there.
	inFolders []string
	projects  []*project.Project
}

// configsAt returns a file itself, or the TOML files in a folder. It leaves out the files that a project
// excludes, the files that serve a project, and the configs of a faulty project, whose mistakes it reports.
func (l *linter) configsAt(name string, inFolder bool) (configs []string) {
	files := []string{name}
	if inFolder {
		files, _ = search{folder: name}.files(l.options.Files.FS)
		files = withoutExcluded(files, name, l.options)
		l.addProjectOf(path.Join(filepath.ToSlash(name), project.FileName), inFolder)
	}
	for _, file := range files {
		l.addProjectOf(file, inFolder)
		if inFolder && len(l.projects) > 0 {
			l.inFolders = append(l.inFolders, l.options.Files.ID(file))
		}
	}
	for _, file := range files {
		switch p := l.options.ProjectOf(file); {
		case p != nil && p.Problems.HasErrors():
		case !l.options.servesProject(file):
			configs = append(configs, file)
		case !inFolder:
			// Its text is all that can be judged without a config.
			composed := compose.Load(l.options.Files, file)
			l.report.Add(composed.Top, composed.AllProblems())
			l.Checked = append(l.Checked, file)
		}
	}
	return configs
}

func (l *linter) addProjectOf(file string, inFolder bool) {
	p := l.options.ProjectOf(file)
	if p == nil {
		return
	}
	l.report.Add(p.Source, p.Problems)
	if inFolder && !p.Problems.HasErrors() && !slices.Contains(l.projects, p) {
		l.projects = append(l.projects, p)
	}
}

// noteUnmatchedPatterns tells of the patterns under [[plain]] that match no file, since a slip in one leaves files unchecked.
func (l *linter) noteUnmatchedPatterns() {
	for _, p := range l.projects {
		for _, pattern := range p.UnmatchedPatterns(l.options.Files, l.inFolders, l.options.ProjectOf) {
			l.Notes = append(l.Notes, fmt.Sprintf("%s: the pattern %q under [[plain]] matches no file", p.Source.Name, pattern))
		}
	}
}
