package tomlread

import (
	"cmp"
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
	oddSpaceHint   = "it has a no-break space, or another that is not the plain one"
	lineEndingHint = "save the file with LF or CRLF line endings"
)

func isCurlyQuote(r rune) bool { return strings.ContainsRune("“”‘’„", r) }

// adviseOnKey gives its hint and its fix to the problem of text that stands where a key should.
func (s *scanner) adviseOnKey(problem *diag.Diagnostic) *diag.Diagnostic {
	rest := s.text[s.pos:]
	first, _ := utf8.DecodeRuneInString(rest)
	end := strings.IndexAny(rest, " \t=.]\r\n")
	problem.Hint = ""
	switch {
	case startsForeignComment(rest):
		s.adviseOnComment(problem)
	case conflictMarker().MatchString(rest):
		problem.Hint = "a merge has left its conflict here; keep one side, and remove the markers"
	case first == '\r':
		problem.Hint = lineEndingHint
	case isCurlyQuote(first):
		problem.Hint = curlyQuoteHint
		problem.Fix = s.straighten(s.pos, endsKey)
	case end > 0 && (first == '@' || first == '*' || unicode.IsLetter(first)):
		problem.Hint = "put the key in quotes: " + wording.Brief(rest[:end])
		problem.Fix = s.quoteKey(s.pos)
	}
	return problem
}

// adviseOnComment advises on a problem, if that is a comment which starts as in another language.
func (s *scanner) adviseOnComment(problem *diag.Diagnostic) *diag.Diagnostic {
	if start := int(problem.Span.Start); startsForeignComment(s.text[start:]) {
		problem.Hint = "a comment starts with #"
		problem.Fix = s.hashComment(start)
	}
	return problem
}

var (
	conflictMarker = lazily(`^(<{7}|={7}|>{7}|\|{7})`)
	arithmetic     = lazily(`^(\*\*|//|[-+*/%]) *[\d(]`)
)

// adviseOnRest advises on the problem of text that follows a whole statement on its line. Value is nil after a header.
func (s *scanner) adviseOnRest(problem *diag.Diagnostic, value *tree.Node) *diag.Diagnostic {
	rest := bareValue(s.restOfLine(s.pos), false)
	followsNumber := value != nil && s.endsInDigit(value)
	switch {
	case rest == ",":
		problem.Hint = "a comma stands only between the items in brackets"
		problem.Fix = s.replace(s.pos, rest, "").Titled("remove the comma")
	case followsNumber && strings.HasPrefix(rest, ","):
		problem.Hint = "a number has no comma in it; write 1_000 for a thousand, 0.5 for a half, or [1, 2] for an array"
	case followsNumber && arithmetic().MatchString(rest):
		start := int(value.Origin.Value.Start)
		written := s.text[start : s.pos+len(rest)]
		problem.Hint = "for arithmetic write " + wording.Brief("${calc: "+written+"}")
		problem.Fix = s.replace(start, written, wording.Quote("${calc: "+written+"}"))
	default:
		s.adviseOnComment(problem)
	}
	return problem
}

func (s *scanner) endsInDigit(value *tree.Node) bool {
	last, _ := utf8.DecodeLastRuneInString(s.source.Slice(value.Origin.Value))
	return unicode.IsDigit(last)
}

// adviseOnSeparator advises on the problem of a byte that stands where the "=" after a key should.
func (s *scanner) adviseOnSeparator(problem *diag.Diagnostic, last key, inBraces bool) {
	switch found, _ := utf8.DecodeRuneInString(s.text[s.pos:]); {
	case s.atLineEnd():
	case found > unicode.MaxASCII && unicode.IsSpace(found):
		problem.Hint = oddSpaceHint
		problem.Fix = s.replace(s.pos, string(found), " ").Titled("write a plain space").SafeIf(true)
	case found == ':':
		problem.Hint = "write key = value"
		problem.Fix = s.equalsSign(s.pos, inBraces)
	case found > ' ':
		problem.Hint = "a key with spaces or signs in it needs quotes"
		problem.Fix = s.quoteKey(int(last.span.Start))
		if isQuote(s.text[last.span.Start]) { // A curly quote has failed to close the key.
			problem.Fix = s.straighten(int(last.span.Start), endsKey)
		}
	}
}

// adviseOnScalar advises on the problem of a scalar whose token is no value.
func (s *scanner) adviseOnScalar(problem *diag.Diagnostic, n *tree.Node) {
	start := int(n.Origin.Value.Start)
	token := s.source.Slice(n.Origin.Value)
	first, _ := utf8.DecodeRuneInString(token)
	line := s.restOfLine(start)
	lower := strings.ToLower(token)
	switch {
	case first == '"' || first == '\'':
		problem.Hint = backslashHint(token)
		if problem.Hint != "" {
			problem.Fix = s.singleQuotes(start, token)
		}
	case lower == "true" || lower == "false":
		problem.Hint = "write " + lower + ", in lower case"
		problem.Fix = s.respell(start, token)
	case lower == "none" || lower == "null" || lower == "nil":
		problem.Hint = `for no value write "${null}", or leave the key out`
		problem.Fix = s.replace(start, token, tree.Literal(nil))
	case strings.HasPrefix(token, "${") && strings.Contains(line, "}"):
		problem.Hint = "a reference is a string; put it in quotes: " + wording.Brief(bareValue(line, isInBrackets(n)))
		problem.Fix = s.quoteValue(start, isInBrackets(n))
	case isCurlyQuote(first):
		problem.Hint = curlyQuoteHint
		problem.Fix = s.straighten(start, endsValue)
	case strings.ContainsFunc(token, unicode.IsSpace):
		problem.Hint = oddSpaceHint
		problem.Fix = s.respell(start, token)
	case strings.ContainsAny(token, printedMinuses) && respelt(token) != "":
		problem.Hint = "it has a dash or a minus sign that is not the plain -"
		problem.Fix = s.respell(start, token)
	case first == '=':
		problem.Hint = "write one = after a key"
		problem.Fix = s.replace(start, line[:len(line)-len(strings.TrimLeft(line, "= "))], "").Titled("remove the second =")
	case first == '(':
		problem.Hint = "write an array in square brackets: [1, 2]"
		problem.Fix = s.squareBrackets(start)
	case (token == ";" || token == "//") && n.Parent != nil && n.Parent.Kind == tree.Array:
		s.adviseOnComment(problem)
	default:
		s.adviseOnWord(problem, n)
	}
}

// adviseOnWord is for a bare word, which is a number that TOML spells otherwise, or perhaps text.
func (s *scanner) adviseOnWord(problem *diag.Diagnostic, n *tree.Node) {
	const digitsThatFitInt64 = 18
	start := int(n.Origin.Value.Start)
	token := s.source.Slice(n.Origin.Value)
	writtenAsFloat := strings.ContainsAny(token, ".eEnN") // The n is that of inf and nan.
	f, err := strconv.ParseFloat(token, 64)
	switch {
	case err != nil:
		problem.Hint = "if it is text, put it in quotes: " + wording.Brief(token)
		problem.HintIsGuess = true
		problem.Fix = s.quoteValue(start, isInBrackets(n))
	case writtenAsFloat || len(token) > digitsThatFitInt64:
		problem.Hint = "write " + tree.FormatFloat(f)
		problem.Fix = cmp.Or(s.respell(start, token), s.replace(start, token, tree.FormatFloat(f)))
	default:
		problem.Hint = fmt.Sprintf("write %.0f, or put it in quotes if it is text", f)
		problem.HintIsGuess = true
	}
}

// isInBrackets reports whether n is written inside an array or an inline table.
func isInBrackets(n *tree.Node) bool {
	holder := n.Parent
	for holder != nil && holder.Form == tree.Dotted {
		holder = holder.Parent
	}
	return holder != nil && holder.Form == tree.Inline
}

// bareValue returns the unquoted value that line starts with, without a comment or the rest of an array or a table.
func bareValue(line string, inBrackets bool) string {
	ends := "#"
	if inBrackets {
		ends = ",]}#"
	}
	open := 0
	for i, r := range line {
		switch {
		case r == '{':
			open++
		case r == '}' && open > 0:
			open--
		case open == 0 && strings.ContainsRune(ends, r):
			return strings.TrimRight(line[:i], " \t")
		}
	}
	return strings.TrimRight(line, " \t")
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
