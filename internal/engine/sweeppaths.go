package engine

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file deals with the key paths that a sweep names: where they are written, and what can be wrong with them.

// adviseOnQuotes gives a hint to the problems that come of a key path without its quotes, as in axes.model.width.
func (s *sweep) adviseOnQuotes(root, block *tree.Node) {
	types := typed.Preview{Set: s.options.Set}
	for _, problem := range s.problems {
		segments, _ := tree.ParsePath(problem.Path)
		n, _ := root.Follow(segments)
		for ; n != block && n.Parent != nil; n = n.Parent {
			if t := types.TypeOf(n.Parent); t == nil || t.Kind != catalog.Map {
				continue
			}
			if meant := sharedPath(n, root.Get(n.Key)); len(meant) > 1 {
				problem.Hint = "a key path needs quotes around the whole of it: " + wording.Quote(tree.FormatPath(meant))
			}
		}
	}
}

// sharedPath follows the first keys of nested tables from n, for as long as they match tables of the config.
func sharedPath(n, inConfig *tree.Node) []string {
	path := []string{n.Key}
	for inConfig != nil && inConfig.Kind == tree.Table && n.Kind == tree.Table && len(n.Items) > 0 {
		isDotted := n.Form == tree.Dotted || n.Form == tree.Implied
		n = n.Items[0]
		inConfig = inConfig.Get(n.Key)
		if inConfig != nil || isDotted {
			path = append(path, n.Key)
		}
	}
	return path
}

// checkOverrides refuses an override or a use whose value a trial would replace.
func (s *sweep) checkOverrides(overrides []compose.Override) {
	for _, use := range s.options.Uses {
		s.checkAssignment("--use", use)
	}
	for _, override := range overrides {
		s.checkAssignment("--set", override.Text)
	}
}

func (s *sweep) checkAssignment(flag, text string) {
	assignment, err := compose.ParseOverride(text)
	if err != nil {
		return // It has been reported, or it names a file to lay over the config.
	}
	for _, path := range s.object.Paths() {
		swept, _ := tree.ParsePath(path)
		isInPart := s.base.IsGroup(swept) && len(assignment.Path) > len(swept) // The choice comes before the override.
		if len(swept) > 0 && !isInPart && tree.HasPrefix(assignment.Path, compose.ScopeOf(swept)) {
			s.refuseOverride(flag, text, tree.FormatPath(assignment.Path), path)
			return
		}
	}
}

func (s *sweep) refuseOverride(flag, text, path, swept string) {
	source := &tree.Source{Name: flag + " " + wording.Shorten(text), Text: text, IsOverride: true}
	problem := diag.In(source, tree.SpanOf(0, len(text)), diag.BadOverride, "cannot override %s: the sweep sets %s", path, swept)
	problem.Path = path
	problem.WithHint("change the values in the sweep, or choose the trial that has the one that you want")
	s.problems.Add(problem).WithRelated(&tree.Node{Origin: s.originOf(swept, nil)}, "the sweep sets it here")
}

// originOf returns where the sweep names a key path. The value, which may be nil, tells that best, as many points may name one path.
func (s *sweep) originOf(path string, value *tree.Node) tree.Origin {
	for n := value; n != nil; n = n.Parent {
		if n.Key == path && n.Origin.Source != nil {
			return n.Origin
		}
	}
	if origin := s.keys[path]; origin.Source != nil {
		return origin
	}
	return s.marker.Origin
}
