package hydra

import (
	"maps"
	"path"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// search tries a top config with its own choices, and with each part of each group that it comes to.
type search struct {
	*converter
	queue []map[slot]string
	tried map[attempt]bool
}

// attempt is a part for a group, by itself or together with a root part.
type attempt struct {
	slot slot
	part string
	root *file
}

func (c *converter) check(top *file) {
	s := search{converter: c, queue: []map[slot]string{{}}, tried: map[attempt]bool{}}
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		switch m := c.compose(top, s.queue[0]); {
		case m.lacking != nil:
			s.supply(*m.lacking)
		case !m.isBroken:
			m.compare(top, s.queue[0])
			s.vary(m.layers)
		case len(s.queue[0]) == 0:
			s.vary(m.layers)
		}
	}
}

// supply gives a group that needs a choice each of its parts or, once those have been tried, its first.
func (s *search) supply(group slot) {
	for i, part := range s.parts(group.folder) {
		if s.isNew(attempt{group, part, nil}) || i == 0 && s.queue[0][group] == "" {
			s.choose(group, part)
		}
	}
}

// vary tries the other parts of each group. Our root parts beat even the groups that Hydra merges
// after them, so a part is tried again with each earlier root part that sets any of its keys.
func (s *search) vary(layers []layer) {
	var roots []layer
	for _, l := range layers {
		if l.file != nil {
			if l.file.isRoot {
				roots = append(roots, l)
			}
			continue
		}
		for _, part := range s.parts(l.slot.folder) {
			isNew := s.isNew(attempt{l.slot, part, nil})
			for _, root := range roots {
				if s.overlap(root, l.table, s.file(path.Join(l.slot.folder, part))) && s.isNew(attempt{l.slot, part, root.file}) {
					isNew = true
				}
			}
			if isNew {
				s.choose(l.slot, part)
			}
		}
	}
}

// overlap reports whether a root part sets a key that an ordinary part, at a table, sets too.
func (s *search) overlap(root layer, table []string, part *file) bool {
	if part == nil || part.isRoot || !tree.HasPrefix(table, root.table) {
		return false
	}
	set := root.file.body.Find(table[len(root.table):])
	return set != nil && (set.Kind != tree.Table || slices.ContainsFunc(s.withBases(part), func(f *file) bool {
		return f.body != nil && slices.ContainsFunc(set.Items, func(item *tree.Node) bool { return f.body.Get(item.Key) != nil })
	}))
}

func (s *search) isNew(a attempt) bool {
	isNew := !s.tried[a]
	s.tried[a] = true
	return isNew
}

// choose adds a set of choices that differs in one group from the set in hand.
func (s *search) choose(group slot, part string) {
	next := maps.Clone(s.queue[0])
	next[group] = part
	s.queue = append(s.queue, next)
}
