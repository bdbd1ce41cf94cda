package tomlread

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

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
	case first == ';' || strings.HasPrefix(rest, "//"):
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

// valueHint returns a hint for a token that is no value. Rest is the text from the start of the token on.
func valueHint(token, rest string) string {
	first, _ := utf8.DecodeRuneInString(token)
	line, _, _ := strings.Cut(rest, "\n")
	lower := strings.ToLower(token)
	switch {
	case first == '"' || first == '\'':
		return backslashHint(token)
	case lower == "true" || lower == "false":
		return "write " + lower + ", in lower case"
	case lower == "none" || lower == "null" || lower == "nil":
		return `for no value write "${null}", or leave the key out`
	case strings.HasPrefix(token, "${") && strings.Contains(line, "}"):
		return "a reference is a string; put it in quotes: " + wording.Brief(bareReference(line))
	case isCurlyQuote(first):
		return curlyQuoteHint
	case strings.ContainsFunc(token, unicode.IsSpace):
		return "it has a no-break space, or another that is not the plain one"
	case first == '(':
		return "write an array in square brackets: [1, 2]"
	}
	if f, err := strconv.ParseFloat(token, 64); err == nil {
		const digitsThatFitInt64 = 18
		writtenAsFloat := strings.ContainsAny(token, ".eEnN") // The n is that of inf and nan.
		if writtenAsFloat || len(token) > digitsThatFitInt64 {
			return "write " + tree.FormatFloat(f)
		}
		return fmt.Sprintf("write %.0f, or put it in quotes if it is text", f)
	}
	return "if it is text, put it in quotes: " + wording.Brief(token)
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
