package editor

import (
	"path"
	"slices"

	"github.com/regimen/regimen/internal/engine/project"
)

// heir is a config in which another file takes part.
type heir struct {
	id    string
	mount []string
	// isBase is set if yet another config extends the heir.
	isBase bool
}

// heirsOf returns the configs that extend a file, the nearest first. A plain file counts as an heir of its overlay.
func (s *Snapshot) heirsOf(id string) []heir {
	return s.heirs.get(id, func() []heir {
		scans := s.scansFor(id)
		served := s.analysisOf(id).serves
		family := []heir{{id: id}}
		seen := map[string]bool{id: true}
		for i := 0; i < len(family); i++ {
			base := family[i]
			edges := s.edgesTo(base.id, scans)
			if served != nil {
				edges = append(edges, s.overlayEdgesTo(base.id, served, scans)...)
			}
			for _, e := range edges {
				family[i].isBase = family[i].isBase || e.heir != base.id
				if !seen[e.heir] {
					seen[e.heir] = true
					family = append(family, heir{id: e.heir, mount: slices.Concat(e.mount, base.mount)})
				}
			}
		}
		return family[1:]
	})
}

// edgesTo returns the edges from the files that extend a base directly.
func (s *Snapshot) edgesTo(base string, scans []*scan) (edges []edge) {
	for _, id := range s.OpenFiles() {
		for _, e := range s.documents[id].outline().edges {
			if e.base == base {
				edges = append(edges, e)
			}
		}
	}
	for _, scan := range scans {
		for _, e := range scan.byBase[base] {
			if !s.isOpen(e.heir) {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// overlayEdgesTo returns an edge from each plain file of a project that has a file as its overlay.
func (s *Snapshot) overlayEdgesTo(overlay string, p *project.Project, scans []*scan) (edges []edge) {
	_, home := s.nameOf(p.Source.ID())
	files := s.files(home)
	isTheOverlay := func(entry project.Plain) bool {
		return path.Base(entry.Overlay) == path.Base(overlay) && files.ID(entry.Overlay) == overlay
	}
	for _, id := range s.knownFiles(scans) {
		if slices.ContainsFunc(p.PlainEntries(id), isTheOverlay) {
			edges = append(edges, edge{heir: id, base: overlay})
		}
	}
	return edges
}

// knownFiles returns the sorted IDs of the files that are open or in a scan.
func (s *Snapshot) knownFiles(scans []*scan) []string {
	ids := s.OpenFiles()
	for _, scan := range scans {
		ids = append(ids, scan.files...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (s *Snapshot) isOpen(id string) bool { return s.documents[id] != nil }

// mostClosedHeirs bounds the work of one keystroke in a base that hundreds of experiments extend.
const mostClosedHeirs = 16

// consultedHeirs returns the heirs that are linted for a file's sake: all that are open, and some that are closed.
func (s *Snapshot) consultedHeirs(id string) []heir {
	consulted, closed := s.openAndClosed(s.heirsOf(id))
	// Only an heir that is no base tells what the file lacks, so those come first.
	closed = slices.Concat(partition(closed, func(h heir) bool { return !h.isBase }))
	var sweeps []heir
	for _, h := range closed[:min(len(closed), mostClosedHeirs)] {
		if s.analysisOf(h.id).isSweep() {
			sweeps = append(sweeps, h)
		} else {
			consulted = append(consulted, h)
		}
	}
	// A sweep costs as much as all its trials, so it serves only if nothing else tells what the file lacks.
	isServed := slices.ContainsFunc(consulted, func(h heir) bool { return !h.isBase })
	if !isServed && len(sweeps) > 0 {
		consulted = append(consulted, sweeps[0])
	}
	return consulted
}

func (s *Snapshot) openAndClosed(heirs []heir) (open, closed []heir) {
	return partition(heirs, func(h heir) bool { return s.isOpen(h.id) })
}

func partition(heirs []heir, matches func(heir) bool) (matching, others []heir) {
	for _, h := range heirs {
		if matches(h) {
			matching = append(matching, h)
		} else {
			others = append(others, h)
		}
	}
	return matching, others
}
