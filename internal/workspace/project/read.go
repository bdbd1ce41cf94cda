package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/data/glob"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
	"github.com/regimen/regimen/internal/workspace/plainschema"
)

// reader fills a project from its file.
type reader struct {
	*Project
	place             place
	skipsDeclarations bool
}

func read(here place, set *catalog.Set, skipDeclarations bool) *Project {
	r := reader{Project: &Project{Set: set, folder: here.folder}, place: here, skipsDeclarations: skipDeclarations}
	r.Source = r.place.files.Source(here.nameOf(FileName))
	data, err := here.files.Read(r.Source.Name)
	if err != nil {
		r.Problems.Add(diag.In(r.Source, tree.Span{}, diag.Unreadable, "cannot read %s: %v", r.Source.Name, err)).Err = err
	} else if root := r.parse(r.Source, data); root != nil {
		r.settings(root)
	}
	for _, problem := range r.Problems {
		problem.Incomplete = false // No config can supply what a project file lacks.
		if problem.Source != nil {
			problem.Source.IsSettings = true
		}
	}
	return r.Project
}

// parse returns the root of a TOML file, or nil if the file has a mistake.
func (r reader) parse(source *tree.Source, data []byte) *tree.Node {
	root, problem := tomlread.File(source, data)
	if problem != nil {
		r.Problems.Add(problem)
	}
	return root
}

func (r reader) settings(root *tree.Node) {
	r.allowKeys(root, "components", "steps", "allow_unknown", "exclude", "plugins", "plain")
	r.declare(r.texts(root.Get("components")))
	for _, n := range r.texts(root.Get("steps")) {
		r.keyPath(n)
		r.Steps = append(r.Steps, n.Text())
	}
	if n := root.Get("allow_unknown"); r.is(n, tree.Bool, "true or false") {
		r.AllowUnknown = n.Value == true
	}
	r.exclude = r.patterns(r.texts(root.Get("exclude")))
	r.Plugins = r.texts(root.Get("plugins"))
	for _, n := range r.Plugins {
		if !pluginForm.MatchString(n.Text()) {
			r.complain(n, diag.BadValue, `name a Go module, such as "example.com/acme@v1.2.0"`)
		}
	}
	if n := root.Get("plain"); r.is(n, tree.Array, "an array of tables, each under [[plain]]") {
		for _, entry := range n.Items {
			r.plainEntry(entry)
		}
	}
}

// pluginForm is a module's path, which may be followed by a version, and by "=" and a folder that has the module.
var pluginForm = regexp.MustCompile(`^[\w./][\w.~/-]*(@\w[\w.+/-]*)?(=.+)?$`)

func (r reader) plainEntry(table *tree.Node) {
	if !r.is(table, tree.Table, "a table") {
		return
	}
	hasUnknownKey := !r.allowKeys(table, "files", "needs", "schema", "overlay")
	require := func(isThere bool, what string) {
		// An unknown key is most likely the missing one, misspelt.
		if !isThere && !hasUnknownKey {
			r.Problems.Add(diag.AtKey(table, diag.MissingParameter, "needs %s", what)).About(table.Path())
		}
	}
	files := table.Get("files")
	schema := table.Get("schema")
	overlay := table.Get("overlay")
	require(files != nil, "files")
	require(schema != nil || overlay != nil, "a schema, an overlay or both")

	var entry Plain
	if files != nil && files.Kind == tree.Array {
		entry.patterns = r.patterns(r.texts(files))
	} else if r.isText(files) {
		entry.patterns = r.patterns([]*tree.Node{files})
	}
	for _, n := range r.texts(table.Get("needs")) {
		entry.needs = append(entry.needs, r.keyPath(n))
	}
	if name, _, ok := r.file(schema); ok {
		compiled, problems := plainschema.Compile(r.place.files, name)
		entry.Schema = compiled
		r.schemas = append(r.schemas, r.place.files.ID(name))
		r.Problems = append(r.Problems, problems...)
	}
	if name, _, ok := r.file(overlay); ok {
		entry.Overlay = compose.Load(r.place.files, name)
		r.overlays = append(r.overlays, r.place.files.ID(name))
		r.overlays = append(r.overlays, entry.Overlay.Bases...)
	}
	r.plain = append(r.plain, entry)
}

func (r reader) keyPath(n *tree.Node) []string {
	segments, err := tree.ParsePath(n.Text())
	if err != nil {
		r.complain(n, diag.BadValue, "be a key path").WithHint(err.Error())
	}
	return segments
}

// file reads the file that n names. The node n is nil if its key is absent.
func (r reader) file(n *tree.Node) (name string, data []byte, ok bool) {
	if !r.isText(n) {
		return "", nil, false
	}
	if strings.Contains(n.Text(), "://") {
		r.complain(n, diag.BadValue, "name a file").WithHint("nothing is fetched, so keep a copy in the project")
		return "", nil, false
	}
	name = r.place.nameOf(n.Text())
	data, err := r.place.files.Read(name)
	if err != nil {
		problem := r.Problems.Add(diag.AtValue(n, diag.Unreadable, "cannot read %s: %v", wording.Brief(name), err))
		problem.Under(n.Path()).WithHint("the path starts at the folder of " + FileName).Err = err
	}
	return name, data, err == nil
}

func (r reader) patterns(nodes []*tree.Node) (patterns []string) {
	for _, n := range nodes {
		pattern := path.Clean(n.Text())
		first, _, _ := strings.Cut(pattern, "/")
		switch {
		case first == "" || first == "..":
			r.complain(n, diag.BadValue, "be a relative path within the folder of "+FileName)
		case !glob.IsValid(pattern):
			r.complain(n, diag.BadValue, `be a pattern, such as "configs/**/*.toml"`)
		default:
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// allowKeys reports the other keys of a table, and returns whether there are none.
func (r reader) allowKeys(table *tree.Node, allowed ...string) bool {
	allKnown := true
	for _, n := range table.Items {
		if !slices.Contains(allowed, n.Key) {
			problem := r.Problems.Add(diag.AtKey(n, diag.UnknownParameter, "is not a setting of the project file"))
			problem.About(n.Label()).WithHint(suggest.KeyHint(n.Key, allowed))
			problem.Fix = mend.UnknownKey(n, allowed)
			allKnown = false
		}
	}
	return allKnown
}

// texts returns the strings of an array, and reports whatever else it finds.
func (r reader) texts(array *tree.Node) (texts []*tree.Node) {
	if !r.is(array, tree.Array, "an array of strings") {
		return nil
	}
	for _, n := range array.Items {
		if r.isText(n) {
			texts = append(texts, n)
		}
	}
	return texts
}

func (r reader) isText(n *tree.Node) bool {
	if !r.is(n, tree.String, "a string") {
		return false
	}
	if n.Text() == "" {
		r.Problems.Add(diag.AtValue(n, diag.BadValue, "must not be empty")).About(n.Label())
	}
	return n.Text() != ""
}

// is reports whether n is there and has a kind. Another kind is a mistake, and absence is none.
func (r reader) is(n *tree.Node, kind tree.Kind, described string) bool {
	if n != nil && n.Kind != kind {
		problem := r.complain(n, diag.WrongType, "be "+described)
		if fix := mend.Unquote(n, kind); fix != nil && kind == tree.Bool {
			problem.WithHint("drop the quotes").Fix = fix
		}
	}
	return n != nil && n.Kind == kind
}

func (r reader) complain(n *tree.Node, code, demand string) *diag.Diagnostic {
	return r.Problems.Add(diag.AtValue(n, code, "must %s, but is %s", demand, n.Describe())).About(n.Label())
}
