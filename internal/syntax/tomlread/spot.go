package tomlread

import (
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Role says what is written at a place in a file.
type Role uint8

// The roles of a [Spot].
const (
	// InKey is a key before its "=", or a place where one could start.
	InKey Role = iota + 1
	// InHeader is a key between the brackets of a header.
	InHeader
	// InValue is a string, number, boolean or date, or a place where a value could start.
	InValue
)

// Spot is the key or the scalar at a cursor. It may be half written, or not be written yet.
type Spot struct {
	Role Role
	// Path leads from the file's root to the value, or to the table that has the key.
	Path []string
	// Token is the text of the scalar or of this one segment of a dotted key, with its quotes.
	Token tree.Span
	// Key is the name that Token spells, if it is a key.
	Key string
}

// focus is the latest place at which the scanner was about to read a key, a header or a value.
type focus struct {
	role Role
	// node is the value, or the table at which the key starts.
	node  *tree.Node
	start int
}

// focusOnItem notes that the next item of an inline table or an array starts here.
func (s *scanner) focusOnItem(container *tree.Node) {
	if container.Kind == tree.Table {
		s.focus = focus{InKey, container, s.pos}
		return
	}
	next := &tree.Node{Parent: container, Index: int32(len(container.Items))}
	s.focus = focus{InValue, next, s.pos}
}

// SpotAt tells what is at an offset of a text, which need not be TOML. There is no spot in a comment or between tokens.
func SpotAt(text string, offset int) (Spot, bool) {
	// What the scanner is doing when the text before the cursor runs out is what is being written there.
	before := text[:offset]
	s := scanner{source: &tree.Source{Text: before}, text: before, stopsAtEnd: true}
	s.document()
	if s.stopped || s.endsInComment || s.focus.node == nil {
		return Spot{}, false
	}
	if s.focus.role == InValue {
		spot := Spot{Role: InValue, Path: s.focus.node.Segments(), Token: scalarAt(text, s.focus.start, offset)}
		return spot, spot.Token.Touches(int32(offset))
	}
	return keySpot(text, s.focus, offset)
}

// keySpot finds the segment that has the cursor, in the dotted key at the focus.
func keySpot(text string, at focus, offset int) (Spot, bool) {
	path := at.node.Segments()
	table := at.node
	for _, k := range looseKeys(text, at.start) {
		if offset < int(k.span.Start) {
			k = key{span: tree.SpanOf(offset, offset)} // The cursor is in the spaces before the key.
		}
		if k.span.Touches(int32(offset)) {
			return Spot{Role: at.role, Path: path, Token: k.span, Key: k.name}, true
		}
		path = append(path, k.name)
		if table != nil {
			table = table.Get(k.name)
		}
		if table != nil && table.Kind == tree.Array && table.Form == tree.Header {
			latest := len(table.Items) - 1
			path = append(path, strconv.Itoa(latest))
			table = table.Items[latest]
		}
	}
	return Spot{}, false
}

// scalarAt returns the span of the scalar at start. A string that is not closed ends with the word at the cursor.
func scalarAt(text string, start, cursor int) tree.Span {
	s := scanner{source: &tree.Source{Text: text}, text: text, pos: start}
	switch {
	case s.peek() == '[' || s.peek() == '{':
	case !isQuote(s.peek()):
		_ = s.skipScalar() // Its only complaint is that there is no value yet.
	case !s.passString(s.openingQuote()) && cursor <= s.pos:
		const endsWord = " \t\r\n,]}#"
		if length := strings.IndexAny(text[cursor:s.pos], endsWord); length >= 0 {
			s.pos = cursor + length
		}
	}
	return tree.SpanOf(start, s.pos)
}
