package editor

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/editor/assist"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace"
)

// Assist returns a file as completion, hover and the like need it.
func (s *Snapshot) Assist(id string) assist.File {
	a := s.analysisOf(id)
	return assist.File{Source: a.top, Views: s.views(id), Set: a.set, Open: s.OpenFiles(), IsOfOtherTool: isOfOtherTool(id)}
}

// mostViews bounds the heirs that one request reads. It is above mostClosedHeirs, since a view needs no lint.
const mostViews = 64

// views returns the configs in which a file takes part: its own, and then its heirs, the open ones first.
func (s *Snapshot) views(id string) iter.Seq[assist.View] {
	return func(yield func(assist.View) bool) {
		if !s.IsOurs(id) {
			return
		}
		if own := s.analysisOf(id).config; own != nil && !s.isPart(id) && !yield(assist.View{Config: own}) {
			return
		}
		heirs := slices.Concat(s.openAndClosed(s.heirsOf(id)))
		for _, h := range heirs[:min(len(heirs), mostViews)] {
			config := s.analysisOfHeir(h).config
			if config != nil && len(h.Parts) > 0 {
				ofPart, _ := config.MountOf(h.Parts[0].ID())
				h.Mount = slices.Concat(ofPart, h.Mount)
			}
			if config != nil && !yield(assist.View{Config: config, Mount: h.Mount}) {
				return
			}
		}
		if len(heirs) == 0 {
			if used := s.useOf(id); used.Config != nil {
				yield(used)
			}
		}
	}
}

// useOf returns a config with a part swapped in, as by --use model=large for the file model/large.toml. No file extends such a
// part, so lint judges it alone, but its references are still meant for a config. The view is zero if no config has the table.
func (s *Snapshot) useOf(part string) assist.View {
	return s.uses.get(part, func() assist.View {
		tops := slices.DeleteFunc(s.knownFiles(part), func(top string) bool {
			_, isBelow := within(folderOf(top), part)
			return !isBelow || folderOf(top) == folderOf(part)
		})
		slices.SortStableFunc(tops, func(a, b string) int { return len(folderOf(b)) - len(folderOf(a)) }) // The nearest come first.
		for _, top := range tops[:min(len(tops), mostClosedHeirs)] {
			inside, _ := within(folderOf(top), part)
			mount := strings.Split(filepath.ToSlash(filepath.Dir(inside)), "/")
			name, home := s.nameOf(top)
			options := s.optionsIn(home)
			options.Uses = []string{tree.FormatPath(mount) + "=" + strings.TrimSuffix(filepath.Base(inside), ".toml")}
			if config := workspace.Load(name, options); slices.Contains(config.Bases, part) {
				return assist.View{Config: config, Mount: mount}
			}
		}
		return assist.View{}
	})
}
