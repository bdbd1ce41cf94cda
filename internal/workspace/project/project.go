// Package project finds and reads .regimen.toml, the project file, which holds the settings that all tools share.
//
// The project of a config is the nearest project file in the config's folder or above it. Reading one runs no
// code and uses no network. A plain file is a config that belongs to another program, and that the project
// file lists under [[plain]]. Its overlay is a file of blocks that is laid over it, so that lint has schedules to judge.
package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/data/glob"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace/plainschema"
)

// FileName is the name of every project file.
const FileName = ".regimen.toml"

// Project is what one project file says. Its methods take a file by its ID, as [tree.Source.ID] gives it.
type Project struct {
	Source *tree.Source
	// Problems are the mistakes in the project file, and in the declarations and schemas that it names.
	Problems diag.List
	// Set has the caller's components, and those that the project declares.
	Set *catalog.Set
	// Steps are the key paths that may hold a run's length, in the order in which to try them.
	Steps        []string
	AllowUnknown bool
	// Plugins are strings of the form MODULE[@VERSION][=FOLDER].
	Plugins []*tree.Node

	folder       string
	exclude      []string
	plain        []Plain
	declarations []string // by ID
	overlays     []string // by ID, with the files that they extend
	schemas      []string // by ID
}

// Plain is one [[plain]] entry.
type Plain struct {
	// Schema is nil if the entry has none.
	Schema *plainschema.Schema
	// Overlay is nil if the entry has none. It is read once for all the files.
	Overlay *compose.Composed

	patterns []string
	needs    [][]string // key paths
}

// AppliesTo reports whether a file that the entry lists has all that the entry needs. Only an entry with needs calls load.
func (e Plain) AppliesTo(load func() *compose.Composed) bool {
	return !slices.ContainsFunc(e.needs, func(path []string) bool { return !hasValue(load(), path) })
}

func hasValue(file *compose.Composed, path []string) bool {
	if file.Root == nil || file.IsBroken() {
		// Only the text can tell a config with a slip from a file of another kind, such as a template.
		isAbsent := func(key string) bool {
			_, isIndex := tree.ParseIndex(key)
			asKey := regexp.MustCompile(`(^|[\s{,.\["'])` + regexp.QuoteMeta(key) + `["']?\s*([:=.\]]|$)`)
			return !isIndex && !asKey.MatchString(file.Top.Text)
		}
		return file.Top.Text == "" || !slices.ContainsFunc(path, isAbsent)
	}
	n := file.Root.Find(path)
	return n != nil && n.Kind != tree.Null
}

// PlainEntries returns the entries that list a file, in order. A file that has none is an ordinary config.
func (p *Project) PlainEntries(id string) (entries []Plain) {
	if p.Uses(id) || slices.Contains(p.schemas, id) {
		return nil // A pattern such as "*.toml" does not mean the overlay beside the configs.
	}
	name := p.relative(id)
	if path.IsAbs(name) {
		return nil // A base may lie outside the project.
	}
	matches := func(pattern string) bool { return glob.Match(pattern, name) }
	for _, entry := range p.plain {
		if slices.ContainsFunc(entry.patterns, matches) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Excludes reports whether a pattern of exclude matches a file or a folder, or a folder that holds it.
func (p *Project) Excludes(id string) bool {
	name := p.relative(id)
	return slices.ContainsFunc(p.exclude, func(pattern string) bool { return glob.Match(pattern+"/**", name) })
}

// Uses reports whether a file is the project file, or one of its declarations or overlays.
func (p *Project) Uses(id string) bool {
	return path.Base(id) == FileName || slices.Contains(p.declarations, id) || slices.Contains(p.overlays, id)
}

// relative returns the path from the project's folder to something in it.
func (p *Project) relative(id string) string {
	if id == p.folder {
		return ""
	}
	return strings.TrimPrefix(id, strings.TrimSuffix(p.folder, "/")+"/")
}
