package expr

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/regimen/regimen/internal/wording"
)

// This file explains the references that people bring from OmegaConf, Hydra, configparser and the shell.

// badReference returns the error for text that starts with a "${" which opens no reference.
func (p *parser) badReference(text string) error {
	inside, closed := insideBraces(text)
	if !closed {
		return errUnclosed
	}
	err := &Error{Message: fmt.Sprintf("${%s} is not a reference", wording.Shorten(inside))}
	if !p.givesNoHints {
		err.Hint = referenceHint(inside)
	}
	return err
}

// insideBraces returns what stands between the "${" that text starts with and the brace that closes it.
func insideBraces(text string) (inside string, closed bool) {
	text = text[len("${"):]
	open := 1
	for i, c := range text {
		switch c {
		case '{':
			open++
		case '}':
			open--
		}
		if open == 0 {
			return text[:i], true
		}
	}
	inside, _, closed = strings.Cut(text, "}")
	return inside, closed
}

const (
	generalHint = `write ${a.b}, ${env:NAME}, ${calc: ...} or ${null}; for the text itself, "$${"`
	calcHint    = "for arithmetic write ${calc: ...}, which has + - * / // % **, min, max, round, floor, ceil, sqrt and the functions of `regimen list calc`"
)

// referenceHint suggests our spelling of a foreign reference. It suggests only what parses.
func referenceHint(inside string) string {
	if wording.Shorten(inside) != inside {
		return generalHint
	}
	prefix, after, hasColon := strings.Cut(inside, ":")
	switch {
	case !hasColon && strings.Contains(inside, "["): // ${list[0]}
		return suggestion("write %s", "${"+strings.NewReplacer("[", ".", "]", "").Replace(inside)+"}", generalHint)
	case !hasColon && strings.ContainsAny(inside, "+*/("): // ${steps * 2}
		return suggestion("for arithmetic write %s", "${calc: "+inside+"}", calcHint)
	case !hasColon:
		return generalHint
	case prefix == "oc.env":
		return suggestion("write %s", envSpelling(after), generalHint)
	case prefix == "eval":
		return suggestion("for arithmetic write %s", "${calc: "+unquoted(after)+"}", calcHint)
	case operators[prefix] != "":
		operands := strings.Split(after, ",")
		return suggestion("for arithmetic write %s", "${calc: "+strings.Join(operands, operators[prefix])+"}", calcHint)
	case prefix == "now":
		return "a config has no clock, so that it means the same in every process; let the launcher set a variable, and write ${env:STAMP}"
	case prefix == "hydra", strings.HasPrefix(prefix, "oc."):
		return "there are no resolvers; let the launcher pass the value with --set, or in a variable as ${env:NAME}"
	case strings.HasPrefix(after, "-"): // a shell's ${NAME:-default}
		return suggestion("for an environment variable write %s", "${env:"+inside+"}", generalHint)
	case after != "" && unicode.IsLetter(rune(after[0])): // configparser's ${section:key}
		return suggestion("for a key write %s; the only prefixes are env: and calc:", "${"+prefix+"."+after+"}", generalHint)
	}
	return generalHint
}

// operators has the resolvers that Hydra projects commonly register for arithmetic, as in ${mul:a,b}.
var operators = map[string]string{
	"add": " + ", "sum": " + ", "sub": " - ", "subtract": " - ", "mul": " * ", "multiply": " * ", "div": " / ", "divide": " / ",
}

// suggestion returns the hint that format makes of a reference or, if that reference would be an error too, the other hint.
func suggestion(format, reference, otherwise string) string {
	p := parser{text: reference, givesNoHints: true}
	if _, err := p.reference(); err != nil || p.rest() != "" {
		return otherwise
	}
	return fmt.Sprintf(format, reference)
}

// envSpelling takes the arguments of OmegaConf's ${oc.env:NAME,default}.
func envSpelling(arguments string) string {
	name, fallback, hasFallback := strings.Cut(arguments, ",")
	switch {
	case !hasFallback:
		return "${env:" + name + "}"
	case strings.TrimSpace(fallback) == "null":
		return "${env:" + name + ":-${null}}"
	}
	return "${env:" + name + ":-" + unquoted(fallback) + "}"
}

func unquoted(text string) string { return strings.Trim(strings.TrimSpace(text), `"'`) }
