package editor

import (
	"slices"

	"github.com/regimen/regimen/internal/workspace"
)

// heirsOf returns the heirs of a file, the nearest first.
func (s *Snapshot) heirsOf(id string) []workspace.Heir {
	return s.heirs.get(id, func() []workspace.Heir {
		unsaved := map[string][]workspace.Edge{}
		for open, d := range s.documents {
			unsaved[open] = d.outline().edges
		}
		// The index knows only the saved project file, which need not name this overlay yet.
		if served := s.analysisOf(id).serves; served != nil {
			_, home := s.nameOf(served.Source.ID())
			for _, file := range s.knownFiles(id) {
				if edges := workspace.OverlayEdges(s.files(home), served, file); edges != nil {
					unsaved[file] = edges
				}
			}
		}
		// A part is no config, and nor does a whole config become a part by lying in a group's folder.
		return slices.DeleteFunc(s.index.Heirs(id, unsaved), func(h workspace.Heir) bool {
			if len(h.Parts) == 0 {
				return h.IsPart && !s.extendsGroup(h.ID)
			}
			return h.IsPart || s.extendsGroup(h.Parts[0].ID())
		})
	})
}

func (s *Snapshot) extendsGroup(id string) bool {
	config := s.analysisOf(id).config
	return config != nil && workspace.HasGroupAround(config.Groups, id)
}

func (s *Snapshot) isPart(id string) bool { return len(workspace.Choosers(id, s.heirsOf(id))) > 0 }

// isBase reports whether another file extends a file.
func (s *Snapshot) isBase(id string) bool {
	return slices.ContainsFunc(s.heirsOf(id), func(h workspace.Heir) bool { return len(h.Parts) == 0 || h.Parts[0].ID() != id })
}

// knownFiles returns the sorted IDs of the files that are open, or among which the index looks for a file's heirs.
func (s *Snapshot) knownFiles(id string) []string {
	files, _ := s.index.Around(id)
	files = append(files, s.OpenFiles()...)
	slices.Sort(files)
	return slices.Compact(files)
}

func (s *Snapshot) isOpen(id string) bool { return s.documents[id] != nil }

// mostClosedHeirs bounds the work of one keystroke in a base that hundreds of experiments extend.
const mostClosedHeirs = 16

// consultedHeirs returns the heirs that are linted for a file's sake: all that are open, and some that are closed.
func (s *Snapshot) consultedHeirs(id string) []workspace.Heir {
	consulted, closed := s.openAndClosed(s.heirsOf(id))
	// Only an heir that is no base tells what the file lacks, so those come first.
	closed = slices.Concat(partition(closed, func(h workspace.Heir) bool { return !h.IsBase }))
	var sweeps []workspace.Heir
	for _, h := range closed[:min(len(closed), mostClosedHeirs)] {
		if s.analysisOfHeir(h).isSweep() {
			sweeps = append(sweeps, h)
		} else {
			consulted = append(consulted, h)
		}
	}
	// A sweep costs as much as all its trials, so it serves only if nothing else tells what the file lacks.
	isServed := slices.ContainsFunc(consulted, func(h workspace.Heir) bool { return !h.IsBase })
	if !isServed && len(sweeps) > 0 {
		consulted = append(consulted, sweeps[0])
	}
	return consulted
}

func (s *Snapshot) openAndClosed(heirs []workspace.Heir) (open, closed []workspace.Heir) {
	return partition(heirs, func(h workspace.Heir) bool { return s.isOpen(h.ID) })
}

func partition(heirs []workspace.Heir, matches func(workspace.Heir) bool) (matching, others []workspace.Heir) {
	for _, h := range heirs {
		if matches(h) {
			matching = append(matching, h)
		} else {
			others = append(others, h)
		}
	}
	return matching, others
}
