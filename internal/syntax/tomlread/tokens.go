package tomlread

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// scanner walks the text of one file and builds its tree.
type scanner struct {
	source  *tree.Source
	text    string
	pos     int
	values  int          // the number of nodes made so far
	spare   []tree.Node  // nodes that were allocated in bulk and are not yet used
	scalars []*tree.Node // found, and not yet decoded
	keys    []key        // the buffer of the dotted key in hand
	layout  *Layout      // nil unless the caller wants it

	table     *tree.Node // the table that the latest header opened
	at        place      // of that table
	statement statement  // the one in hand

	problems   diag.List
	distrusted []*tree.Node // scalars that become invalid once they are decoded
	stopped    bool         // by a limit
	// openString is the problem of the first string of several lines that is never closed. What follows may be its text.
	openString *diag.Diagnostic

	// These serve [SpotAt].
	stopsAtEnd    bool // there is no recovery from running out of text
	endsInComment bool
	focus         focus
}

// key is one segment of a dotted key.
type key struct {
	name string
	span tree.Span
}

// node returns a new node. For speed it allocates many at once, about as many as the rest of the text needs.
func (s *scanner) node(kind tree.Kind, span tree.Span) *tree.Node {
	if len(s.spare) == 0 {
		const bytesPerValue, mostAtOnce = 16, 256
		expected := 2 + (len(s.text)-s.pos)/bytesPerValue
		s.spare = make([]tree.Node, min(expected, mostAtOnce))
	}
	n := &s.spare[0]
	s.spare = s.spare[1:]
	s.values++
	n.Kind = kind
	n.Origin = tree.Origin{Source: s.source, Key: span, Value: span}
	return n
}

func (s *scanner) atEnd() bool { return s.pos >= len(s.text) }

// peek returns the next byte. At the end of the text it returns 0, which counts as a control character.
func (s *scanner) peek() byte {
	if s.atEnd() {
		return 0
	}
	return s.text[s.pos]
}

// accept consumes token if it comes next, and reports whether it did.
func (s *scanner) accept(token string) bool {
	found := strings.HasPrefix(s.text[s.pos:], token)
	if found {
		s.pos += len(token)
	}
	return found
}

func (s *scanner) atLineEnd() bool {
	return s.atEnd() || s.peek() == '\n' || strings.HasPrefix(s.text[s.pos:], "\r\n")
}

func (s *scanner) acceptNewline() bool { return s.accept("\n") || s.accept("\r\n") }

func (s *scanner) skipSpace() {
	for s.peek() == ' ' || s.peek() == '\t' {
		s.pos++
	}
}

// skipComment skips spaces and a comment, and notes a comment that may be a directive to regimen.
// It stops at any control character. The caller then reports one that is no line ending.
func (s *scanner) skipComment() {
	s.skipSpace()
	if s.peek() != '#' {
		return
	}
	start := s.pos
	for !isControl(s.peek()) {
		s.pos++
	}
	s.endsInComment = s.atEnd()
	if strings.Contains(s.text[start:s.pos], "regimen:") {
		s.source.Directives = append(s.source.Directives, tree.SpanOf(start, s.pos))
	}
}

// skipBlank skips spaces, comments and line endings.
func (s *scanner) skipBlank() {
	s.skipComment()
	for s.acceptNewline() {
		s.skipComment()
	}
}

// isControl reports whether c is a control character as TOML defines them, which leaves out the tab.
func isControl(c byte) bool {
	const del = 0x7F
	return (c < ' ' && c != '\t') || c == del
}

// dottedKey reads a key such as a."b".c. The slice that it returns is good until the next call.
func (s *scanner) dottedKey() ([]key, *diag.Diagnostic) {
	s.keys = s.keys[:0]
	for {
		s.skipSpace()
		k, problem := s.key()
		if problem != nil {
			return nil, problem
		}
		s.keys = append(s.keys, k)
		if len(s.keys) > tree.MaxDepth+1 {
			return nil, diag.In(s.source, k.span, diag.Limit, "%v", tree.ErrDeep)
		}
		s.skipSpace()
		if !s.accept(".") {
			return s.keys, nil
		}
	}
}

// key reads one segment of a dotted key.
func (s *scanner) key() (key, *diag.Diagnostic) {
	if isQuote(s.peek()) {
		return s.quotedKey()
	}
	start := s.pos
	for tree.IsBareKeyByte(s.peek()) {
		s.pos++
	}
	if s.pos == start {
		return key{}, s.adviseOnKey(s.unexpected("a key"))
	}
	return key{name: s.text[start:s.pos], span: tree.SpanOf(start, s.pos)}, nil
}

func (s *scanner) quotedKey() (key, *diag.Diagnostic) {
	start := s.pos
	quote := s.text[start : start+1]
	if problem := s.skipString(quote); problem != nil {
		return key{}, problem
	}
	k := key{name: s.text[start+1 : s.pos-1], span: tree.SpanOf(start, s.pos)}
	if !strings.ContainsFunc(k.name, needsDecoder) {
		return k, nil
	}
	decoded, err := decodeAll([]string{s.source.Slice(k.span)})
	if err != nil {
		return key{}, diag.In(s.source, k.span, diag.Syntax, "this key is not valid TOML: %v", err)
	}
	k.name, _ = decoded[0].(string)
	return k, nil
}

// needsDecoder reports whether r, in a quoted key, may start an escape or is forbidden.
func needsDecoder(r rune) bool {
	return r == '\\' || (r < utf8.RuneSelf && isControl(byte(r)))
}

// skipScalar finds the end of a string, number, boolean or date without judging it.
func (s *scanner) skipScalar() *diag.Diagnostic {
	if isQuote(s.peek()) {
		return s.skipString(s.openingQuote())
	}
	start := s.pos
	for !isControl(s.peek()) {
		endsValue := strings.ContainsRune(" \t,]}#", rune(s.peek()))
		if endsValue && !s.joinsDateAndTime(start) {
			break
		}
		s.pos++
	}
	if s.pos == start {
		return s.unexpected("a value")
	}
	return nil
}

// joinsDateAndTime reports whether the scanner is at the space in a value like 2006-01-02 15:04, which began at start.
func (s *scanner) joinsDateAndTime(start int) bool {
	before, rest := s.text[start:s.pos], s.text[s.pos:]
	afterDate := len(before) == len("2006-01-02") && before[len("2006")] == '-'
	beforeTime := len(rest) >= len(" 15:") && rest[0] == ' ' && rest[len(" 15")] == ':'
	return afterDate && beforeTime
}

// openingQuote returns the one quote character or the three with which the string here starts.
func (s *scanner) openingQuote() string {
	for _, quote := range []string{`"""`, `'''`} {
		if strings.HasPrefix(s.text[s.pos:], quote) {
			return quote
		}
	}
	return s.text[s.pos : s.pos+1]
}

// skipString finds the end of the string that starts here with quote.
func (s *scanner) skipString(quote string) *diag.Diagnostic {
	start := s.pos
	if s.passString(quote) {
		return nil
	}
	problem := diag.In(s.source, tree.SpanOf(start, s.pos), diag.Syntax, "this string is not closed: its ending %s is missing", quote)
	if len(quote) > 1 {
		s.openString = cmp.Or(s.openString, problem)
	} else if fix := s.straighten(start, func(rest string) bool { return endsValue(rest) || endsKey(rest) }); fix != nil {
		problem.Fix = fix
		return problem.WithHint(curlyQuoteHint)
	}
	return problem.WithHint(backslashHint(strings.TrimSpace(s.text[start:s.pos])))
}

// passString moves past the string that starts here with quote, and reports whether it is closed.
func (s *scanner) passString(quote string) (isClosed bool) {
	multiline := len(quote) > 1
	hasEscapes := quote[0] == '"'
	s.pos += len(quote)
	for !s.atEnd() {
		c := s.peek()
		if !multiline && (c == '\n' || c == '\r') && s.atLineEnd() {
			break
		}
		if c == quote[0] && s.accept(quote) {
			// A multi-line string may end in one or two quotes of its own, as """say "hi"""" does.
			for extra := 0; multiline && extra < 2 && s.peek() == c; extra++ {
				s.pos++
			}
			return true
		}
		s.pos++
		if c == '\\' && hasEscapes && !s.atLineEnd() {
			s.pos++ // An escaped character cannot end the string.
		}
	}
	return false
}

// unexpected returns the problem of finding something other than what was wanted here.
func (s *scanner) unexpected(wanted string) *diag.Diagnostic {
	r, size := utf8.DecodeRuneInString(s.text[s.pos:])
	found := wording.Quote(string(r))
	hint := ""
	switch {
	case s.atEnd():
		found = "the end of the file"
	case r == '\n' || strings.HasPrefix(s.text[s.pos:], "\r\n"):
		found = "the end of the line"
	case r == '\r':
		found = "a lone carriage return"
		hint = lineEndingHint
	}
	span := tree.SpanOf(s.pos, s.pos+size)
	return diag.In(s.source, span, diag.Syntax, "expected %s, but found %s", wanted, found).WithHint(hint)
}
