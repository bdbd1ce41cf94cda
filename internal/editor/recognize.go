package editor

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// This file recognizes a config that has no block and no "@extends", which the engine alone would take for foreign TOML.

// usesLanguage reports whether a file has a comment, a key or a reference that only a config would have.
func usesLanguage(source *tree.Source, root *tree.Node, set *catalog.Set) bool {
	isDirective := func(comment tree.Span) bool { return directive.MatchString(source.Slice(comment)) }
	if slices.ContainsFunc(source.Directives, isDirective) || namesRegistry(root, set) {
		return true
	}
	return !isOfOtherTool(source.ID()) && hasOwnReference(root, root)
}

// namesRegistry reports whether n has a key such as "@schedules". With a value that is no string, that key makes no block.
func namesRegistry(n *tree.Node, set *catalog.Set) bool {
	if name, ok := n.Registry(); ok && set.Registry(name) != nil {
		return true
	}
	return slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return namesRegistry(item, set) })
}

// isOfOtherTool reports whether a file is one that many tools keep their settings in, some with references that look like ours.
func isOfOtherTool(id string) bool {
	return slices.Contains([]string{"pyproject.toml", "Cargo.toml", "pixi.toml"}, path.Base(id))
}

var directive = regexp.MustCompile(`#\s*regimen:`)

// hasOwnReference reports whether a string in n has a reference that no shell or other tool would write.
func hasOwnReference(n, root *tree.Node) bool {
	for _, reference := range strings.Split(n.Text(), "${")[1:] {
		if isOwnReference(reference, n, root) {
			return true
		}
	}
	return slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return hasOwnReference(item, root) })
}

// isOwnReference judges the text that follows a "${" in the string n.
func isOwnReference(reference string, n, root *tree.Node) bool {
	if strings.HasPrefix(reference, "calc:") || strings.HasPrefix(reference, "required:") {
		return true
	}
	start := root
	afterDots := strings.TrimLeft(reference, ".")
	if afterDots != reference {
		start = n
		for range len(reference) - len(afterDots) {
			if start.Parent != nil {
				start = start.Parent
			}
		}
	}
	segments, rest, err := tree.CutPath(afterDots, tree.IsPathByte)
	if err != nil || !strings.HasPrefix(rest, "}") {
		return false
	}
	reached, left := start.Follow(segments)
	if len(left) == 0 {
		return reached != n // PATH = "${PATH}:bin" is for a shell.
	}
	// A slip in a file's only reference must not silence the diagnostic that reports it.
	isVariable := left[0] == strings.ToUpper(left[0])
	return !isVariable && slices.ContainsFunc(reached.Items, func(item *tree.Node) bool {
		return item != n && suggest.IsSlip(left[0], item.Key)
	})
}
