package expr

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file explains the references that people bring from OmegaConf, Hydra, configparser and the shell.

// badReference returns the error for text that starts with a "${" which opens no reference.
func (p *parser) badReference(text string) error {
	inside, closed := insideBraces(text[len("${"):])
	if !closed {
		return errUnclosed
	}
	err := &Error{Message: fmt.Sprintf("${%s} is not a reference", wording.Shorten(inside))}
	if !p.givesNoHints {
		hint, reference := referenceHint(inside)
		err.Hint = hint
		if reference != "" {
			err.Correction = &Correction{Old: "${" + inside + "}", New: reference}
		}
	}
	return err
}

// insideBraces returns the start of text, which follows a "${", up to the brace that closes it.
func insideBraces(text string) (inside string, closed bool) {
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
	generalHint = `write ${a.b}, ${a.b:-default}, ${env:NAME}, ${calc: ...}, ${required: ...} or ${null}; for the text itself, "$${"`
	calcHint    = "for arithmetic write ${calc: ...}, which has + - * / // % **, min, max, round, floor, ceil, sqrt and the functions of `regimen list calc`"
)

// referenceHint suggests our spelling of a foreign reference. It suggests only what parses, and returns that reference too, or "".
func referenceHint(inside string) (hint, reference string) {
	if wording.Shorten(inside) != inside {
		return generalHint, ""
	}
	prefix, after, hasColon := strings.Cut(inside, ":")
	switch {
	case !hasColon && strings.Contains(inside, "["): // ${list[0]}
		return suggestion("write %s", "${"+strings.NewReplacer("[", ".", "]", "").Replace(inside)+"}", generalHint)
	case !hasColon && strings.ContainsAny(inside, "+*/("): // ${steps * 2}
		return suggestion("for arithmetic write %s", "${calc: "+inside+"}", calcHint)
	case !hasColon:
		return generalHint, ""
	case prefix == "oc.env":
		return suggestion("write %s", envSpelling(after), generalHint)
	case prefix == "oc.select":
		return suggestion("write %s", selectSpelling(after), generalHint)
	case prefix == "eval":
		return suggestion("for arithmetic write %s", "${calc: "+unquoted(after)+"}", calcHint)
	case operators[prefix] != "":
		operands := strings.Split(after, ",")
		return suggestion("for arithmetic write %s", "${calc: "+strings.Join(operands, operators[prefix])+"}", calcHint)
	case prefix == "now":
		return "a config has no clock, so that it means the same in every process; let the launcher set a variable, and write ${env:STAMP}", ""
	case inside == "hydra:runtime.output_dir", inside == "hydra:run.dir":
		return suggestion("write %s", tree.JobOutput, generalHint)
	case inside == "hydra:job.num":
		return suggestion("write %s", "${job:trial}", generalHint)
	case prefix == "hydra", strings.HasPrefix(prefix, "oc."):
		return "there are no resolvers; let the launcher pass the value with --set, or in a variable as ${env:NAME}", ""
	case after != "" && unicode.IsLetter(rune(after[0])): // configparser's ${section:key}
		return suggestion("for a key write %s; the only prefixes are env:, calc:, job: and required:", "${"+prefix+"."+after+"}", generalHint)
	}
	return generalHint, ""
}

// operators has the resolvers that Hydra projects commonly register for arithmetic, as in ${mul:a,b}.
var operators = map[string]string{
	"add": " + ", "sum": " + ", "sub": " - ", "subtract": " - ", "mul": " * ", "multiply": " * ", "div": " / ", "divide": " / ",
}

// suggestion returns the hint that format makes of a reference or, if that reference would be an error too, the other hint.
func suggestion(format, reference, otherwise string) (hint, suggested string) {
	p := parser{text: reference, givesNoHints: true}
	if _, err := p.reference(); err != nil || p.rest() != "" {
		return otherwise, ""
	}
	return fmt.Sprintf(format, reference), reference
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

// selectSpelling takes the arguments of OmegaConf's ${oc.select:key,default}, whose default is null unless it is given.
func selectSpelling(arguments string) string {
	path, fallback, hasFallback := strings.Cut(arguments, ",")
	if !hasFallback {
		fallback = "null"
	}
	path = strings.NewReplacer("[", ".", "]", "").Replace(unquoted(path))
	if LooksLikeVariable([]string{path}) || isReserved(path) {
		path = "'" + path + "'"
	}
	return "${" + path + ":-" + strings.TrimSpace(fallback) + "}"
}

// LooksLikeVariable reports whether a path is one word in capitals, such as HOME.
func LooksLikeVariable(path []string) bool {
	return len(path) == 1 && path[0] == strings.ToUpper(path[0]) && path[0] != strings.ToLower(path[0])
}

// shellDefault returns the error for a shell's ${NAME:-default}, where the config has no such key.
// To give the default would ignore the variable without a word.
func shellDefault(r *keyRef) error {
	inside := strings.TrimSpace(strings.TrimPrefix(r.written, "${"))
	return &Error{
		Message:    fmt.Sprintf("%s looks like an environment variable, and there is no key %s", wording.Shorten(r.written), wording.Shorten(r.path[0])),
		Hint:       fmt.Sprintf("for an environment variable write %s; for a key, put its name in quotes", wording.Shorten("${env:"+inside)),
		Correction: &Correction{Old: r.written, New: "${env:" + inside},
		Incomplete: true,
	}
}

func unquoted(text string) string { return strings.Trim(strings.TrimSpace(text), `"'`) }
