// Package gitignore tells which files of a folder git ignores.
//
// It reads the .gitignore files itself, so it needs neither git nor a checkout. Where there are both, it asks git
// for what only git knows: which files are tracked, and so never ignored, and where the user's own rules are.
//
// go-git's gitignore package cannot take its place. Under the rules "out/**" and "!out/a.toml", that package ignores
// the folder "out" itself, so lint would skip a config that git keeps. docs/reference/linting.md has the measurement.
package gitignore

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Filter answers for the files in and below one folder. If git ignores that folder itself,
// the filter ignores nothing, since whoever names such a folder means the files in it.
type Filter struct {
	fsys    fs.FS
	diskTop string // where fsys is on the disk, or "" if it is not
	prefix  string // what turns a caller's path into a path in fsys
	start   string // the folder that the filter is for, in fsys
	folders map[string]*folder
}

// folder is what holds for the entries of one folder.
type folder struct {
	rules    []rule    // from the weakest to the strongest
	excluded bool      // whether a rule excludes this folder, or one above it
	checkout *checkout // nil outside a checkout
}

// InFS returns the filter of a folder in fsys. It takes paths in fsys.
func InFS(fsys fs.FS, dir string) *Filter {
	return &Filter{fsys: fsys, start: dir, folders: map[string]*folder{}}
}

// OnDisk returns the filter of a folder on the disk. It takes paths from that folder, written with slashes.
// The rules of the folders above count as far as the top of the checkout, if there is one.
func OnDisk(dir string) *Filter {
	top, below := locate(dir)
	filter := InFS(os.DirFS(top), below)
	filter.diskTop = top
	filter.prefix = below
	return filter
}

// locate returns the top of the checkout that dir is in, and the path from there to dir.
// Outside a checkout, dir itself is the top.
func locate(dir string) (top, below string) {
	top, err := filepath.Abs(dir)
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return dir, "."
	}
	for below = "."; !isCheckout(top); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return dir, "."
		}
		below = path.Join(filepath.Base(top), below)
	}
	return top, below
}

// Ignores reports whether git ignores a file, or a folder with all that is in it.
func (f *Filter) Ignores(name string, isFolder bool) bool {
	if f.folder(f.start).excluded {
		return false
	}
	name = path.Join(f.prefix, name)
	parent := f.folder(path.Dir(name))
	if !parent.excludes(name, isFolder) {
		return false
	}
	return parent.checkout == nil || !parent.checkout.tracks(name)
}

func (f *Filter) folder(name string) *folder {
	if known := f.folders[name]; known != nil {
		return known
	}
	current := &folder{}
	if name != path.Dir(name) {
		parent := f.folder(path.Dir(name))
		*current = *parent
		current.excluded = parent.excludes(name, true)
	}
	onDisk := filepath.Join(f.diskTop, name)
	if f.diskTop != "" && isCheckout(onDisk) {
		// No rule reaches from one checkout into another, such as a submodule.
		inner := &checkout{dir: onDisk, name: name}
		current = &folder{checkout: inner, rules: inner.privateRules()}
	}
	text, _ := fs.ReadFile(f.fsys, path.Join(name, ".gitignore")) // As in git, a file that cannot be read has no rules.
	current.rules = slices.Concat(current.rules, parseRules(string(text), name))
	f.folders[name] = current
	return current
}

// excludes reports whether the rules exclude an entry of the folder. The last rule that matches decides.
func (f *folder) excludes(name string, isFolder bool) bool {
	if f.excluded {
		return true
	}
	for _, r := range slices.Backward(f.rules) {
		if r.matches(strings.TrimPrefix(name, r.prefix), isFolder) {
			return !r.negated
		}
	}
	return false
}
