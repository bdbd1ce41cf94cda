package tomlread

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file makes the fixes that go with the hints. Each method takes the offset at which the mistake starts, and returns
// nil if the text there suggests no edit. A fix is safe only if what follows shows that the mistake ends where it seems to.

// replace returns the fix that writes newText in place of the text old, which is at start.
func (s *scanner) replace(start int, old, newText string) *diag.Fix {
	return diag.Replace(s.source, newText, tree.SpanOf(start, start+len(old)))
}

func (s *scanner) restOfLine(start int) string { return s.text[start:endOfLine(s.text, start)] }

// endsValue reports whether the rest of a line can follow a whole value.
func endsValue(rest string) bool {
	rest = strings.TrimLeft(rest, " \t")
	return rest == "" || strings.IndexAny(rest, ",]}#") == 0 || startsForeignComment(rest)
}

// endsKey reports whether the rest of a line can follow a whole key.
func endsKey(rest string) bool { return strings.IndexAny(strings.TrimLeft(rest, " \t"), "=.]:") == 0 }

func isScalar(token string) bool {
	_, err := decodeAll([]string{token})
	return err == nil
}

var (
	bareFraction = lazily(`^([+-]?)([\d_]*)\.([\d_]*)([eE][+-]?\d+)?$`)
	flatTuple    = lazily(`^\([^()]*\)`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// printedMinuses are what a number that is copied from a paper may have for "-".
const printedMinuses = "\u2212\u2013"

// respelt returns TOML's spelling of a token that can mean only one value, such as True or .5, or else "".
// A number keeps its digits.
func respelt(token string) string {
	token = strings.TrimSpace(token)
	for _, minus := range printedMinuses {
		token = strings.ReplaceAll(token, string(minus), "-")
	}
	switch lower := strings.ToLower(token); strings.TrimLeft(lower, "+-") {
	case "true", "false", "inf", "nan":
		token = lower
	}
	if parts := bareFraction().FindStringSubmatch(token); parts != nil && parts[2]+parts[3] != "" {
		sign, whole, fraction, exponent := parts[1], parts[2], parts[3], parts[4]
		token = sign + cmp.Or(whole, "0") + "." + cmp.Or(fraction, "0") + exponent
	}
	if !isScalar(token) {
		return ""
	}
	return token
}

// respell mends a token that [respelt] knows.
func (s *scanner) respell(start int, token string) *diag.Fix {
	spelling := respelt(token)
	if spelling == "" {
		return nil
	}
	if strings.TrimLeftFunc(token, unicode.IsSpace) != token && !strings.HasSuffix(s.text[:start], " ") {
		spelling = " " + spelling // It takes the place of a no-break space.
	}
	return s.replace(start, token, spelling).SafeIf(endsValue(s.restOfLine(start + len(token))))
}

// quoteValue puts a bare value in quotes. That is safe for a reference, with or without more of a word or a path around it.
func (s *scanner) quoteValue(start int, inBrackets bool) *diag.Fix {
	value := bareValue(s.restOfLine(start), inBrackets)
	outside := outsideBraces(value)
	isOneWord := !strings.ContainsAny(outside, " \t\"',;*+()[]{}")
	mayCalculate := strings.ContainsAny(outside, "/-%") && !strings.ContainsFunc(outside, unicode.IsLetter)
	return s.replace(start, value, wording.Quote(value)).SafeIf(strings.HasPrefix(value, "${") && isOneWord && !mayCalculate)
}

// outsideBraces returns the text that no braces enclose. It ends with a "{" if one is never closed.
func outsideBraces(text string) string {
	var outside strings.Builder
	open := 0
	for _, r := range text {
		switch {
		case r == '{':
			open++
		case r == '}' && open > 0:
			open--
		case open == 0:
			outside.WriteRune(r)
		}
	}
	return outside.String() + strings.Repeat("{", open)
}

// quoteKey puts the text up to the end of a key in quotes. That is safe for one word, such as @schedules.
func (s *scanner) quoteKey(start int) *diag.Fix {
	line := s.restOfLine(start)
	end := strings.IndexAny(line, "=.]:#")
	if end < 0 || !endsKey(line[end:]) {
		return nil
	}
	name := strings.TrimSpace(line[:end])
	isOneWord := strings.TrimLeftFunc(name, isWordRune) == ""
	isSentence := !isOneWord && !strings.ContainsAny(line[end:], "=]")
	if name == "" || isSentence || strings.ContainsAny(name, `"'`) {
		return nil
	}
	return s.replace(start, name, wording.Quote(name)).SafeIf(isOneWord && strings.ContainsAny(line[end:], "=]:"))
}

// straighten mends a key or a string that starts or ends with a curly quote. Ends says what may follow it.
func (s *scanner) straighten(start int, ends func(rest string) bool) *diag.Fix {
	line := s.restOfLine(start)
	opening, size := utf8.DecodeRuneInString(line)
	quote, closers := `"`, `"“”`
	if strings.ContainsRune("'‘’", opening) {
		quote, closers = "'", "'‘’"
	}
	length := strings.IndexAny(line[size:], closers)
	if length < 0 {
		return nil
	}
	inside := line[size : size+length]
	_, closerSize := utf8.DecodeRuneInString(line[size+length:])
	end := size + length + closerSize
	straight := quote + inside + quote
	if !ends(line[end:]) || straight == line[:end] || !isScalar(straight) {
		return nil
	}
	return s.replace(start, line[:end], straight).SafeIf(!strings.Contains(inside, `\`))
}

// singleQuotes mends a string in double quotes whose backslashes were not meant as escapes.
func (s *scanner) singleQuotes(start int, token string) *diag.Fix {
	literal := "'" + token[1:len(token)-1] + "'"
	if strings.Count(literal, "'") > 2 || !isScalar(literal) {
		return nil
	}
	return s.replace(start, token, literal)
}

// squareBrackets turns a tuple on one line into an array.
func (s *scanner) squareBrackets(start int) *diag.Fix {
	tuple := flatTuple().FindString(s.restOfLine(start))
	if tuple == "" {
		return nil
	}
	array := "[" + tuple[1:len(tuple)-1] + "]"
	if _, problem := Value(&tree.Source{Text: array}, 0); problem != nil {
		return nil
	}
	return s.replace(start, tuple, array)
}

// hashComment starts a comment with "#" in place of ";" or "//". After a value that is
// safe only if the rest of the line cannot be more keys, more of an array, or a division.
func (s *scanner) hashComment(start int) *diag.Fix {
	line := s.restOfLine(start)
	comment := strings.TrimLeft(line, line[:1])
	mark := strings.TrimSuffix(line, comment)
	before := strings.TrimSpace(s.text[strings.LastIndexByte(s.text[:start], '\n')+1 : start])
	if before == "" {
		return s.replace(start, mark, "#").SafeIf(true)
	}
	followsNumber := strings.ContainsAny(before[len(before)-1:], "0123456789")
	mayDivide := line[0] == '/' && followsNumber
	mayGoOn := strings.ContainsAny(comment, "=]}") || !strings.ContainsFunc(comment, unicode.IsLetter)
	return s.replace(start, mark, "#").SafeIf(!mayDivide && !mayGoOn)
}

// equalsSign mends the colon of key: value. That is safe if a value follows, and not a sentence or a bare word.
func (s *scanner) equalsSign(colon int, inBraces bool) *diag.Fix {
	line := s.restOfLine(colon)
	rest := strings.TrimLeft(line[len(":"):], " \t")
	value := bareValue(rest, inBraces)
	if value == "" || value[0] == '=' || keyLine().MatchString(rest) {
		return nil
	}
	sign := " ="
	if strings.HasSuffix(s.text[:colon], " ") {
		sign = "="
	}
	space := line[len(":") : len(line)-len(rest)]
	first, _ := utf8.DecodeRuneInString(value)
	opensValue := strings.ContainsRune(`"'[{`, first) || isCurlyQuote(first) || strings.HasPrefix(value, "${")
	if opensValue || respelt(value) != "" {
		return s.replace(colon, ":"+space, sign+cmp.Or(space, " ")).Titled("write = in place of :").SafeIf(true)
	}
	return s.replace(colon, ":"+space+value, sign+cmp.Or(space, " ")+wording.Quote(value)).Titled("write = " + wording.Quote(value))
}
