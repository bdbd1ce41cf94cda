package tomlread

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// The hints show the TOML spelling for habits from Python, Thinc, YAML and word processors.

const (
	curlyQuoteHint = `TOML takes straight quotes only: " or '`
	lineEndingHint = "save the file with LF or CRLF line endings"
)

func isCurlyQuote(r rune) bool { return strings.ContainsRune("“”‘’„", r) }

// keyHint returns a hint for text that stands where a key should, or "".
func keyHint(rest string) string {
	first, _ := utf8.DecodeRuneInString(rest)
	end := strings.IndexAny(rest, " \t=.]\r\n")
	switch {
	case startsForeignComment(rest):
		return "a comment starts with #"
	case first == '\r':
		return lineEndingHint
	case isCurlyQuote(first):
		return curlyQuoteHint
	case end > 0 && (first == '@' || first == '*' || unicode.IsLetter(first)):
		return "put the key in quotes: " + wording.Brief(rest[:end])
	}
	return ""
}

// separatorHint returns a hint for a byte that stands where the "=" after a key should, or "".
func separatorHint(found byte) string {
	switch {
	case found == ':':
		return "write key = value"
	case found > ' ':
		return "a key with spaces or signs in it needs quotes"
	}
	return ""
}

// advise gives the problem of a token that is no value its hint, and a fix where the token can mean only one thing.
// Rest is the text from the start of the token on.
func advise(problem *diag.Problem, token, rest string) {
	first, _ := utf8.DecodeRuneInString(token)
	line, _, _ := strings.Cut(rest, "\n")
	lower := strings.ToLower(token)
	switch {
	case first == '"' || first == '\'':
		problem.Hint = backslashHint(token)
	case lower == "true" || lower == "false":
		problem.WithHint("write "+lower+", in lower case").WithFix(problem.Span, lower)
	case lower == "none" || lower == "null" || lower == "nil":
		problem.Hint = `for no value write "${null}", or leave the key out`
	case strings.HasPrefix(token, "${") && strings.Contains(line, "}"):
		problem.Hint = "a reference is a string; put it in quotes: " + wording.Brief(bareReference(line))
	case isCurlyQuote(first):
		problem.Hint = curlyQuoteHint
	case strings.ContainsFunc(token, unicode.IsSpace):
		problem.Hint = "it has a no-break space, or another that is not the plain one"
	case first == '(':
		problem.Hint = "write an array in square brackets: [1, 2]"
	default:
		problem.Hint, problem.HintIsGuess = wordHint(token)
	}
}

// wordHint is for a bare word, which is a number that TOML spells otherwise, or perhaps text.
func wordHint(token string) (hint string, isGuess bool) {
	f, err := strconv.ParseFloat(token, 64)
	if err != nil {
		return "if it is text, put it in quotes: " + wording.Brief(token), true
	}
	const digitsThatFitInt64 = 18
	writtenAsFloat := strings.ContainsAny(token, ".eEnN") // The n is that of inf and nan.
	if writtenAsFloat || len(token) > digitsThatFitInt64 {
		return "write " + tree.FormatFloat(f), false
	}
	return fmt.Sprintf("write %.0f, or put it in quotes if it is text", f), true
}

// bareReference returns the unquoted value that line starts with, without the rest of an array, a table or a comment.
func bareReference(line string) string {
	open := 0
	for i, r := range line {
		switch {
		case r == '{':
			open++
		case r == '}' && open > 0:
			open--
		case open == 0 && strings.ContainsRune(",]}#", r):
			return strings.TrimSpace(line[:i])
		}
	}
	return strings.TrimSpace(line)
}

// backslashHint returns a hint for a bad string that may be a Windows path in double quotes, or "".
func backslashHint(token string) string {
	if !strings.HasPrefix(token, `"`) || strings.HasPrefix(token, `"""`) || !strings.Contains(token, `\`) {
		return ""
	}
	return SingleQuotesHint(strings.Trim(token, `"`))
}

// SingleQuotesHint shows how to write text whose backslashes are not meant as escapes.
func SingleQuotesHint(text string) string {
	shown := wording.Printable(wording.Shorten(text))
	return fmt.Sprintf("in double quotes a backslash starts an escape; use single quotes: '%s'", shown)
}
