package hydra

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file finds the groups that a top config must name with no choice, though its defaults list lacks them.
// Hydra looks for a group from the root, wherever it is named. Ours lies beside the file that names it first.

// neededBy returns the groups that the root parts in a folder bring in, for a top config to name before that folder's.
func (c *converter) neededBy(top *file, folder string) (groups [][]string) {
	if !c.isTop(top) {
		return nil
	}
	seen := c.namedAround(top)
	var visit func(folder string)
	visit = func(folder string) {
		for _, name := range c.namesIn(folder, nil) {
			for _, part := range c.withBases(c.file(name)) {
				for _, e := range part.entries {
					if part.isRoot && e.isAbsolute && !e.isOverride && !seen[e.path] && !isHydras(e.path) && c.groupOf(part, e) != nil {
						seen[e.path] = true
						visit(e.path)
						groups = append(groups, strings.Split(e.path, "/"))
					}
				}
			}
		}
	}
	visit(folder)
	return slices.DeleteFunc(groups, func(group []string) bool { return !top.claim(strings.Join(group, "/")) })
}

// claim reports whether a folder is new among the spare groups of f.
func (f *file) claim(folder string) bool {
	isNew := !slices.Contains(f.spare, folder)
	f.spare = append(f.spare, folder)
	return isNew
}

// addAppendable names each folder beside a top config that is no group of it yet, so that +FOLDER=NAME chooses as in Hydra.
func (c *converter) addAppendable(top *file, document *tree.Node) {
	if !c.isWhole || !c.isTop(top) {
		return
	}
	named := c.namedAround(top)
	for _, f := range c.loaded() {
		folder, _, isInside := strings.Cut(f.name, "/")
		if own := top.body.Get(folder); own != nil && own.Kind != tree.Table {
			continue // A group would refuse text at its key.
		}
		if isInside && f.body != nil && !named[folder] && !strings.Contains(folder, ".") && top.claim(folder) {
			e := &entry{at: top.start(), path: folder, isGroup: true, group: []string{folder}}
			top.entries = append(top.entries, e)
			addGroup(document, e.group, nil, e.at)
		}
	}
}

// isTop reports whether f lies in the root, and no part extends it. In a part, a spare group would undo a choice.
func (c *converter) isTop(f *file) bool {
	return f.dir == "" && !slices.ContainsFunc(c.loaded(), func(other *file) bool {
		return other.dir != "" && slices.Contains(c.withBases(other), f)
	})
}

// namedAround returns the folders of the groups that are named in any top config that f has a share in.
func (c *converter) namedAround(f *file) map[string]bool {
	named := map[string]bool{}
	for _, top := range c.loaded() {
		if files := c.withBases(top); top.dir == "" && slices.Contains(files, f) {
			for _, other := range files {
				for _, e := range other.entries {
					if e.isGroup && e.at != other.start() && c.groupOf(other, e) != nil {
						named[c.locate(other, e)] = true
					}
				}
			}
		}
	}
	return named
}

// withBases returns f, unless it is nil, and the files that it names at any remove.
func (c *converter) withBases(f *file) (files []*file) {
	for queue := []*file{f}; len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; f != nil && !slices.Contains(files, f) {
			files = append(files, f)
			for _, e := range f.entries {
				if !e.isGroup && !e.isSelf {
					queue = append(queue, c.file(c.locate(f, e)))
				}
			}
		}
	}
	return files
}
