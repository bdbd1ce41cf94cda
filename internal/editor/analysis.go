package editor

import (
	"context"
	"errors"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/internal/workspace/project"
)

// ErrPanic is behind the problem of a config whose check ended in a panic.
var ErrPanic = errors.New("the check panicked")

// analysis is what the engine makes of one file as the top of a config. Snapshots share it until one of its files is edited.
type analysis struct {
	top *tree.Source
	set *catalog.Set
	// config is nil for a file that holds settings, and if a plugin panicked.
	config *engine.Config
	// project is the file's own project, and serves is the one of which it is the project file, declarations or an overlay.
	project, serves *project.Project
	// isOurs is set if the file itself, or its project, shows that it is for regimen.
	isOurs bool
	// inputs has the real path of each file that was read for the config.
	inputs map[string]bool

	// linting holds a token while a goroutine uses the fields below. Unlike a mutex, it can be given up on.
	linting  chan struct{}
	isLinted bool
	problems diag.List
}

func (s *Snapshot) analysisOf(id string) *analysis {
	return s.analysisOfHeir(workspace.Heir{ID: id})
}

func (s *Snapshot) analysisOfHeir(heir workspace.Heir) *analysis {
	return s.analyses.get(heir.Key(), func() *analysis { return s.analyse(heir) })
}

// optionsIn returns options for one goroutine, under which relative names start at a folder.
func (s *Snapshot) optionsIn(workDir string) workspace.Options {
	options := s.options.Configs
	options.Set = s.declared().set
	options.Files = s.files(workDir)
	options.Projects = &project.Finder{}
	options.Sample = true // Findings must keep up with typing.
	return options
}

func (s *Snapshot) analyse(heir workspace.Heir) (a *analysis) {
	id := heir.ID
	name, home := s.nameOf(id)
	options := s.optionsIn(home)
	top := options.Files.Source(name)
	data, _ := options.Files.Read(name) // Composing reports a file that cannot be read or decoded.
	_, _ = tomlread.Decode(top, data)
	a = &analysis{top: top, set: options.Set, isOurs: true, linting: make(chan struct{}, 1)}
	defer a.reportPanic()

	a.project = options.ProjectOf(name)
	if a.project != nil {
		a.set = a.project.Set
	}
	a.serves = s.projectServedBy(id, a.project)
	switch {
	case slices.Contains(s.options.Components, id):
		a.conclude(s.declared().problems)
	case a.serves != nil && a.serves.Problems.HasErrors():
		a.conclude(a.serves.Problems)
	case a.serves != nil:
		// As for lint, its text is all that can be judged without a config.
		composed := compose.Load(options.Files, name)
		a.top = composed.Top
		a.conclude(slices.Concat(a.serves.Problems, composed.AllProblems()))
	default:
		a.config = workspace.LoadHeir(name, heir, options, func() *engine.Config { return s.analysisOf(id).config })
		a.top = a.config.Top
		a.isOurs = workspace.IsOurs(a.config, options)
		a.inputs = map[string]bool{}
		for read := range options.Files.Snapshot.Texts {
			a.inputs[realPath(read)] = true
		}
		// Under declarations that are half read, the config's own problems could be false ones.
		if faults := s.declared().problems; len(faults) > 0 {
			a.conclude(faults)
		}
	}
	return a
}

// projectServedBy returns the project whose project file, declarations or overlay a file is, or nil.
// That is the file's own project, which may be nil, or else another that names a file outside its folder.
func (s *Snapshot) projectServedBy(id string, own *project.Project) *project.Project {
	var projectFile string
	switch {
	case own != nil && own.Uses(id):
		projectFile = own.Source.ID()
	case s.isOpen(id):
		projectFile = s.otherProjectThatUses(id, own)
	}
	if projectFile == "" {
		return nil
	}
	name, home := s.nameOf(projectFile)
	return s.optionsIn(home).ProjectOf(name)
}

func (s *Snapshot) otherProjectThatUses(id string, own *project.Project) (projectFile string) {
	_, projects := s.index.Around(id)
	for _, p := range projects {
		isOwn := own != nil && p.Source.ID() == own.Source.ID() // The index knows only its saved text.
		if !isOwn && p.Uses(id) {
			return p.Source.ID()
		}
	}
	return ""
}

// conclude records all the problems that the file has.
func (a *analysis) conclude(problems diag.List) {
	a.isLinted = true
	a.problems = problems
}

// reportPanic, when deferred, makes a panic the problem of this one config.
func (a *analysis) reportPanic() {
	if cause := recover(); cause != nil {
		problem := diag.In(a.top, tree.Span{}, diag.BuildFailed, "a component, or regimen itself, panicked: %v", cause)
		problem.Err = ErrPanic
		a.conclude(diag.List{problem})
	}
}

// lint returns the config's errors and warnings, or nothing if ctx ends first.
func (a *analysis) lint(ctx context.Context) diag.List {
	select {
	case a.linting <- struct{}{}:
		defer func() { <-a.linting }()
	case <-ctx.Done():
		return nil
	}
	if !a.isLinted {
		a.runLint(ctx)
	}
	return a.problems
}

func (a *analysis) runLint(ctx context.Context) {
	defer a.reportPanic()
	problems := a.config.Lint(ctx)
	if ctx.Err() == nil || !a.isSweep() {
		a.conclude(problems)
	}
}

func (a *analysis) isSweep() bool { return a.config != nil && a.config.IsSweep() }

// dependsOn reports whether an edit of the file with a real path may change the analysis.
func (a *analysis) dependsOn(realPath string) bool { return a.config == nil || a.inputs[realPath] }
