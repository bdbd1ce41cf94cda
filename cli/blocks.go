package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine"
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
func outermost(cfg *engine.Checked, registries ...string) (paths []string) {
	for _, block := range cfg.Config().Blocks() {
		if block.Outermost && slices.Contains(registries, block.Registry) {
			paths = append(paths, block.Path)
		}
	}
	return paths
}

// chooseBlock returns the path that the user named or, if they named none, that of the only candidate.
func chooseBlock(cfg *engine.Checked, named string, registries ...string) (string, error) {
	candidates := outermost(cfg, registries...)
	markers := make([]string, len(registries))
	for i, name := range registries {
		markers[i] = "@" + name
	}
	kind := wording.List(markers, "or")
	choices := cmp.Or(wording.List(candidates, "and"), "none")
	if named == "" {
		switch len(candidates) {
		case 0:
			return "", fmt.Errorf("the config has no block of %s", kind)
		case 1:
			return candidates[0], nil
		}
		return "", usagef("say which block of %s to use; there are %s", kind, choices)
	}

	// A number, a default or a reference may serve too, so this asks only that the key has a value. Resolving judges it.
	if !cfg.Has(named) {
		return "", usagef("the config has no key %s; its blocks of %s are %s", named, kind, choices)
	}
	segments, _ := tree.ParsePath(named) // The config has it.
	path := tree.FormatPath(segments)
	block, isBlock := cfg.BlockAt(path)
	isOtherBlock := isBlock && !slices.Contains(registries, block.Registry)
	isInside := func(candidate string) bool { return strings.HasPrefix(candidate, path+".") }
	onlyHoldsOne := !isBlock && slices.ContainsFunc(candidates, isInside)
	if isOtherBlock || onlyHoldsOne {
		return "", usagef("%s is no block of %s; those are %s", named, kind, choices)
	}
	return path, nil
}

// blockName returns what to call a block in output. The root has no path.
func blockName(path string) string { return cmp.Or(path, "value") }

// childPath returns the key path of a key in the table at path.
func childPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// refersTo reports whether the value at a key path is the block that is defined at another.
func refersTo(cfg *engine.Checked, path, defining string) bool {
	block, isBlock := cfg.BlockAt(path)
	return isBlock && block.Path == defining
}
