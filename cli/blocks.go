package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// optionalArg returns the argument at position i, or "".
func optionalArg(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// outermost returns the paths of the blocks of some registries that are inside no other of their kind.
func outermost(cfg *config.Config, registries ...string) (paths []string) {
	for _, block := range cfg.Blocks() {
		if block.Outermost && slices.Contains(registries, block.Registry) {
			paths = append(paths, block.Path)
		}
	}
	return paths
}

// chooseBlock returns the path that the user named or, if they named none, that of the only candidate.
func chooseBlock(cfg *config.Config, named string, registries ...string) (string, error) {
	candidates := outermost(cfg, registries...)
	kinds := make([]string, len(registries))
	for i, name := range registries {
		kinds[i] = "@" + name
	}
	kind, choices := wording.List(kinds, "or"), cmp.Or(wording.List(candidates, "and"), "none")
	switch {
	case named != "":
		// A number, a default or a reference may serve too, so this asks only that the key has a value. Resolving judges it.
		if _, err := cfg.Fingerprint(named); err != nil {
			return "", usagef("the config has no key %s; its blocks of %s are %s", named, kind, choices)
		}
		segments, err := tree.ParsePath(named)
		path := tree.FormatPath(segments)
		block, isBlock := cfg.BlockAt(path)
		holdsOne := slices.ContainsFunc(candidates, func(candidate string) bool { return strings.HasPrefix(candidate, path+".") })
		if isBlock && !slices.Contains(registries, block.Registry) || !isBlock && holdsOne {
			return "", usagef("%s is no block of %s; those are %s", named, kind, choices)
		}
		return path, err
	case len(candidates) == 0:
		return "", fmt.Errorf("the config has no block of %s", kind)
	case len(candidates) > 1:
		return "", usagef("say which block of %s to use; there are %s", kind, choices)
	}
	return candidates[0], nil
}

// blockName returns what to call a block in output. The root has no path.
func blockName(path string) string { return cmp.Or(path, "value") }
