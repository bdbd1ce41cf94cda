package hydra

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file turns a defaults list into "@groups" and "@extends".

const missing = "???"

// entry is one item of a defaults list: _self_, another file, or a group with its choice.
type entry struct {
	at tree.Origin
	// path is that of the file or the group, and pkg is what follows its "@".
	path, pkg string
	choices   []string

	isSelf, isGroup, isList, isAbsolute, isOptional, isOverride bool

	// group is its name in "@groups", or nil if it is not there.
	group []string
	// isLost marks an entry that is left out, and has had its warning.
	isLost bool
}

func (f *file) readDefaults() {
	if defaults := f.body.Get("defaults"); defaults != nil {
		f.keysAboveDefaults = int(defaults.Index)
		f.body.Remove(defaults)
		if defaults.Kind != tree.Array {
			f.warn(defaults.Origin, "defaults is left out, since it is not a list")
			defaults.Items = nil
		}
		for _, item := range defaults.Items {
			if e := entryOf(item); e != nil {
				f.entries = append(f.entries, e)
			} else {
				f.warn(item.Origin, "this entry is left out, since it is neither the name of a file nor one group with its choice")
			}
		}
	}
	if !slices.ContainsFunc(f.entries, func(e *entry) bool { return e.isSelf }) {
		f.entries = append(f.entries, &entry{isSelf: true})
	}
}

// entryOf returns nil for an item that Hydra refuses.
func entryOf(item *tree.Node) *entry {
	e := &entry{at: item.Origin, isSelf: item.Text() == "_self_"}
	name := item.Text()
	if item.Kind == tree.Table && len(item.Items) == 1 {
		choice := item.Items[0]
		e.at, e.isGroup, e.isList = choice.Origin, true, choice.Kind == tree.Array
		words := strings.Split(choice.Key, " ")
		name, e.isOptional, e.isOverride = words[len(words)-1], slices.Contains(words, "optional"), slices.Contains(words, "override")
		names := choice.Items
		if !e.isList && choice.Kind != tree.Null {
			names = []*tree.Node{choice}
		}
		for _, n := range names {
			if n.Kind != tree.String {
				return nil
			}
			e.choices = append(e.choices, stem(n.Text()))
		}
	}
	if strings.HasSuffix(name, "@") {
		name += "_here_" // An empty package is not the same as none.
	}
	name, e.pkg, _ = strings.Cut(name, "@")
	if e.path, e.isAbsolute = strings.CutPrefix(name, "/"); e.path == "" {
		return nil
	}
	return e
}

// folder returns the group or the file's folder, as the entry has it.
func (e *entry) folder() string {
	if e.isGroup {
		return e.path
	}
	return dirOf(e.path)
}

// from returns the entry's path from the root, if relative ones start at dir.
func (e *entry) from(dir string) string {
	if e.isAbsolute {
		dir = ""
	}
	return stem(path.Join(dir, e.path))
}

// packageIn returns where the entry puts a file's keys, unless the file has a header and the entry names no package.
func (e *entry) packageIn(outer []string) []string {
	if e.pkg != "" {
		return inPackage(outer, e.pkg)
	}
	return inPackage(outer, e.folder())
}

// asFile returns the entry that Hydra makes of one choice in a list.
func (e *entry) asFile(choice string) *entry {
	return &entry{at: e.at, path: e.path + "/" + choice, pkg: e.pkg, isAbsolute: e.isAbsolute, isOptional: e.isOptional}
}

// locate returns the path from the root of an entry of f.
// A part in a subfolder of its group starts its paths at the group's folder, so the folders above are tried too.
func (c *converter) locate(f *file, e *entry) string {
	for dir := f.dir; ; dir = dirOf(dir) {
		if name := e.from(dir); e.isGroup && isFolder(c.onDisk(name)) || !e.isGroup && c.file(name) != nil {
			return name
		}
		if dirOf(dir) == "" {
			return e.from(f.dir)
		}
	}
}

// groupOf returns the name that an entry of f has in "@groups", or nil. A group's name has to give both its table and its folder.
func (c *converter) groupOf(f *file, e *entry) []string {
	table, folder := e.packageIn(slices.Concat(f.mount, f.nest)), c.locate(f, e)
	if e.pkg != "" && len(table) == 0 && c.hasOnlyRootParts(folder) {
		table = keysOf(folder)
	}
	if !e.isGroup || !tree.HasPrefix(table, f.mount) || len(table) == len(f.mount) {
		return nil
	}
	name := table[len(f.mount):]
	if inside := path.Join(name...); path.Join(f.dir, inside) == folder || f.isRoot && inside == folder {
		return name
	}
	return nil
}

func (c *converter) hasOnlyRootParts(folder string) bool {
	return !slices.ContainsFunc(c.namesIn(folder, nil), func(name string) bool { return c.file(name) == nil || !c.file(name).isRoot })
}

// addDefaults gives the TOML of f the keys that stand for its defaults list.
func (c *converter) addDefaults(f *file, document *tree.Node) {
	for _, e := range f.entries {
		if e.isSelf {
			continue
		}
		name := c.locate(f, e)
		isComputed := strings.Contains(e.path+strings.Join(e.choices, ""), "${")
		switch group := c.groupOf(f, e); {
		case isHydras(name) || e.isOverride && isHydras(e.path):
			f.lose(e, "it has settings of Hydra itself")
		case group != nil && !strings.Contains(e.path, "${"):
			e.group = group
			if isComputed {
				f.warn(e.at, "a choice cannot use a reference, so this group has to be chosen by name")
				e.choices = []string{missing}
			}
			for _, spare := range c.neededBy(f, name) {
				addGroup(document, spare, nil, e.at)
			}
			addGroup(document, group, c.existing(f, e, name), e.at)
		case isComputed:
			f.lose(e, "the name of a file cannot use a reference")
		case e.isOverride:
			f.lose(e, `only a part with "@root" can choose for another group, and only by the name of its folder`)
		case e.isGroup:
			f.warn(e.at, `a group's table is named after its folder, so this is no group any more, and its choice becomes "@extends"`)
			for _, choice := range c.existing(f, e, name) {
				c.addBase(f, document, e, path.Join(name, choice))
			}
		default:
			c.addBase(f, document, e, name)
		}
	}
}

func (f *file) lose(e *entry, reason string) {
	e.isLost = true
	f.warn(e.at, "this entry is left out, since %s", reason)
}

// existing returns an entry's choices, without the optional ones that have no file.
func (c *converter) existing(f *file, e *entry, folder string) (choices []string) {
	for _, choice := range e.choices {
		isAbsent := choice != missing && c.file(path.Join(folder, choice)) == nil
		if isAbsent && e.isOptional {
			continue
		}
		if isAbsent && e.group != nil {
			f.warn(e.at, "there is no file for %s; if Python code defines it, write it as TOML", wording.Brief(path.Join(folder, choice)))
		}
		choices = append(choices, choice)
	}
	return choices
}

func addGroup(document *tree.Node, name, choices []string, at tree.Origin) {
	choice := &tree.Node{Kind: tree.Array, Key: tree.FormatPath(name), Origin: at}
	for _, text := range choices {
		choice.Add(&tree.Node{Kind: tree.String, Value: text, Origin: at})
	}
	groups := tableAt(document, []string{tree.GroupsKey}, at)
	if earlier := groups.Get(choice.Key); earlier != nil {
		earlier.Replace(choice)
	} else {
		groups.Add(choice)
	}
}

// addBase makes the table that an entry of f fills extend the named file.
func (c *converter) addBase(f *file, document *tree.Node, e *entry, name string) {
	base := c.file(name)
	if base == nil {
		f.lose(e, "there is no file for "+wording.Brief(name))
		return
	}
	table := e.packageIn(slices.Concat(f.mount, f.nest))
	if base.header != nil && e.pkg == "" {
		table = base.mount
	}
	if !tree.HasPrefix(table, f.mount) || base.isRoot && len(table) > 0 {
		f.lose(e, "a file can extend another only inside its own table, and one with \"@root\" only at the top")
		return
	}
	holder := tableAt(document, table[len(f.mount):], e.at)
	if holder.Get(tree.ExtendsKey) == nil {
		holder.Add(&tree.Node{Kind: tree.Array, Key: tree.ExtendsKey, Origin: e.at})
	}
	relative, _ := filepath.Rel(filepath.FromSlash("/"+f.dir), filepath.FromSlash("/"+name)) // Both are absolute.
	holder.Get(tree.ExtendsKey).Add(&tree.Node{Kind: tree.String, Value: filepath.ToSlash(relative) + tomlSuffix, Origin: e.at})
}

// tableAt returns the table at a key path, which it makes where that is absent.
func tableAt(table *tree.Node, keys []string, at tree.Origin) *tree.Node {
	for _, key := range keys {
		if table.Get(key) == nil {
			table.Add(&tree.Node{Kind: tree.Table, Key: key, Origin: at})
		}
		table = table.Get(key)
	}
	return table
}
