package tomlread

import (
	"iter"
	"strings"
	"unicode"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file makes what sense it can of text that is not TOML: where a broken statement ends, and which key it names.

// lookahead is how far past a fault a closing bracket is sought. Without a bound, each bracket
// that is never closed would cost a search through the rest of the file.
const lookahead = 64 << 10

// endOfBroken returns where the statement at start ends, given that it has a problem at fault. That is the
// end of its line, unless it has brackets that span several lines, or the next lines can only be the rest of it.
func endOfBroken(text string, start int, fault tree.Span) int {
	end := endOfLine(text, start)
	indent := start - (strings.LastIndexByte(text[:start], '\n') + 1)
	broken := brokenStatement{indent: indent, isHeader: text[start] == '['}
	if !broken.isHeader {
		closedAt, isClosed := endOfBrackets(text, start, int(fault.End)+lookahead)
		if isClosed {
			end = closedAt
		}
		broken.isOpen = !isClosed
	}
	if faulty := text[fault.Start:fault.End]; len(faulty) > 0 && isQuote(faulty[0]) {
		end = endOfString(text, end, faulty[:1])
	}
	for lineEnd, line := range linesAfter(text, end) {
		if isBlank(line) {
			continue
		}
		if !broken.goesOnWith(line, text[start:end]) {
			break
		}
		end = lineEnd
	}
	return end
}

// endOfString returns the end of the line that has the closing quote of a string which was not closed on the line that ends at end.
// It returns end itself if a line that looks like TOML comes first.
func endOfString(text string, end int, quote string) int {
	for lineEnd, line := range linesAfter(text, end) {
		if isHeaderLine(line) || isKeyLine(line) || lineEnd > end+lookahead {
			break
		}
		if strings.Count(line, quote)%2 == 1 {
			return lineEnd
		}
	}
	return end
}

// brokenStatement is what is known of a statement whose end is being sought.
type brokenStatement struct {
	indent   int
	isHeader bool
	// isOpen is set if a bracket or a string of several lines is never closed.
	isOpen bool
}

// goesOnWith reports whether a line is more of the statement, of which soFar has been passed.
func (b brokenStatement) goesOnWith(line, soFar string) bool {
	isDeeper := indentOf(line) > b.indent
	trimmed := strings.TrimSpace(line)
	switch {
	case isHeaderLine(line):
		return false
	case isKeyLine(line):
		return b.isOpen && (isDeeper || strings.HasSuffix(trimmed, ",")) // It is a key of an inline table.
	case b.isOpen, isDeeper && !b.isHeader:
		return true
	}
	isLateValue := strings.HasSuffix(strings.TrimSpace(soFar), "=") && !strings.ContainsAny(trimmed, " \t")
	startsWithSign := strings.IndexAny(trimmed, "]{},.") == 0
	return isLateValue || startsWithSign
}

// endOfBrackets returns the first end of a line, from start on, at which no bracket and no string of several lines is open.
// It gives up at a header, and past the offset limit.
func endOfBrackets(text string, start, limit int) (end int, isClosed bool) {
	s := scanner{source: &tree.Source{}, text: text, pos: start}
	depth := 0
	for !s.atEnd() {
		switch c := s.peek(); {
		case c == '\n' && depth <= 0:
			return endOfLine(text, s.pos-1), true
		case c == '\n' && (s.pos > limit || isHeaderLine(text[s.pos+1:endOfLine(text, s.pos+1)])):
			return 0, false
		case c == '#':
			s.pos = endOfLine(text, s.pos)
		case isQuote(c):
			quote := s.openingQuote()
			if !s.passString(quote) && len(quote) > 1 {
				return 0, false
			}
		case c == '[' || c == '{':
			depth++
			s.pos++
		case c == ']' || c == '}':
			depth--
			s.pos++
		default:
			s.pos++
		}
	}
	return len(text), depth <= 0
}

// hidesStatement reports whether a line of a broken statement, after its first, may have been meant to set a key.
func hidesStatement(broken string) bool {
	for _, line := range linesAfter(broken, endOfLine(broken, 0)) {
		if isKeyLine(line) {
			return true
		}
	}
	return false
}

// The patterns are slow, so each line passes a cheap test first.
func isHeaderLine(line string) bool {
	return strings.Contains(line, "[") && headerLine().MatchString(line)
}
func isKeyLine(line string) bool { return strings.Contains(line, "=") && keyLine().MatchString(line) }

var (
	// A header starts with a letter here, so that the item [1] of an array is not taken for one.
	headerLine = lazily(`^[ \t]*\[\[?[ \t]*[A-Za-z_][^,=\[\]]*\]\]?[ \t]*(#.*)?$`)
	keyLine    = lazily(`^[ \t]*(([@\w-]+|"[^"]*"|'[^']*')[ \t]*\.?[ \t]*)+=`)
)

// endOfLine returns where the line that has offset ends, before its "\n" or "\r\n".
func endOfLine(text string, offset int) int {
	line, _, hasEnding := strings.Cut(text[offset:], "\n")
	if hasEnding {
		line = strings.TrimSuffix(line, "\r")
	}
	return offset + len(line)
}

// linesAfter yields the lines after the one that ends at end, each with the offset of its own end.
func linesAfter(text string, end int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for {
			ending := strings.IndexByte(text[end:], '\n')
			if ending < 0 {
				return
			}
			start := end + ending + 1
			end = endOfLine(text, start)
			if !yield(end, text[start:end]) {
				return
			}
		}
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// isBlank reports whether a line has nothing but a comment.
func isBlank(line string) bool {
	rest := line[indentOf(line):]
	return rest == "" || rest[0] == '#'
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// isWordRune reports whether r can be in a key that is one word, though perhaps one that needs quotes.
func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-@*", r)
}

// startsForeignComment reports whether text starts as a comment does in an INI file or in C.
func startsForeignComment(text string) bool {
	return strings.HasPrefix(text, ";") || strings.HasPrefix(text, "//")
}

// looseKeys reads the dotted key at start as it was probably meant. It lets a key lack its quotes or the
// closing one, or have curly ones. It returns at least one key, and the last has no name if the text ends too soon.
func looseKeys(text string, start int) []key {
	s := scanner{source: &tree.Source{Text: text}, text: text[:endOfLine(text, start)], pos: start}
	var keys []key
	for {
		s.skipSpace()
		keys = append(keys, s.looseKey())
		s.skipSpace()
		if len(keys) > tree.MaxDepth || !s.accept(".") {
			return keys
		}
	}
}

func (s *scanner) looseKey() key {
	start := s.pos
	if isQuote(s.peek()) {
		// In `"@sched = "name"` the quotes seem to match, but the second one opens the value.
		if k, problem := s.quotedKey(); problem == nil && !strings.Contains(k.name, " =") {
			return k
		}
	}
	isAnyQuote := func(r rune) bool { return r == '"' || r == '\'' || isCurlyQuote(r) }
	rest := strings.TrimLeftFunc(s.text[start:], func(r rune) bool { return isWordRune(r) || isAnyQuote(r) })
	s.pos = len(s.text) - len(rest)
	name := strings.Join(strings.FieldsFunc(s.text[start:s.pos], isAnyQuote), "") // A stray quote may be anywhere in the word.
	return key{name: name, span: tree.SpanOf(start, s.pos)}
}
