package builder

import (
	"cmp"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/regimen/regimen/internal/catalog"
)

// mainModulePath is the path of the module that a build writes. No plugin can have it, since .invalid is a reserved domain.
const mainModulePath = "regimen.invalid/main"

// mainModule is the module that a build writes. It repeats the requirements and the checksums of regimen and of the
// plugins in folders. The go command then has nothing to look up, so such a build needs no more than those do on their own.
type mainModule struct {
	plugins   []Plugin
	goVersion string
	requires  map[string]string // versions by module
	goSum     []byte
	// chosen says where the modules come from that the user has asked for.
	chosen map[string]module.Version
	// inherited are the replace directives of the plugins, which Go heeds only in a main module.
	inherited []replacement
}

type replacement struct{ old, new module.Version }

func newMainModule(regimen pin) *mainModule {
	m := &mainModule{requires: map[string]string{}, chosen: map[string]module.Version{}}
	// A replace directive holds regimen at its version whatever a plugin requires, even a version that never existed.
	m.chosen[catalog.Module] = regimen.origin
	m.include(regimen.source, catalog.Module, regimen.origin.Version)
	return m
}

// include requires a module and all that it requires. If the version is not one that the module can have, it gets none.
func (m *mainModule) include(s source, path, moduleVersion string) {
	if module.Check(path, moduleVersion) != nil || module.CanonicalVersion(moduleVersion) != moduleVersion {
		moduleVersion = noVersion(path)
	}
	m.require(module.Version{Path: path, Version: moduleVersion})
	for _, required := range s.goMod.Require {
		m.require(required.Mod)
	}
	if s.goMod.Go != nil && version.Compare("go"+s.goMod.Go.Version, "go"+m.goVersion) > 0 {
		m.goVersion = s.goMod.Go.Version
	}
	m.goSum = slices.Concat(m.goSum, s.goSum, []byte("\n"))
}

// require keeps the highest version of each module, as Go does.
func (m *mainModule) require(required module.Version) {
	if semver.Compare(required.Version, m.requires[required.Path]) > 0 {
		m.requires[required.Path] = required.Version
	}
}

func (m *mainModule) add(plugin Plugin) error {
	m.plugins = append(m.plugins, plugin)
	if plugin.Folder == "" {
		return nil
	}
	s, err := findSource(plugin.Folder)
	if errors.Is(err, errInNoModule) {
		return fmt.Errorf("%w; `go mod init` makes one", err)
	}
	if err != nil {
		return err
	}
	if !isInModule(plugin.Package, s.path()) {
		return fmt.Errorf("%s has the module %s, which has no such package", s.folder, s.path())
	}
	origin := module.Version{Path: s.folder}
	if other, isChosen := m.chosen[s.path()]; isChosen && other != origin {
		return fmt.Errorf("its module cannot come both from %s and from %s", other, origin)
	}
	m.chosen[s.path()] = origin
	m.include(s, s.path(), plugin.Version)
	for _, directive := range s.goMod.Replace {
		target := directive.New
		if target.Version == "" && !filepath.IsAbs(target.Path) {
			target.Path = filepath.Join(s.folder, target.Path)
		}
		m.inherited = append(m.inherited, replacement{old: directive.Old, new: target})
	}
	return nil
}

// queries returns the arguments with which `go get` fetches the plugins that are in no folder.
func (m *mainModule) queries() (queries []string) {
	chosen := slices.Collect(maps.Keys(m.chosen))
	for _, plugin := range m.plugins {
		isChosen := slices.ContainsFunc(chosen, func(path string) bool { return isInModule(plugin.Package, path) })
		if plugin.Folder == "" && (plugin.Version != "" || !isChosen) {
			queries = append(queries, plugin.Package+"@"+cmp.Or(plugin.Version, "latest"))
		}
	}
	return queries
}

// replacements returns what the user has chosen, and what the plugins replace beside that.
func (m *mainModule) replacements() ([]replacement, error) {
	var all []replacement
	for _, path := range slices.Sorted(maps.Keys(m.chosen)) {
		all = append(all, replacement{old: module.Version{Path: path}, new: m.chosen[path]})
	}
	for _, r := range m.inherited {
		_, isChosen := m.chosen[r.old.Path]
		isFetched := slices.ContainsFunc(m.plugins, func(p Plugin) bool { return p.Folder == "" && p.Package == r.old.Path })
		earlier := slices.IndexFunc(all, func(other replacement) bool { return other.old == r.old })
		switch {
		case isChosen, isFetched:
		case earlier < 0:
			all = append(all, r)
		case all[earlier] != r:
			return nil, fmt.Errorf("one plugin replaces %s by %s, and another by %s", r.old, all[earlier].new, r.new)
		}
	}
	return all, nil
}

func (m *mainModule) write(dir string) error {
	replacements, err := m.replacements()
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), m.goMod(replacements), 0o600),
		os.WriteFile(filepath.Join(dir, "go.sum"), m.goSum, 0o600),
		os.WriteFile(filepath.Join(dir, "main.go"), m.mainGo(), 0o600),
	)
}

func (m *mainModule) goMod(replacements []replacement) []byte {
	spell := func(v module.Version) string { return strings.TrimSpace(modfile.AutoQuote(v.Path) + " " + v.Version) }
	text := fmt.Appendf(nil, "module %s\n", mainModulePath)
	if m.goVersion != "" {
		text = fmt.Appendf(text, "go %s\n", m.goVersion)
	}
	for _, path := range slices.Sorted(maps.Keys(m.requires)) {
		text = fmt.Appendf(text, "require %s\n", spell(module.Version{Path: path, Version: m.requires[path]}))
	}
	for _, r := range replacements {
		text = fmt.Appendf(text, "replace %s => %s\n", spell(r.old), spell(r.new))
	}
	return text
}

func (m *mainModule) mainGo() []byte {
	text := fmt.Appendf(nil, "package main\n\nimport %q\n", catalog.Module+"/cli")
	for _, plugin := range m.plugins {
		text = fmt.Appendf(text, "import _ %q\n", plugin.Package)
	}
	return append(text, "\nfunc main() { cli.Main() }\n"...)
}
