package assist

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Hint is a note to show between two characters of a file.
type Hint struct {
	Offset int
	Label  string
}

// Hints returns the value of each string that has references, to be shown after that string. The hints are in the
// order of the text. A string gets none if it is at fault, or if it depends on an environment variable.
func (f File) Hints() (hints []Hint) {
	if !f.isConfig() || !f.hasReferences() {
		return nil
	}
	unknown := referringStrings(f.ownTree())
	// A part may refer to keys that only a config which extends it has. Another such config may give another value.
	for s := range f.scopes() {
		suffix := ""
		if s.top != nil && s.top.ID() != f.Source.ID() {
			suffix = " in " + wording.Printable(filepath.Base(s.top.Name))
		}
		var stillUnknown []*tree.Node
		for _, written := range unknown {
			n := s.at(s.inFile(written.Segments())).node()
			switch {
			case n == nil || !f.wrote(n):
				stillUnknown = append(stillUnknown, written)
			case n.Masked() == "" && n.Kind != tree.Null:
				hints = append(hints, Hint{Offset: int(written.Origin.Value.End), Label: "= " + label(n) + suffix})
			}
		}
		unknown = stillUnknown
		if len(unknown) == 0 {
			break
		}
	}
	slices.SortFunc(hints, func(a, b Hint) int { return cmp.Compare(a.Offset, b.Offset) })
	return hints
}

// label is [spell] for a place with little room.
func label(n *tree.Node) string {
	if marker := n.Marker(); marker != nil && marker.Kind == tree.String && marker.Masked() == "" {
		return wording.Printable(wording.Shorten(marker.Text()))
	}
	return wording.Shorten(spell(n))
}
