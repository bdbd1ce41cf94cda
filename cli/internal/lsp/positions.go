package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"github.com/regimen/regimen/internal/syntax/tree"
)

const byteOrderMark = "\ufeff"

// text translates between the offsets of bytes and the client's positions, which are lines and columns from 0.
// Whatever lies outside the text, outside its line or inside a character is moved back to the nearest place.
type text struct {
	content  string
	encoding protocol.PositionEncodingKind
	// lineStarts follow the protocol, for which a carriage return ends a line even without a line feed.
	lineStarts []int
	// countsBytes is set if each byte is one column, so that a column in a very long line is cheap.
	countsBytes bool
	// markSize is the length of a byte-order mark at the start. The client counts that, and the engine does not.
	markSize int
}

func newText(content string, encoding protocol.PositionEncodingKind) *text {
	t := &text{content: content, encoding: encoding, lineStarts: []int{0}}
	isASCII := true
	for i := range len(content) {
		c := content[i]
		if c == '\n' || (c == '\r' && !strings.HasPrefix(content[i:], "\r\n")) {
			t.lineStarts = append(t.lineStarts, i+1)
		}
		isASCII = isASCII && c < utf8.RuneSelf
	}
	t.countsBytes = isASCII || encoding == protocol.PositionEncodingKindUTF8
	if strings.HasPrefix(content, byteOrderMark) {
		t.markSize = len(byteOrderMark)
	}
	return t
}

// line returns a line without its ending.
func (t *text) line(number int) string {
	end := len(t.content)
	if number+1 < len(t.lineStarts) {
		end = t.lineStarts[number+1]
	}
	return strings.TrimRight(t.content[t.lineStarts[number]:end], "\r\n")
}

// width returns the columns that a character takes in UTF-16 or in UTF-32.
func (t *text) width(r rune) int {
	if t.encoding == protocol.PositionEncodingKindUTF16 {
		return utf16.RuneLen(r)
	}
	return 1
}

// index returns the index in the content at which a position lies.
func (t *text) index(at protocol.Position) int {
	if int64(at.Line) >= int64(len(t.lineStarts)) {
		return len(t.content)
	}
	start := t.lineStarts[at.Line]
	line := t.line(int(at.Line))
	columnsLeft := int(min(int64(at.Character), int64(len(line))))
	if t.countsBytes {
		return start + characterStart(line, columnsLeft)
	}
	for i, r := range line {
		columnsLeft -= t.width(r)
		if columnsLeft < 0 {
			return start + i
		}
	}
	return start + len(line)
}

// characterStart returns the start of the character that has a byte of a line, or else the end of the line.
func characterStart(line string, i int) int {
	i = min(i, len(line))
	for i > 0 && i < len(line) && !utf8.RuneStart(line[i]) {
		i--
	}
	return i
}

// offset returns the engine's offset for a position.
func (t *text) offset(at protocol.Position) int { return max(0, t.index(at)-t.markSize) }

// position returns the position of an offset of the engine.
func (t *text) position(offset int) protocol.Position {
	index := max(0, offset) + t.markSize
	next, _ := slices.BinarySearch(t.lineStarts, index+1)
	number := next - 1
	line := t.line(number)
	before := line[:characterStart(line, index-t.lineStarts[number])]
	column := len(before)
	if !t.countsBytes {
		column = 0
		for _, r := range before {
			column += t.width(r)
		}
	}
	return protocol.Position{Line: uint32(number), Character: uint32(column)}
}

func (t *text) rangeOf(span tree.Span) protocol.Range {
	return protocol.Range{Start: t.position(int(span.Start)), End: t.position(int(span.End))}
}

// underline returns the range that lint marks for a span: no more than its first line, and a character if it is empty.
func (t *text) underline(span tree.Span) protocol.Range {
	start := t.position(int(span.Start))
	offset := t.offset(start)
	lineEnd := t.offset(protocol.Position{Line: start.Line, Character: uint32(len(t.content))})
	_, firstSize := utf8.DecodeRuneInString(t.content[offset+t.markSize:])
	end := min(max(int(span.End), offset+firstSize), lineEnd)
	return protocol.Range{Start: start, End: t.position(end)}
}

// replaced returns the text with something else in the place of a range.
func (t *text) replaced(old protocol.Range, replacement string) *text {
	start, end := t.index(old.Start), t.index(old.End)
	return newText(t.content[:min(start, end)]+replacement+t.content[max(start, end):], t.encoding)
}
