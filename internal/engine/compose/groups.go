package compose

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// This file says what groups a tree names. A group is a folder of interchangeable files, which are its parts.

// Group is a group as one config has it.
type Group struct {
	// Path is the key path of its table, which is also its name.
	Path []string
	// Folder is the ID of its folder.
	Folder string
	// Chosen has the names of the parts that the config has.
	Chosen []string
	// IsRoot is set if one of those is laid over the whole config.
	IsRoot bool
}

// Part is one file of a group. Its name may have folders, and lacks ".toml".
type Part struct{ Folder, Name string }

// ID returns the ID of the part's file.
func (p Part) ID() string { return path.Join(p.Folder, p.Name+tomlSuffix) }

// String returns the part's name after that of its folder.
func (p Part) String() string { return path.Join(path.Base(p.Folder), p.Name) }

// Name returns the name that an override gives the group.
func (g Group) Name() string { return tree.FormatPath(g.Path) }

// Parts returns the sorted names of a group's parts. It leaves out the folders of other groups.
func (f Files) Parts(folder string, others []Group) (names []string) {
	fsys, root := f.FS, folder
	if fsys == nil {
		fsys, root = os.DirFS(folder), "."
	}
	// What cannot be read offers no choices, so the walk has no error.
	_ = fs.WalkDir(fsys, root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == root {
			return nil //nolint:nilerr // See above.
		}
		name := strings.TrimPrefix(file, root+"/")
		isOthers := slices.ContainsFunc(others, func(g Group) bool { return g.Folder == path.Join(folder, name) })
		isHidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (isOthers || isHidden) {
			return fs.SkipDir
		}
		if name, isTOML := strings.CutSuffix(name, tomlSuffix); isTOML && !entry.IsDir() && !isHidden {
			names = append(names, name)
		}
		return nil
	})
	slices.Sort(names)
	return names
}

// Naming is one key of a "@groups".
type Naming struct {
	// Choice is the key with its value, and First is the same key in the file that had it first.
	Choice, First *tree.Node
	// Path is the key path of the group's table.
	Path []string
}

// relative returns the way to the group's folder from the file that first named it.
func (n Naming) relative() string {
	segments, _ := tree.ParsePath(n.First.Key) // NamingsIn has checked it.
	return path.Join(segments...)
}

// Folder returns the ID of the group's folder.
func (n Naming) Folder(files Files) string {
	source := n.First.Origin.Source
	return path.Dir((&tree.Source{Name: "part", FindDir: func() string {
		return files.folderOf(source.Dir(), path.Join(n.relative(), "part"))
	}}).ID())
}

// NamingsIn returns the groups that a table names, and those that the tables inside it do. The table lies at mount.
func NamingsIn(table *tree.Node, mount []string) (namings []Naming) {
	for _, item := range table.Items {
		switch {
		case item.Kind != tree.Table:
		case item.Key != tree.GroupsKey:
			namings = append(namings, NamingsIn(item, append(slices.Clip(mount), item.Key))...)
		default:
			for _, choice := range item.Items {
				if name, _ := tree.ParsePath(choice.Key); len(name) > 0 && !choice.IsLost() {
					namings = append(namings, Naming{choice, firstNaming(item, choice.Key), slices.Concat(mount, name)})
				}
			}
		}
	}
	return namings
}

// firstNaming returns a key of a merged "@groups" as the earliest of its layers has it.
func firstNaming(groups *tree.Node, key string) *tree.Node {
	for _, layer := range historyOf(groups).Layers {
		if layer.Get(key) != nil {
			return firstNaming(layer, key)
		}
	}
	return groups.Get(key)
}

// checkGroupKey checks the form of an item as its file has it, if that is "@groups" or "@root", or was meant to be.
func (l *loader) checkGroupKey(item *tree.Node) {
	if !item.IsGroupKey() {
		keys := []string{tree.GroupsKey, tree.RootKey}
		isMeant := func(key string) bool { return suggest.IsSlip(item.Key, key) }
		if i := slices.IndexFunc(keys, isMeant); i >= 0 && (item.Kind == tree.Table || item.Kind == tree.Bool) {
			problem := l.Problems.Add(diag.AtKey(item, diag.BadExtends, "%s means nothing", tree.FormatKey(item.Key)))
			problem.WithHint("did you mean " + tree.FormatKey(keys[i]) + "?").Fix = mend.UnknownKey(item, keys)
		}
		return
	}
	l.HasGroupKeys = true
	switch {
	case item.Kind == tree.Invalid || item.HasLost():
		l.lostBase = true
	case item.Key == tree.RootKey && item.Kind != tree.Bool:
		l.fail(item, diag.BadExtends, `"@root" must be true or false, but is %s`, item.Describe())
	case item.Key == tree.GroupsKey && item.Kind != tree.Table:
		l.fail(item, diag.BadExtends, `"@groups" must be a table of groups and their choices, but is %s`, item.Describe())
	case item.Key == tree.GroupsKey:
		for _, choice := range item.Items {
			if name, _ := tree.ParsePath(choice.Key); len(name) == 0 {
				l.fail(choice, diag.BadExtends, "the name of a group must be a key path, but is %s", tree.FormatKey(choice.Key))
			}
		}
	}
}

// dropGroupKeys takes "@groups" and "@root" out of n. Mounted is false for a value that came too late to name groups.
func (l *loader) dropGroupKeys(n *tree.Node, mounted bool) {
	if !l.HasGroupKeys {
		return
	}
	for _, item := range n.Items {
		switch {
		case !item.IsGroupKey():
			l.dropGroupKeys(item, mounted && n.Kind == tree.Table)
		case item.Key == tree.RootKey && item.Value == true && n != l.Root:
			l.fail(item, diag.BadExtends, `a file with "@root" is laid over the whole config, so it cannot be one of its tables`)
		case item.Key == tree.GroupsKey && !mounted:
			l.fail(item, diag.BadExtends, `"@groups" cannot be in an array, or in a value that replaces a table`).
				WithHint("make the table a group, and choose this file by its name")
		}
	}
	if slices.ContainsFunc(n.Items, (*tree.Node).IsGroupKey) {
		n.RemoveFunc((*tree.Node).IsGroupKey)
	}
}
