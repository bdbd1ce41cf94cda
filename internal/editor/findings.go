package editor

import (
	"context"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/workspace"
)

// IsOurs reports whether a file is a config or holds settings of regimen, unlike pyproject.toml.
func (s *Snapshot) IsOurs(id string) bool {
	if s.analysisOf(id).isOurs {
		return true
	}
	return (s.isOpen(id) && s.documents[id].outline().usesLanguage) || len(s.heirsOf(id)) > 0
}

// Findings returns what lint shows in a file, whichever config finds it. If ctx ends first, some may be missing.
func (s *Snapshot) Findings(ctx context.Context, id string) diag.List {
	if !s.IsOurs(id) {
		return nil
	}
	configs := append(s.consultedHeirs(id), s.asConfig(id)...)
	return s.findingsByFile(ctx, configs)[id]
}

// FindingsElsewhere returns, by ID, what the open files find in others: in closed bases, project files and the like.
func (s *Snapshot) FindingsElsewhere(ctx context.Context) map[string]diag.List {
	var ours []string
	var configs []workspace.Heir
	for _, id := range s.OpenFiles() {
		if s.IsOurs(id) {
			ours = append(ours, id)
			configs = append(configs, s.asConfig(id)...)
		}
	}
	byFile := s.findingsByFile(ctx, configs)
	for _, id := range ours {
		delete(byFile, id)
	}
	return byFile
}

// asConfig returns a file as a config in which that file takes part, unless it is the part of a group.
func (s *Snapshot) asConfig(id string) []workspace.Heir {
	if s.isPart(id) {
		return nil
	}
	return []workspace.Heir{{ID: id, IsBase: s.isBase(id)}}
}

// findingsByFile lints configs together, as [workspace.Lint] does. It reorders them.
func (s *Snapshot) findingsByFile(ctx context.Context, configs []workspace.Heir) map[string]diag.List {
	// The first config that has a problem words it, so the order is that of a walk through the folders.
	slices.SortFunc(configs, func(a, b workspace.Heir) int {
		return slices.Compare(strings.Split(a.ID, "/"), strings.Split(b.ID, "/"))
	})
	var report diag.Report
	for _, config := range configs {
		if ctx.Err() != nil {
			return nil
		}
		a := s.analysisOfHeir(config)
		problems := a.lint(ctx)
		if len(config.Parts) > 0 {
			problems = workspace.DueToParts(config, problems, s.analysisOf(config.ID).lint(ctx))
			part := config.Parts[0].ID()
			config.IsBase = config.IsBase || s.isBase(part) || lint.IsPartial(s.analysisOf(part).top)
		}
		if config.IsBase {
			problems = workspace.AsBase(problems)
		}
		report.Add(a.top, problems)
	}
	byFile := map[string]diag.List{}
	for _, finding := range report.List() {
		if source := finding.Source; !source.IsOverride {
			byFile[source.ID()] = append(byFile[source.ID()], finding)
		}
	}
	return byFile
}
