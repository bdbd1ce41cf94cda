package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether a name fits a pattern, without a look at any file. Both have forward slashes.
// Unlike in [Find], a wildcard matches a leading dot, and a "**" at the end may stand for nothing.
func Match(pattern, name string) bool {
	return MatchFunc(pattern, name, func(part, name string) bool { return part == name || MatchPart(part, name) })
}

// MatchFunc is [Match] with the caller's test of whether one part of the pattern matches one part of the name.
// doublestar cannot be given both whole: its "[!a]" matches a slash, and its "out*/**" does not match "out".
func MatchFunc(pattern, name string, matches func(part, name string) bool) bool {
	names := strings.Split(name, "/")
	// reached[i] says that the parts so far match the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for part := range strings.SplitSeq(pattern, "/") {
		for i := len(names); i >= 0; i-- {
			if part == "**" {
				reached[i] = slices.Contains(reached[:i+1], true)
			} else {
				reached[i] = i > 0 && reached[i-1] && matches(part, names[i-1])
			}
		}
	}
	return reached[len(names)]
}

// MatchPart reports whether a name with no slash fits a part of a pattern. A malformed part matches nothing.
func MatchPart(part, name string) bool {
	matches, _ := doublestar.Match(braces.Replace(part), name)
	return matches
}

// IsValid reports whether a pattern is well formed. One with an unclosed "[" is not.
func IsValid(pattern string) bool { return doublestar.ValidatePattern(braces.Replace(pattern)) }

// braces escapes what doublestar would take for alternatives, as in "{a,b}", unless it is escaped already.
var braces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
