// Package identity tells what the running binary is: its name, its version of regimen, and its plugins.
package identity

import (
	"cmp"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/module"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/wording"
)

// StockName is the name of a binary that has no plugins, whatever its file is called.
const StockName = "regimen"

// Devel is what Go records as the version of a module that was built from a folder.
const Devel = "(devel)"

// packageVersion is the version in pyproject.toml, which the build of a wheel gives to the linker. It is otherwise "".
var packageVersion string

// Binary is a regimen binary.
type Binary struct {
	// Program is the path by which it was started.
	Program string
	// Info is what Go has recorded of its build, or nil.
	Info *debug.BuildInfo
	// Plugins are the packages that have registered something.
	Plugins []string
}

// Name returns the name by which users call the binary. The name goes into scripts
// for shell completion, so a character that a shell could take for syntax becomes "_".
func (b Binary) Name() string {
	if len(b.Plugins) == 0 || b.Program == "" {
		return StockName
	}
	name := filepath.Base(b.Program)
	if extension := filepath.Ext(name); strings.EqualFold(extension, ".exe") {
		name = cmp.Or(strings.TrimSuffix(name, extension), StockName)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, name)
}

// Regimen returns the module of regimen itself, which is the main module only in the stock binary.
func (b Binary) Regimen() debug.Module { return b.moduleOf(catalog.Module) }

// Version returns the version of regimen: that of the Python package in a wheel's binary, and otherwise the module's.
func (b Binary) Version() string {
	if packageVersion != "" {
		return packageVersion
	}
	regimen := b.Regimen()
	if regimen.Replace != nil {
		return cmp.Or(regimen.Replace.Version, Devel)
	}
	return cmp.Or(regimen.Version, Devel)
}

// FullVersion returns the version of regimen, and then a line for each module that has a plugin.
func (b Binary) FullVersion() string {
	var lines []string
	for _, plugin := range b.Plugins {
		lines = append(lines, "\n  "+wording.Printable(describe(b.moduleOf(plugin))))
	}
	if len(lines) == 0 {
		return b.Version()
	}
	slices.Sort(lines)
	return b.Version() + "\nPlugins:" + strings.Join(slices.Compact(lines), "")
}

// HasPlugin reports whether the binary was built with a plugin's package. Such a package may leave the
// registering to those that it imports, and Go records only modules, so it is enough that its module is there.
func (b Binary) HasPlugin(pkg string) bool {
	if len(b.Plugins) == 0 {
		return false
	}
	return slices.Contains(b.Plugins, pkg) || b.recordedModule(pkg).Path != ""
}

// moduleOf returns the module that has a package. If none is recorded, the package stands in for it.
func (b Binary) moduleOf(pkg string) debug.Module {
	if pkg == "main" && b.Info != nil {
		pkg = b.Info.Path
	}
	found := b.recordedModule(pkg)
	found.Path = cmp.Or(found.Path, pkg)
	return found
}

// recordedModule returns the module that has a package, or the zero module if none is recorded.
func (b Binary) recordedModule(pkg string) (found debug.Module) {
	if b.Info == nil {
		return found
	}
	for _, m := range append([]*debug.Module{&b.Info.Main}, b.Info.Deps...) {
		if strings.HasPrefix(pkg+"/", m.Path+"/") && len(m.Path) > len(found.Path) {
			found = *m
		}
	}
	return found
}

// describe names a module with its version, and with what has replaced it in the manner of `go version -m`.
func describe(m debug.Module) string {
	version := m.Version
	if version == "" || module.IsZeroPseudoVersion(version) {
		version = Devel
	}
	text := m.Path + " " + version
	switch {
	case m.Replace == nil:
		return text
	case IsFolder(m.Replace):
		return text + " => " + m.Replace.Path
	}
	return text + " => " + m.Replace.Path + " " + m.Replace.Version
}

// IsFolder reports whether the replacement of a module is a folder, and not another module.
func IsFolder(replacement *debug.Module) bool {
	return replacement.Version == "" || replacement.Version == Devel
}
