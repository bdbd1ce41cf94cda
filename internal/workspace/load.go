package workspace

import (
	"slices"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace/project"
)

// Options is what the configs of a workspace are read with. With Projects set, it serves one goroutine.
type Options struct {
	engine.Options
	// Projects finds the project file of each config. It is nil if none is to be read.
	Projects *project.Finder
	// Overlays lays a project's overlays over its plain files.
	Overlays bool
	// RefuseUnknown keeps a project file from setting AllowUnknown.
	RefuseUnknown bool
}

// Load reads the named file with all that it extends, and resolves it.
func Load(file string, options Options) *engine.Config {
	return options.resolve(compose.Load(options.Files, file))
}

// Parse is [Load] for a top file whose text is in memory.
func Parse(name string, text []byte, options Options) *engine.Config {
	return options.resolve(compose.Parse(options.Files, name, text))
}

// resolve applies the settings of the top file's project, where the options leave them open.
func (o Options) resolve(composed *compose.Composed) *engine.Config {
	switch p := o.ProjectOf(composed.Top.Name); {
	case o.overlaysLackProject():
		composed.Root = nil
		composed.Problems.Add(diag.In(composed.Top, tree.Span{}, diag.BadValue,
			"the option Overlays needs the option Project, which finds the overlays"))
	case p == nil:
	case p.Problems.HasErrors():
		// Under settings that are half read, the config's own problems could be false ones.
		composed.Root, composed.Damage, composed.Problems = nil, nil, slices.Clone(p.Problems)
	default:
		o.Set = p.Set
		o.AllowUnknown = o.AllowUnknown || (p.AllowUnknown && !o.RefuseUnknown)
		o.StepsKeys = p.Steps
		markPlainBases(composed, p, o.Files)
		if entries := entriesFor(p, composed.Top, func() *compose.Composed { return composed }); len(entries) > 0 {
			treatAsPlain(composed, entries, o.Overlays)
		}
	}
	return engine.Resolve(composed, o.Options)
}

// ProjectOf returns the project of the named file, or nil if it has none or the options ask for none.
func (o Options) ProjectOf(file string) *project.Project {
	if o.Projects == nil {
		return nil
	}
	return o.Projects.Find(o.Files, o.Set, file)
}

// servesProject reports whether a file is no config, but a project file, declarations or an overlay.
func (o Options) servesProject(file string) bool {
	o.ProjectOf(file) // The finder knows only the projects that it has been asked for.
	return o.Projects != nil && o.Projects.Uses(o.Files.ID(file))
}

func (o Options) overlaysLackProject() bool { return o.Overlays && o.Projects == nil }

// withFiles returns options that read other files. They remember no project file, which may be among those that differ.
func (o Options) withFiles(files compose.Files) Options {
	o.Files = files
	if o.Projects != nil {
		o.Projects = &project.Finder{}
	}
	return o
}

// asWritten returns options that read a config as its files have it, with no override, use or trial.
func (o Options) asWritten() Options {
	o.Overrides, o.Uses, o.Trial = nil, nil, nil
	return o
}
