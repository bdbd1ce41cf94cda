package assist

import (
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file answers questions inside a "@groups".

func describeGroups() (t Text) {
	t.add(code(tree.GroupsKey), words(" names each group and its choice. A group is a folder of parts, and the chosen part goes under the table of its name."))
	t.add(words("A part with "), code(`"@root" = true`), words(" is laid over the whole config instead."))
	return t
}

// groupAt returns the group whose choice is at a key path of the file.
func (f File) groupAt(path []string) (_ compose.Group, isChoice bool) {
	at := slices.Index(path, tree.GroupsKey)
	if at < 0 || at == len(path)-1 {
		return compose.Group{}, false
	}
	name, _ := tree.ParsePath(path[at+1]) // Lint reports a name that is no key path.
	for view := range f.Views {
		for _, g := range view.Config.Groups {
			if slices.Equal(g.Path, slices.Concat(view.Mount, path[:at], name)) {
				return g, true
			}
		}
	}
	return compose.Group{Folder: filepath.ToSlash(f.locate(filepath.Join(name...)))}, true
}

func (f File) completePart(token tree.Span, group compose.Group) (all []Completion) {
	var others []compose.Group
	for view := range f.Views {
		others = append(others, view.Config.Groups...)
	}
	for _, name := range (compose.Files{}).Parts(group.Folder, others) {
		all = append(all, f.scalarCompletion(token, name, ConfigFile))
	}
	return all
}

// groups offers the groups that the config has and this table does not name.
func (k keyCompleter) groups() (all []Completion) {
	for view := range k.Views {
		holder := slices.Concat(view.Mount, k.spot.Path[:slices.Index(k.spot.Path, tree.GroupsKey)])
		for _, g := range view.Config.Groups {
			if len(g.Path) > len(holder) && tree.HasPrefix(g.Path, holder) && !k.isSetHere(tree.FormatPath(g.Path[len(holder):])) {
				all = append(all, k.completion(tree.FormatPath(g.Path[len(holder):]), Key, "group", describeGroups()))
			}
		}
		break
	}
	return all
}
