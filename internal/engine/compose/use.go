package compose

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

const tomlSuffix = ".toml"

// use applies uses to the tree, in order. A use is path=NAME or path=FILE.toml, which
// replaces a table by a file, or else the name of a file to lay over the whole tree.
func (c *Composed) use(uses []string, defaults *typed.Preview) {
	if len(uses) == 0 {
		return
	}
	o := overrider{loader: newLoader(c), defaults: defaults}
	for _, text := range uses {
		if !c.tooLarge {
			o.use(text)
		}
	}
	for _, f := range o.parsed {
		f.source.IsUsed = true
	}
}

func (o *overrider) use(text string) {
	source := o.sourceOf("--use", text)
	whole := tree.SpanOf(0, len(text))
	assignment, err := ParseOverride(text)
	isFile := err != nil || assignment.Removes
	switch {
	case text == "" || (!isFile && assignment.Value == ""):
		o.Problems.Add(diag.In(source, whole, diag.BadOverride, "no file is named")).
			WithHint("write path=NAME or path=FILE.toml to replace a table, or FILE to lay it over the config")
	case isFile:
		o.layOver(text, tree.Origin{Source: source, Key: whole, Value: whole})
	case slices.Contains(assignment.Path, tree.ExtendsKey):
		o.Problems.Add(diag.In(source, whole, diag.BadOverride, `cannot replace "@extends"`)).WithHint("name the table that holds it")
	default:
		o.swap(assignment, assignment.originIn(source))
	}
}

// layOver merges the named file into the tree, as if it came last in a list of bases.
func (o *overrider) layOver(name string, origin tree.Origin) {
	if body := o.usedBody(name, origin.Source, origin); body != nil {
		o.layBodyOver(body, origin.Source, origin)
		o.dropGroupKeys(o.Root, true)
	}
}

func (o *overrider) layBodyOver(body *tree.Node, by *tree.Source, origin tree.Origin) {
	merged := o.mergeLayers([]*tree.Node{o.Root, body}, by, &tree.Node{Origin: origin})
	if o.tooLarge {
		return
	}
	root := merged.Clone()
	if !body.Only {
		root.Origin = o.Root.Origin // What the whole config lacks is still the top file's to add.
	}
	o.Root = root
}

// swap replaces the value at the path of an assignment by the file that it names.
func (o *overrider) swap(a Assignment, origin tree.Origin) {
	if o.postpone(a.Path, func(o *overrider) { o.swap(a, origin) }) {
		return
	}
	target, found := o.find(a, origin)
	if !found {
		return
	}
	name := a.Value
	from := origin.Source
	if !strings.EqualFold(path.Ext(name), tomlSuffix) {
		name = path.Join(path.Join(a.Path...), name+tomlSuffix)
		from = o.Top
	}
	body := o.usedBody(name, from, origin)
	if body == nil {
		return
	}
	value := body.Clone()
	value.Origin = origin
	value.Only = true
	o.dropGroupKeys(value, false)
	target.set(value)
}

// usedBody returns the tree of a file that is named from the folder of the source from, or nil if it has a fault.
// Origin is that of the use.
func (o *overrider) usedBody(name string, from *tree.Source, origin tree.Origin) *tree.Node {
	shown := name
	if !from.IsOverride {
		shown = filepath.Join(filepath.Dir(from.Name), name)
	}
	source := o.newSource(shown, from.Dir(), name)
	if _, err := o.read(source); err != nil {
		problem := diag.In(origin.Source, origin.Value, diag.Unreadable, "cannot use %s: %v", wording.Brief(shown), err)
		problem.Err = err
		o.Problems.Add(problem).WithHint(o.choicesHint(source, !from.IsOverride))
		return nil
	}
	used := o.base(&tree.Node{Kind: tree.String, Value: name, Origin: tree.Origin{Source: from}})
	if used == nil || o.tooLarge {
		return nil
	}
	return used.body
}

// choicesHint lists the files beside one that cannot be read. If byName is set, the use gave a name without ".toml".
func (o *overrider) choicesHint(missing *tree.Source, byName bool) string {
	implied, start := "", "a file's path starts at the working directory"
	if byName {
		implied, start = tomlSuffix, `a name without ".toml" is looked up beside the top file`
	}
	var choices []string
	for _, file := range o.files.TOMLFilesIn(missing.Dir()) {
		choices = append(choices, wording.Printable(strings.TrimSuffix(file, implied)))
	}
	folder := wording.Brief(filepath.Dir(missing.Name))
	if len(choices) == 0 {
		return fmt.Sprintf("there is no TOML file in the folder %s; %s", folder, start)
	}
	nearest := suggest.Hint(strings.TrimSuffix(filepath.Base(missing.Name), implied), choices)
	hint := fmt.Sprintf("%s the folder %s has %s; %s", nearest, folder, wording.List(choices, "and"), start)
	return strings.TrimSpace(hint)
}

// TOMLFilesIn returns the sorted names of the TOML files in a folder.
func (f Files) TOMLFilesIn(folder string) (names []string) {
	fsys := f.FS
	if fsys == nil {
		fsys = os.DirFS(folder)
		folder = "."
	}
	entries, _ := fs.ReadDir(fsys, folder) // A folder that cannot be read offers no choices.
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasSuffix(entry.Name(), tomlSuffix) {
			names = append(names, entry.Name())
		}
	}
	return names
}
