package workspace

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/plainread"
	"github.com/regimen/regimen/internal/workspace/project"
)

// Linted is the result of [Lint].
type Linted struct {
	Diagnostics diag.List
	// Checked are the names of the files that were linted, and Skipped of the TOML files in a folder that are no configs.
	Checked, Skipped []string
	// Notes name the sweeps of which only a sample was checked, and the patterns of plain files that match nothing.
	Notes []string
}

// Lint lints files, and the TOML files in folders. A file that another of them extends need not be complete,
// and the part of a group is checked in the configs that can choose it.
func Lint(paths []string, options Options) Linted {
	l := linter{options: options, index: newIndex(nil, options), isBase: map[string]bool{}, asWritten: map[string]linted{}}
	isFolderAt := make([]bool, len(paths))
	for i, path := range paths {
		if isFolderAt[i] = isFolder(options.Files, path); isFolderAt[i] {
			l.index.Places = append(l.index.Places, path)
		}
	}
	seen := map[string]bool{}
	for i, path := range paths {
		for file, composed := range composeAhead(options.Files, l.configsAt(path, isFolderAt[i])) {
			switch id := options.Files.ID(file); {
			case seen[id]:
			case l.lintPart(file) || l.lintConfig(composed, isFolderAt[i]):
				seen[id] = true
				l.Checked = append(l.Checked, file)
			case !plainread.Reads(file): // YAML that lacks what its entries need is passed over in silence.
				l.Skipped = append(l.Skipped, file)
			}
		}
	}
	for _, r := range l.results {
		if l.isBase[r.top.ID()] || r.part != nil && (l.isBase[r.part.ID()] || lint.IsPartial(r.part)) {
			r.problems = AsBase(r.problems)
		}
		l.report.Add(r.top, r.problems)
	}
	l.noteUnmatchedPatterns()
	l.Diagnostics = l.report.List()
	return l.Linted
}

// lintConfig checks a file as a config of its own, unless it was found in a folder and is none.
func (l *linter) lintConfig(composed func() *compose.Composed, inFolder bool) (isChecked bool) {
	file := composed()
	isUnreadable := file.Root == nil || file.IsBroken()
	config := l.options.resolve(file)
	if inFolder && !IsOurs(config, l.options) {
		return false
	}
	l.Notes = append(l.Notes, config.Notes()...)
	l.noteBases(config)
	if top := config.Top; top.IsNotTOML && !top.IsListed {
		l.Notes = append(l.Notes, top.Name+" was checked without a schema or an overlay, since no [[plain]] entry applies to it")
	} else if top.IsNotTOML && inFolder && isUnreadable {
		l.Notes = append(l.Notes, "if "+top.Name+" is no training config, list it under exclude in "+project.FileName)
	}
	l.results = append(l.results, result{top: config.Top, problems: config.Lint(context.Background())})
	return true
}

func (l *linter) noteBases(config *engine.Config) {
	for _, id := range config.Bases {
		_, isPart := config.MountOf(id)
		l.isBase[id] = l.isBase[id] || !isPart
	}
}

// AsBase returns those of a config's problems that count if another config extends it. That one may supply what it lacks.
func AsBase(problems diag.List) diag.List {
	return problems.Without(func(p *diag.Diagnostic) bool { return p.Incomplete })
}

type linter struct {
	Linted
	options Options
	index   *Index
	report  diag.Report
	results []result
	// isBase has the IDs of the files that others extend. AsWritten has, by name, the configs that parts have been checked in.
	isBase    map[string]bool
	asWritten map[string]linted
	// inFolders has the IDs of the TOML files that were found in folders, and projects has the sound projects there.
	inFolders []string
	projects  []*project.Project
}

// configsAt returns a file itself, or the TOML files and the plain files in a folder. It leaves out the files that a project
// excludes, the files that serve a project, and the configs of a faulty project, whose mistakes it reports.
func (l *linter) configsAt(name string, inFolder bool) (configs []string) {
	files := []string{name}
	if inFolder {
		files, _ = search{folder: name, withOthers: true}.files(l.options.Files.FS)
		files = withoutExcluded(slices.DeleteFunc(files, l.isUnlisted), name, l.options)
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

// isUnlisted reports whether a file is YAML or JSON that no project lists as plain.
func (l *linter) isUnlisted(file string) bool {
	if !plainread.Reads(file) {
		return false
	}
	p := l.options.ProjectOf(file)
	return p == nil || len(p.PlainEntries(l.options.Files.ID(file))) == 0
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
