package glob

import (
	"path"
	"slices"
	"strings"
)

// Match reports whether a name fits a pattern, without a look at any file. Both have forward slashes.
// Unlike in [Find], a wildcard matches a leading dot, and a "**" at the end may stand for nothing.
func Match(pattern, name string) bool {
	names := strings.Split(name, "/")
	// reached[i] says that the parts so far match the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for part := range strings.SplitSeq(pattern, "/") {
		next := make([]bool, len(reached))
		for i := range next {
			if part == anyFolders {
				next[i] = slices.Contains(reached[:i+1], true)
			} else if i > 0 && reached[i-1] {
				matches, _ := matchPart(part, names[i-1]) // A malformed part matches only itself.
				next[i] = matches || part == names[i-1]
			}
		}
		reached = next
	}
	return reached[len(names)]
}

// IsValid reports whether a pattern is well formed. One with an unclosed "[" is not.
func IsValid(pattern string) bool {
	_, err := matchPart(pattern, "")
	return err == nil
}

func matchPart(part, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(part, "[!", "[^"), name)
}
