package tomlread

import (
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

type scanner struct {
	source  *tree.Source
	text    string
	pos     int
	values  int
	spare   []tree.Node  // allocated in bulk
	scalars []*tree.Node // found, and not yet decoded
	keys    []key        // the buffer of the dotted key in hand
	tails   map[*tree.Node]Tail
}

// key is one segment of a dotted key.
type key struct {
	name string
	span tree.Span
}

func (s *scanner) node(kind tree.Kind, span tree.Span) *tree.Node {
	if len(s.spare) == 0 {
		const bytesPerValue = 16
		s.spare = make([]tree.Node, min(256, 2+(len(s.text)-s.pos)/bytesPerValue))
	}
	n := &s.spare[0]
	s.spare = s.spare[1:]
	s.values++
	n.Kind, n.Origin = kind, tree.Origin{Source: s.source, Key: span, Value: span}
	return n
}

func (s *scanner) atEnd() bool { return s.pos >= len(s.text) }

func (s *scanner) peek() byte {
	if s.atEnd() {
		return 0
	}
	return s.text[s.pos]
}

func (s *scanner) accept(token string) bool {
	found := strings.HasPrefix(s.text[s.pos:], token)
	if found {
		s.pos += len(token)
	}
	return found
}

func (s *scanner) acceptNewline() bool { return s.accept("\n") || s.accept("\r\n") }

func (s *scanner) skipSpace() {
	for s.peek() == ' ' || s.peek() == '\t' {
		s.pos++
	}
}

// skipComment stops at any control character, which leaves a forbidden one to be found unexpected.
func (s *scanner) skipComment() {
	if s.skipSpace(); s.peek() != '#' {
		return
	}
	start := s.pos
	for !isControl(s.peek()) {
		s.pos++
	}
	if strings.Contains(s.text[start:s.pos], "regimen:") {
		s.source.Directives = append(s.source.Directives, tree.SpanOf(start, s.pos))
	}
}

func (s *scanner) skipBlank() {
	for s.skipComment(); s.acceptNewline(); {
		s.skipComment()
	}
}

func isControl(c byte) bool { return c < ' ' && c != '\t' || c == 0x7F }

// dottedKey returns a slice that is good until the next call.
func (s *scanner) dottedKey() ([]key, *diag.Problem) {
	s.keys = s.keys[:0]
	for more := true; more; more = s.accept(".") {
		s.skipSpace()
		k, problem := s.key()
		if problem != nil {
			return nil, problem
		}
		if s.keys = append(s.keys, k); len(s.keys) > tree.MaxDepth+1 {
			return nil, diag.In(s.source, k.span, diag.Limit, "%v", tree.ErrDeep)
		}
		s.skipSpace()
	}
	return s.keys, nil
}

func (s *scanner) key() (key, *diag.Problem) {
	start := s.pos
	if quote := s.peek(); quote != '"' && quote != '\'' {
		for tree.IsBareKeyByte(s.peek()) {
			s.pos++
		}
		if s.pos == start {
			return key{}, s.unexpected("a key").WithHint(keyHint(s.text[start:]))
		}
		return key{s.text[start:s.pos], tree.SpanOf(start, s.pos)}, nil
	}
	if problem := s.skipString(s.text[start : start+1]); problem != nil {
		return key{}, problem
	}
	k := key{s.text[start+1 : s.pos-1], tree.SpanOf(start, s.pos)}
	if !strings.ContainsFunc(k.name, func(r rune) bool { return r == '\\' || r < utf8.RuneSelf && isControl(byte(r)) }) {
		return k, nil
	}
	decoded, err := decodeAll([]string{s.source.Slice(k.span)})
	if err != nil {
		return key{}, diag.In(s.source, k.span, diag.Syntax, "this key is not valid TOML: %v", err)
	}
	k.name, _ = decoded[0].(string)
	return k, nil
}

// skipScalar finds the end of a string, number, boolean or date without judging it.
func (s *scanner) skipScalar() *diag.Problem {
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if strings.HasPrefix(s.text[s.pos:], quote) {
			return s.skipString(quote)
		}
	}
	start := s.pos
	for !isControl(s.peek()) && (!strings.ContainsRune(" \t,]}#", rune(s.peek())) || s.joinsDateAndTime(start)) {
		s.pos++
	}
	if s.pos == start {
		return s.unexpected("a value")
	}
	return nil
}

func (s *scanner) joinsDateAndTime(start int) bool {
	date, rest := s.text[start:s.pos], s.text[s.pos:]
	return len(date) == len("2006-01-02") && date[4] == '-' && len(rest) > 3 && rest[0] == ' ' && rest[3] == ':'
}

func (s *scanner) skipString(quote string) *diag.Problem {
	start, multiline := s.pos, len(quote) > 1
	for s.pos += len(quote); !s.atEnd() && (multiline || s.peek() != '\n'); s.pos++ {
		switch c := s.peek(); {
		case c == '\\' && quote[0] == '"' && s.pos+1 < len(s.text) && s.text[s.pos+1] != '\n':
			s.pos++
		case c == quote[0] && s.accept(quote):
			// Up to two more quotes are the end of a multi-line string's content.
			for extra := 0; multiline && extra < 2 && s.peek() == c; extra++ {
				s.pos++
			}
			return nil
		}
	}
	return diag.In(s.source, tree.SpanOf(start, s.pos), diag.Syntax, "this string is not closed: its ending %s is missing", quote).
		WithHint(backslashHint(strings.TrimSpace(s.text[start:s.pos])))
}

func (s *scanner) unexpected(wanted string) *diag.Problem {
	r, size := utf8.DecodeRuneInString(s.text[s.pos:])
	found, hint := wording.Quote(string(r)), ""
	switch {
	case s.atEnd():
		found = "the end of the file"
	case r == '\n' || strings.HasPrefix(s.text[s.pos:], "\r\n"):
		found = "the end of the line"
	case r == '\r':
		found, hint = "a lone carriage return", "save the file with LF or CRLF line endings"
	}
	return diag.In(s.source, tree.SpanOf(s.pos, s.pos+size), diag.Syntax, "expected %s, but found %s", wanted, found).WithHint(hint)
}
