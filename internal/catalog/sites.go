package catalog

import (
	"fmt"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// Module is the path of regimen's own Go module.
const Module = "github.com/regimen/regimen"

// Site is where something was registered or declared.
type Site struct {
	Package, Position string
	// Plugin is the Go package that brings the thing into a binary. It differs from Package if the plugin calls
	// another package to register, and for a declaration. It is "" for what is built in, or lives in another language.
	Plugin string
}

// IsBuiltIn reports whether regimen itself brings the thing. All else is a user's: a plugin's, or a declaration.
func (s Site) IsBuiltIn() bool { return s.Package != "" && s.Plugin == "" }

// String returns the package with the position.
func (s Site) String() string {
	switch {
	case s.Package == "":
		return s.Position
	case s.Plugin != "" && s.Plugin != s.Package:
		return fmt.Sprintf("%s (through %s, %s)", s.Plugin, s.Package, s.Position)
	}
	return fmt.Sprintf("%s (%s)", s.Package, s.Position)
}

// CallSite returns the place that called the caller. Its file is named by
// import path, so that it reads the same wherever the binary was built.
func CallSite() Site {
	pc, file, line, _ := runtime.Caller(2)
	pkg, _ := splitFunction(runtime.FuncForPC(pc).Name())
	site := Site{Package: pkg, Position: fmt.Sprintf("%s:%d", path.Base(file), line)}
	isBuiltIn := strings.HasPrefix(pkg, Module+"/") && !strings.HasSuffix(file, "_test.go")
	if !isBuiltIn {
		site.Plugin = initializingPackage(pkg)
	}
	return site
}

// splitFunction takes apart the name of a function, as the runtime spells it.
func splitFunction(function string) (pkg, name string) {
	folder, last := path.Split(function)
	last, name, _ = strings.Cut(last, ".")
	return folder + strings.ReplaceAll(last, "%2e", "."), name
}

// initializer matches the runtime's names for a package's init functions, and for the code that sets its variables.
var initializer = regexp.MustCompile(`^init(\.[0-9]+)?$`)

// initializingPackage returns the package whose initialization has led to this call, or else the fallback.
func initializingPackage(fallback string) string {
	const deepest = 64
	callers := make([]uintptr, deepest)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for {
		frame, more := frames.Next()
		if pkg, name := splitFunction(frame.Function); initializer.MatchString(name) {
			return pkg
		}
		if !more {
			return fallback
		}
	}
}

// Plugins returns the packages that have added anything to what this program has built in, sorted.
func Plugins() []string {
	var plugins []string
	for _, entry := range slices.Concat(Default.Entries(), Default.Functions()) {
		plugins = append(plugins, entry.Site.Plugin)
	}
	for _, registry := range Announced() {
		plugins = append(plugins, registry.Site.Plugin)
	}
	plugins = slices.DeleteFunc(plugins, func(plugin string) bool { return plugin == "" })
	slices.Sort(plugins)
	return slices.Compact(plugins)
}
