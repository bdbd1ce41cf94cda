package workspace

import (
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace/project"
)

// entriesFor returns the [[plain]] entries that list a file, and whose needs it meets.
func entriesFor(p *project.Project, source *tree.Source, load func() *compose.Composed) []project.Plain {
	return slices.DeleteFunc(p.PlainEntries(source.ID()), func(entry project.Plain) bool { return !entry.AppliesTo(load) })
}

// treatAsPlain checks a plain file against the schemas of its entries, and then lays their overlays over it if that is wanted.
func treatAsPlain(composed *compose.Composed, entries []project.Plain, withOverlays bool) {
	composed.Top.IsPlain, composed.Top.IsListed = true, true
	if composed.Root == nil || composed.IsBroken() {
		return
	}
	for _, entry := range entries {
		if entry.Schema != nil {
			// A trainer may accept a shorthand that its schema does not show, so a comment can silence these errors.
			composed.Violations = append(composed.Violations, entry.Schema.Check(composed.Root).Without(lint.HasIgnoreComment)...)
		}
	}
	for _, entry := range entries {
		if entry.Overlay != nil && withOverlays {
			composed.Overlay(entry.Overlay)
		}
	}
}

// markPlainBases keeps the strings of a plain file plain text where another config, such as a sweep, extends that file.
func markPlainBases(composed *compose.Composed, p *project.Project, files compose.Files) {
	isListed := func(id string) bool { return len(p.PlainEntries(id)) > 0 }
	if composed.Root == nil || !slices.ContainsFunc(composed.Bases, isListed) {
		return
	}
	seen := map[*tree.Source]bool{}
	var walk func(n *tree.Node)
	walk = func(n *tree.Node) {
		if source := n.Origin.Source; source != nil && !seen[source] {
			seen[source] = true
			load := sync.OnceValue(func() *compose.Composed { return compose.Load(files, source.Name) })
			source.IsPlain = source.IsNotTOML || len(entriesFor(p, source, load)) > 0
		}
		for _, item := range n.Items {
			walk(item)
		}
	}
	walk(composed.Root)
}
