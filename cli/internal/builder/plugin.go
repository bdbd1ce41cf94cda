package builder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/regimen/regimen/internal/wording"
)

// Plugin is a package to build into the binary.
type Plugin struct {
	// Package is an import path: that of a module, or of a package inside one.
	Package string
	// Version is anything that `go get` takes after "@", or "".
	Version string
	// Folder is the absolute path of the plugin's source, or "" if the plugin is to be fetched.
	Folder string
}

var versionQuery = regexp.MustCompile(`^\w[\w.+/-]*$`)

// ParsePlugin reads MODULE[@VERSION][=FOLDER]. A relative folder starts at base.
func ParsePlugin(text, base string) (Plugin, error) {
	versioned, folder, hasFolder := strings.Cut(text, "=")
	path, version, hasVersion := strings.Cut(versioned, "@")
	plugin := Plugin{Package: path, Version: version}

	var err error
	switch {
	case strings.HasPrefix(path, ".") || filepath.IsAbs(path):
		err = errors.New("a folder comes after the path of its module, as in example.com/acme=./acme")
	case module.CheckImportPath(path) != nil || strings.Contains(path, "..."):
		err = errors.New("it must start with the path of a Go module or package, such as example.com/acme")
	case hasVersion && (!versionQuery.MatchString(version) || version == "none"):
		err = errors.New(`"@" must be followed by a version, such as v1.2.0`)
	case hasFolder && folder == "":
		err = errors.New(`"=" must be followed by a folder`)
	case hasFolder:
		plugin.Folder, err = realPath(base, folder)
	}
	if err != nil {
		return Plugin{}, fmt.Errorf("%s: %w", wording.Quote(text), err)
	}
	return plugin, nil
}

// realPath returns the absolute form of a path that starts at base. It first follows
// the links in base, so that ".." leads where it would for the operating system.
// A leading "~" is the home folder, which a shell does not expand in the middle of an argument.
func realPath(base, path string) (string, error) {
	if first, rest, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "~" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf(`cannot expand "~": %w`, err)
		}
		path = filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	base, err := filepath.Abs(base)
	if err != nil {
		return "", err
	}
	base, err = filepath.EvalSymlinks(base)
	return filepath.Join(base, path), err
}

// distinct returns each plugin once. It refuses one that is asked for in two ways.
func distinct(plugins []Plugin) (kept []Plugin, err error) {
	for _, plugin := range plugins {
		i := slices.IndexFunc(kept, func(other Plugin) bool { return other.Package == plugin.Package })
		switch {
		case i < 0:
			kept = append(kept, plugin)
		case kept[i] != plugin:
			return nil, fmt.Errorf("the plugin %s is given twice, with different versions or folders", plugin.Package)
		}
	}
	return kept, nil
}

// isInModule reports whether a package's path lies within a module's.
func isInModule(pkg, modulePath string) bool { return strings.HasPrefix(pkg+"/", modulePath+"/") }
