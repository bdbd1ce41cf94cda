package gitignore

import (
	"path"
	"strings"

	"github.com/regimen/regimen/internal/data/glob"
)

// rule is one line of a .gitignore file.
type rule struct {
	prefix      string // the folder that the rule holds in, with a slash after it
	pattern     string
	negated     bool
	foldersOnly bool
}

// matches takes a path from the rule's folder.
func (r rule) matches(name string, isFolder bool) bool {
	switch {
	case r.foldersOnly && !isFolder:
		return false
	case !strings.Contains(r.pattern, "/"): // A bare name matches at any depth.
		return glob.MatchPart(r.pattern, path.Base(name))
	}
	return glob.MatchFunc(strings.TrimPrefix(r.pattern, "/"), name, glob.MatchPart)
}

// parseRules reads the rules that hold in the folder dir. As in git, a malformed rule matches nothing.
func parseRules(text, dir string) (rules []rule) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = trimSpaces(strings.TrimRight(line, "\r\n"))
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		r := rule{prefix: dir + "/"}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.foldersOnly = strings.CutSuffix(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // To git, "out/**" is what is in the folder, and not the folder itself.
		}
		r.pattern = namedSets.Replace(line)
		rules = append(rules, r)
	}
	return rules
}

// namedSets spells out the sets in a rule such as "run[[:digit:]]", which git knows and package glob does not.
var namedSets = strings.NewReplacer(
	"[:alnum:]", "0-9A-Za-z", "[:alpha:]", "A-Za-z", "[:digit:]", "0-9", "[:xdigit:]", "0-9A-Fa-f",
	"[:lower:]", "a-z", "[:upper:]", "A-Z", "[:blank:]", " \t", "[:space:]", " \t\n\r",
	"[:cntrl:]", "\x01-\x1F\x7F", "[:graph:]", `\!-~`, "[:print:]", " -~", "[:punct:]", ":-@!-.\\[-`{-~",
)

// trimSpaces drops the spaces at the end of a line, except one that a backslash escapes.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if trimmed != line && strings.HasSuffix(trimmed, `\`) {
		return trimmed + " "
	}
	return trimmed
}
