package engine

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/project"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// ProjectOf returns the project of the named file, or nil if it has none or the options ask for none.
func (o Options) ProjectOf(file string) *project.Project {
	if o.Projects == nil {
		return nil
	}
	return o.Projects.Find(o.Files, o.Set, file)
}

// overlaysLackProject reports whether the options ask for overlays, and not for the project that names them.
func (o Options) overlaysLackProject() bool { return o.Overlays && o.Projects == nil }

// inProject applies the settings of the top file's project, where the options leave them open.
func (c *Composition) inProject() *Composition {
	if c.options.overlaysLackProject() {
		c.composed.Root = nil
		c.composed.Problems.Add(diag.In(c.composed.Top, tree.Span{}, diag.BadValue, "the option Overlays needs the option Project, which finds the overlays"))
		return c
	}
	p := c.options.ProjectOf(c.composed.Top.Name)
	if p == nil {
		return c
	}
	if p.Problems.HasErrors() {
		// Under settings that are half read, the config's own problems could be false ones.
		c.composed.Root = nil
		c.composed.Damage = nil
		c.composed.Problems = append(diag.List{}, p.Problems...)
		return c
	}
	c.options.Set = p.Set
	c.options.AllowUnknown = c.options.AllowUnknown || (p.AllowUnknown && !c.options.RefuseUnknown)
	c.options.stepsKeys = p.Steps
	markPlainBases(c.composed, p)
	if entries := p.PlainEntries(c.composed.Top.ID()); len(entries) > 0 {
		treatAsPlain(c.composed, entries, c.options.Overlays)
	}
	return c
}

// configsAt is [filesAt] for lint. It leaves out the files that a project excludes, the files that serve
// a project, and the configs of a faulty project. It reports the mistakes of the projects that it meets.
func (l *Linted) configsAt(name string, options Options) (configs []string, inFolder bool) {
	files, inFolder := filesAt(options.Files.FS, name, notIgnored)
	if options.Projects == nil {
		return files, inFolder
	}
	if inFolder {
		outer := options.ProjectOf(path.Join(filepath.ToSlash(name), project.FileName))
		l.reportProject(outer)
		l.meet(outer)
		files = withoutExcluded(files, name, options)
		l.inFolders = append(l.inFolders, files...)
		for _, file := range files {
			l.meet(options.ProjectOf(file))
		}
	}
	for _, file := range files {
		l.reportProject(options.ProjectOf(file))
	}
	for _, file := range files {
		p := options.ProjectOf(file)
		switch {
		case p != nil && p.Problems.HasErrors():
		case !options.Projects.Uses(options.Files.ID(file)):
			configs = append(configs, file)
		case !inFolder:
			// Its text is all that can be judged without a config.
			composed := compose.Load(options.Files, file)
			l.Report.Add(composed.Top, composed.AllProblems())
			l.Checked = append(l.Checked, file)
		}
	}
	return configs, inFolder
}

func (l *Linted) reportProject(p *project.Project) {
	if p != nil {
		l.Report.Add(p.Source, p.Problems)
	}
}

// meet remembers a project that the search of a folder has come to. Of a faulty one, only the mistakes are told.
func (l *Linted) meet(p *project.Project) {
	if p != nil && !p.Problems.HasErrors() && !slices.Contains(l.projects, p) {
		l.projects = append(l.projects, p)
	}
}

// noteUnmatchedPatterns tells of the patterns under [[plain]] that match no file, since a slip in one leaves files unchecked.
func (l *Linted) noteUnmatchedPatterns(options Options) {
	if len(l.projects) == 0 {
		return
	}
	known := make([]string, len(l.inFolders))
	for i, file := range l.inFolders {
		known[i] = options.Files.ID(file)
	}
	for _, p := range l.projects {
		for _, pattern := range p.UnmatchedPatterns(options.Files.FS, known, options.ProjectOf) {
			l.Notes = append(l.Notes, fmt.Sprintf("%s: the pattern %q under [[plain]] matches no file", p.Source.Name, pattern))
		}
	}
}

// withoutExcluded returns those of a folder's files that no project excludes. A folder that was asked for is never excluded.
func withoutExcluded(files []string, folder string, options Options) (kept []string) {
	inside := path.Join(filepath.ToSlash(folder), project.FileName)
	outer := options.ProjectOf(inside)
	isAskedFor := outer != nil && outer.Excludes(path.Dir(options.Files.ID(inside)))
	for _, file := range files {
		p := options.ProjectOf(file)
		switch {
		case p == nil || (p == outer && isAskedFor):
		case p.Excludes(options.Files.ID(file)):
			continue
		case p != outer && outer != nil && !isAskedFor && outer.Excludes(path.Dir(p.Source.ID())):
			continue // A run's output may hold a copy of the whole project.
		}
		kept = append(kept, file)
	}
	return kept
}

// projectLength returns the length at the first of the project's keys that the config has.
func (k *Checked) projectLength() (Length, diag.List) {
	for _, key := range k.config.options.stepsKeys {
		if n, problem := k.Find(key); problem == nil {
			return k.lengthAt(n)
		}
	}
	return Length{}, nil
}

// Set returns the components that the config is checked against, which include those of its project.
func (c *Config) Set() *catalog.Set { return c.options.Set }
