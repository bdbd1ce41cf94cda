// Package sweeps turns one config into many. Import it, and a config with a block of "@sweeps" has trials:
//
//	[sweep]
//	"@sweeps" = "grid.v1"
//	axes."model.width" = [768, 1024]
//	axes."optimizer.peak_rate" = [1e-4, 3e-4]
//
// Each trial is that config with some keys set, and without the sweep's block. Package config counts
// the trials and gives any one of them. To add a kind of sweep, register a pure component in [Registry].
package sweeps

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// Sweep says which keys each trial sets.
type Sweep = registry.Sweep

// Registry holds the kinds of sweep.
var Registry = registry.New[Sweep]("sweeps", "Many configs from one: each trial is the config with some keys set.")

func sortedPaths[V any](byPath map[string]V) []string { return slices.Sorted(maps.Keys(byPath)) }

// canonical returns the one spelling of a key path that may have several, such as a.b and a."b".
func canonical(path string) string {
	segments, err := tree.ParsePath(path)
	if err != nil {
		return path
	}
	return tree.FormatPath(segments)
}

// checkPaths checks the keys of the table that a sweep has at the parameter param.
func checkPaths[V any](param string, byPath map[string]V) error {
	var errs []error
	spelling := map[string]string{}
	for _, path := range sortedPaths(byPath) {
		key := tree.JoinPath(param, path)
		_, err := tree.ParsePath(path)
		switch other := spelling[canonical(path)]; {
		case err != nil:
			errs = append(errs, registry.ParamErrorf(key, "%v", err))
		case path == "":
			errs = append(errs, registry.ParamErrorf(key, "the key path is empty"))
		case other != "":
			errs = append(errs, registry.ParamErrorf(key, "is the same key path as %s", other))
		}
		spelling[canonical(path)] = path
	}
	return errors.Join(errs...)
}

// mustHaveTrial panics unless s has trial n. Otherwise a wrong number could give the values of another trial.
func mustHaveTrial(s Sweep, n int64) {
	if n < 0 || n >= s.Trials() {
		panic(fmt.Sprintf("sweeps: trial %d is out of range: the trials are 0 to %d", n, s.Trials()-1))
	}
}
