package gitignore

import (
	"regexp"
	"strings"
)

// rule is one line of a .gitignore file.
type rule struct {
	prefix      string // the folder that the rule holds in, with a slash after it
	pattern     *regexp.Regexp
	negated     bool
	foldersOnly bool
}

// matches takes a path from the rule's folder.
func (r rule) matches(name string, isFolder bool) bool {
	return (isFolder || !r.foldersOnly) && r.pattern.MatchString(name)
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
		if !strings.Contains(line, "/") {
			line = "**/" + line // A bare name matches at any depth.
		}
		var err error
		r.pattern, err = regexp.Compile(translate(strings.TrimPrefix(line, "/")))
		if err == nil {
			rules = append(rules, r)
		}
	}
	return rules
}

// trimSpaces drops the spaces at the end of a line, except one that a backslash escapes.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if trimmed != line && strings.HasSuffix(trimmed, `\`) {
		return trimmed + " "
	}
	return trimmed
}

// globToken matches an escaped character, a set in brackets, or any one character.
var globToken = regexp.MustCompile(`\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|.`)

// translate turns a pattern of git into a regular expression.
func translate(glob string) string {
	var expression strings.Builder
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		isLast := i == len(segments)-1
		switch {
		case segment == "**" && isLast:
			expression.WriteString(".+")
		case segment == "**":
			expression.WriteString("(?:.+/)?")
		default:
			expression.WriteString(globToken.ReplaceAllStringFunc(segment, translateToken))
			if !isLast {
				expression.WriteByte('/')
			}
		}
	}
	return "(?s)^" + expression.String() + "$"
}

func translateToken(token string) string {
	const matchesNothing = `[^\s\S]`
	switch {
	case token == "*":
		return "[^/]*"
	case token == "?":
		return "[^/]"
	case token == "[", token == `\`: // The set or the escape is unfinished.
		return matchesNothing
	case strings.HasPrefix(token, "[!"), strings.HasPrefix(token, "[^"):
		// The slash joins the excluded characters, and must not form a range with a hyphen at their end.
		members := strings.TrimSuffix(token[len("[!"):], "]")
		if before, endsInHyphen := strings.CutSuffix(members, "-"); endsInHyphen {
			members = strings.TrimSuffix(before, `\`) + `\-`
		}
		return "[^" + members + "/]"
	case strings.HasPrefix(token, "["):
		return token
	default:
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	}
}
