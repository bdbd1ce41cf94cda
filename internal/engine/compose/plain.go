package compose

import (
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Overlay lays a copy of another file over the composed tree. Its keys stand beside those of another program,
// so none of them is taken for a misspelling of one of those.
func (c *Composed) Overlay(overlay *Composed) {
	if c.Root == nil || c.tooLarge {
		return
	}
	over := overlay.Clone()
	c.Problems = append(c.Problems, over.Problems...)
	c.Damage = append(c.Damage, over.Damage...)
	c.lostBase = c.lostBase || over.lostBase
	c.Bases = append(c.Bases, over.Bases...)
	over.Top.Order = c.nextOrder()
	c.tooLarge = over.tooLarge
	if over.Root == nil || over.tooLarge {
		return
	}
	// They are noted here, since a later overlay may replace one, and its table must still be dropped.
	for n := range over.Root.All() {
		if translationForm.MatchString(n.Text()) {
			c.translations = append(slices.Clip(c.translations), n.Text())
		}
	}
	origin, merges := c.Root.Origin, c.Merges
	l := newLoader(c)
	c.Root = l.mergeLayers([]*tree.Node{c.Root, over.Root}, over.Top, over.Root).Clone()
	c.Merges = merges
	c.Root.Origin = origin
}
