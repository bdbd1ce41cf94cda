package builder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/regimen/regimen/internal/catalog"
)

// goPackage is a package as `go list` describes it.
type goPackage struct {
	ImportPath, Name string
	// Deps are the packages that it imports, directly or not.
	Deps   []string
	Module struct{ Path, Version, GoMod string }
	Error  *struct{ Err string }
}

// packageSet has the packages of a build, by import path.
type packageSet map[string]goPackage

func listPackages(ctx context.Context, tool goTool) (packageSet, error) {
	out, err := tool.run(ctx, "list", "-e", "-deps", "-json=ImportPath,Name,Deps,Module,Error", ".")
	if err != nil {
		return nil, fmt.Errorf("cannot load the modules of the build:\n%w", err)
	}
	packages := packageSet{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg goPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("cannot read the output of go list: %w", err)
		}
		packages[pkg.ImportPath] = pkg
	}
	return packages, nil
}

// checkPlugins returns the faults that show before anything is compiled.
func (packages packageSet) checkPlugins(plugins []Plugin) error {
	var errs []error
	for _, plugin := range plugins {
		pkg := packages[plugin.Package]
		isExact := plugin.Version != "" && module.CanonicalVersion(plugin.Version) == plugin.Version
		switch {
		case pkg.Name == "main":
			errs = append(errs, fmt.Errorf("the plugin %s is a main package, which cannot be imported; name the package that registers its components", plugin.Package))
		case pkg.Error != nil:
			errs = append(errs, fmt.Errorf("the plugin %s cannot be loaded:\n%s", plugin.Package, pkg.Error.Err))
		case isExact && plugin.Folder == "" && semver.Compare(pkg.Module.Version, plugin.Version) != 0:
			errs = append(errs, fmt.Errorf("the plugin %s is asked for at %s, but another plugin needs %s", plugin.Package, plugin.Version, pkg.Module.Version))
		}
	}
	return errors.Join(errs...)
}

// checkPin returns an error if a module of the build needs a later regimen than the pinned one. A checkout serves for any version.
func (packages packageSet) checkPin(regimen pin) error {
	if regimen.origin.Path != catalog.Module {
		return nil
	}
	goMods := map[string]string{} // by module
	for _, pkg := range packages {
		if pkg.Module.GoMod != "" && pkg.Module.Path != mainModulePath {
			goMods[pkg.Module.Path] = pkg.Module.GoMod
		}
	}
	for _, path := range slices.Sorted(maps.Keys(goMods)) {
		goMod, err := readGoMod(goMods[path])
		if err != nil {
			return err
		}
		if needed := regimenNeededBy(goMod); semver.Compare(needed, regimen.origin.Version) > 0 {
			return fmt.Errorf("%s needs regimen %s, but this binary is %s; build with a binary of that version, or take an earlier version of the plugin, or %s",
				path, needed, regimen.origin.Version, adviseFolder)
		}
	}
	return nil
}

// regimenNeededBy returns the version of regimen that a module requires, or "".
func regimenNeededBy(goMod *modfile.File) string {
	const placeholder = "v0.0.0" // Authors write it beside a replace directive. It sorts after the versions of untagged commits.
	for _, required := range goMod.Require {
		if required.Mod.Path == catalog.Module && required.Mod.Version != placeholder {
			return required.Mod.Version
		}
	}
	return ""
}
