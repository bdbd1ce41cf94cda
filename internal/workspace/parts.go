package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file checks the part of a group. Alone it is no config, so it is checked as that choice in each config that has its group.

// Choosers returns the configs in which a file is a part of a group, given its heirs. If there are none, it is a config itself.
func Choosers(id string, heirs []Heir) []Heir {
	return slices.DeleteFunc(slices.Clone(heirs), func(h Heir) bool { return h.IsPart || len(h.Parts) == 0 || h.Parts[0].ID() != id })
}

// HasGroupAround takes the groups that a file has as a config of its own, and reports whether it lies in the folder of one.
// Such a file extends the config that names the group, so it is a whole config and no part.
func HasGroupAround(groups []compose.Group, id string) bool {
	return slices.ContainsFunc(groups, func(g compose.Group) bool { return strings.HasPrefix(id, g.Folder+"/") })
}

// LoadHeir loads a config with the parts that make it an heir. One trial shows how those fit a sweep.
func LoadHeir(name string, heir Heir, options Options, asWritten func() *engine.Config) *engine.Config {
	options.Parts = heir.Parts
	config := Load(name, options)
	if len(heir.Parts) > 0 && config.IsSweep() && asWritten().IsSweep() {
		return config.Trial(0)
	}
	return config
}

// DueToParts returns the problems that a config has with the parts of an heir, without those that lie
// elsewhere and that it has anyway. A problem in another file than the part's says what brought it about.
func DueToParts(heir Heir, problems, anyway diag.List) (due diag.List) {
	part := heir.Parts[0]
	for _, p := range problems {
		isSame := func(other *diag.Diagnostic) bool {
			return other.Code == p.Code && other.Span == p.Span && other.Source != nil && other.Source.ID() == p.Source.ID()
		}
		switch {
		case p.Source == nil || p.Source.ID() == part.ID():
			due.Add(p)
		case !p.Source.IsOverride && !slices.ContainsFunc(anyway, isSame):
			due.Add(new(*p)).Choice = part.String()
		}
	}
	return due
}

// lintPart checks a file in the configs that can choose it, and reports whether there is one.
func (l *linter) lintPart(file string) (isPart bool) {
	id := l.options.Files.ID(file)
	if !l.index.MayBePart(id) {
		return false
	}
	own := Load(file, l.options.asWritten())
	if HasGroupAround(own.Groups, id) {
		return false
	}
	for _, heir := range Choosers(id, l.index.Heirs(id, nil)) {
		name := l.index.nameOf(heir.ID)
		asWritten := l.lintedAsWritten(name)
		config := LoadHeir(name, heir, l.options, func() *engine.Config { return asWritten.config })
		if !slices.Contains(config.Bases, id) {
			continue // The config names the group again, and the folder is beside the file that named it first.
		}
		isPart = true
		problems := DueToParts(heir, config.Lint(context.Background()), asWritten.problems)
		l.results = append(l.results, result{top: config.Top, part: own.Top, problems: problems})
	}
	if isPart {
		l.noteBases(own)
	}
	return isPart
}

// linted is a config as its files and the command line have it.
type linted struct {
	config   *engine.Config
	problems diag.List
}

func (l *linter) lintedAsWritten(name string) linted {
	if _, isKnown := l.asWritten[name]; !isKnown {
		config := Load(name, l.options)
		l.asWritten[name] = linted{config, config.Lint(context.Background())}
	}
	return l.asWritten[name]
}

// result is what lint has found in one config. Part is set if that was checked for the sake of one of its parts.
type result struct {
	top, part *tree.Source
	problems  diag.List
}
