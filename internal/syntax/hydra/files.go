package hydra

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/plainread"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file finds and reads the YAML files.

type file struct {
	// name is the path from the root without its ending, and dir is that of its folder.
	name, dir string
	source    *tree.Source
	// body has the keys other than defaults, with their values in our language. It is nil if the file is not converted.
	body              *tree.Node
	keysAboveDefaults int
	entries           []*entry
	comments          []comment
	// header is the package that a "# @package" names, as a key path from the top of the config. It is nil without one.
	header []string
	// mount is the table that the TOML file fills, and nest is the way from there to the file's keys.
	mount, nest []string
	isRoot      bool
	// spare has the folders of the groups that the TOML names, and the defaults list does not.
	spare []string
	// origins has the place that each line of the TOML came from.
	origins   []tree.Origin
	isWritten bool
	problems  diag.List
}

func (f *file) warn(at tree.Origin, format string, args ...any) *diag.Diagnostic {
	return f.problems.Add(warning(at, format, args...))
}

func (f *file) start() tree.Origin { return tree.Origin{Source: f.source} }

var yamlSuffixes = []string{".yaml", ".yml"}

// stem returns a name without the ending of YAML, which a defaults list may have or lack.
func stem(name string) string {
	if slices.Contains(yamlSuffixes, path.Ext(name)) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// yamlFile returns the file on the disk that has a stem, or "".
func yamlFile(stem string) string {
	for _, suffix := range yamlSuffixes {
		if isFile(stem + suffix) {
			return stem + suffix
		}
	}
	return ""
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func dirOf(name string) string { return strings.TrimSuffix(name[:strings.LastIndex(name, "/")+1], "/") }

func keysOf(folder string) []string {
	return strings.FieldsFunc(folder, func(r rune) bool { return r == '/' || r == '.' })
}

// isHydras reports whether a path from the root belongs to Hydra's own settings.
func isHydras(name string) bool { return strings.HasPrefix(name+"/", "hydra/") }

func (c *converter) onDisk(name string) string {
	return filepath.Join(c.root, filepath.FromSlash(name))
}

// namesIn returns the names of the files in a folder and below it. It follows links, except those back to a folder above.
func (c *converter) namesIn(folder string, above []fs.FileInfo) (names []string) {
	info, err := os.Stat(c.onDisk(folder))
	if err != nil || slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return nil
	}
	entries, err := os.ReadDir(c.onDisk(folder))
	if err != nil {
		c.differences.Add(diag.In(&tree.Source{Name: c.onDisk(folder)}, tree.Span{}, diag.Unreadable, "%v", err))
	}
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case isFolder(c.onDisk(name)):
			names = append(names, c.namesIn(name, append(above, info))...)
		case stem(name) != name:
			names = append(names, stem(name))
		}
	}
	return slices.Compact(names)
}

// file returns the file of a name, or nil if there is none under the root.
func (c *converter) file(name string) *file {
	if _, isKnown := c.files[name]; !isKnown {
		c.files[name] = nil
		if found := yamlFile(c.onDisk(name)); found != "" && filepath.IsLocal(name) {
			f := c.load(name, found)
			if twin := c.onDisk(name) + ".yml"; twin != found && isFile(twin) {
				f.warn(f.start(), "%s is left out, since this file takes its name", twin)
			}
		}
	}
	return c.files[name]
}

func isFile(name string) bool {
	_, err := os.Lstat(name) // A broken link is a file, so that it gets its error.
	return err == nil && !isFolder(name)
}

func (c *converter) load(name, onDisk string) *file {
	f := &file{name: name, dir: dirOf(name), source: &tree.Source{Name: onDisk}}
	f.source.FindDir = func() string { return filepath.Dir(onDisk) }
	c.files[name] = f
	data, err := c.engine.Read(onDisk)
	if err != nil {
		f.problems.Add(diag.In(f.source, tree.Span{}, diag.Unreadable, "%v", err))
		return f
	}
	if _, problem := tomlread.Decode(f.source, data); problem != nil {
		f.problems.Add(problem)
		return f
	}
	// YAML reads all three endings of a line alike, and comments are found by line.
	f.source.Text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(f.source.Text)
	if isHydras(f.dir) {
		f.warn(f.start(), "this file is left out, since it has settings of Hydra itself")
		return f
	}
	if f.body, f.problems = plainread.Document(f.source); f.body == nil {
		return f
	}
	f.comments = commentsOf(f.body)
	f.readHeader()
	f.readDefaults()
	if settings := f.body.Get("hydra"); settings != nil && len(f.mount)+len(f.nest) == 0 {
		f.warn(settings.Origin, "the hydra table is left out, since it has settings of Hydra itself")
		f.body.Remove(settings)
		f.dropComments(settings)
	}
	f.source.IsPlain = false // From here on, its strings are in our language.
	c.translate(f, f.body)
	return f
}

// packageHeader matches "# @package NAME" where Hydra reads it, which is before all but blank lines and other such headers.
var packageHeader = regexp.MustCompile(`\A(?:\s*#[ \t]*@.*\n)*?\s*(#[ \t]*@package +(\S+))`)

// readHeader decides where the file's keys go. Keys that lie outside the table of the file's folder need a root part.
func (f *file) readHeader() {
	f.mount = keysOf(f.dir)
	match := packageHeader.FindStringSubmatchIndex(f.source.Text)
	if match == nil {
		return
	}
	at := tree.Origin{Source: f.source, Key: tree.SpanOf(match[2], match[3])}
	f.comments = slices.DeleteFunc(f.comments, func(c comment) bool { return c.text != "" && c.offset == at.Key.Start })
	name := f.source.Text[match[4]:match[5]]
	if strings.Contains(name, "_group_") || strings.Contains(name, "_name_") {
		f.warn(at, "_group_ and _name_ are read as Hydra 1.1 reads them; with a later version_base they are plain keys")
		if name == "_group_" {
			return
		}
		name = strings.NewReplacer("_group_", f.dir, "_name_", path.Base(f.name)).Replace(name)
	}
	f.header = append([]string{}, inPackage(nil, name)...)
	if !tree.HasPrefix(f.header, f.mount) {
		f.mount, f.isRoot = nil, true
	}
	f.nest = f.header[len(f.mount):]
	if len(f.header) > 0 && f.header[0] == "hydra" {
		f.warn(at, "the keys of this file are left out, since they are settings of Hydra itself")
		f.body.RemoveFunc(func(*tree.Node) bool { return true })
		f.header, f.nest = []string{}, nil
	}
}

// inPackage returns the key path of a package that is named inside another.
func inPackage(outer []string, name string) []string {
	const global = "_global_"
	if i := strings.LastIndex(name, global); i >= 0 {
		// Hydra skips one character of any kind here, so that __global__ works too.
		return keysOf(name[min(i+len(global)+1, len(name)):])
	}
	if name == "_here_" {
		return outer
	}
	return slices.Concat(outer, keysOf(name))
}
