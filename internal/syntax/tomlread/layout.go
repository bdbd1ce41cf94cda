package tomlread

import (
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Tail is where a key can be added to a table's text.
type Tail struct {
	// Offset is just after the table's last value, or after its header or brace if it has none.
	Offset int
	// Prefix is what stands before a key of the table: indentation, and the dotted keys that lead to it.
	Prefix string
	// InBraces is set inside an inline table, and Empty if that has no keys.
	InBraces, Empty bool
}

// Layout is the tree of one file, with the places at which its text can be edited.
type Layout struct {
	// Root is as [Recover] returns it.
	Root *tree.Node
	// Tails has the tail of each table that has one.
	Tails map[*tree.Node]Tail
	// Keys has each place where a node's key is spelt. That of a table can be in many headers and dotted keys.
	Keys map[*tree.Node][]tree.Span
}

// LayoutOf reads a text, whatever its syntax errors.
func LayoutOf(text string) *Layout {
	layout := &Layout{Tails: map[*tree.Node]Tail{}, Keys: map[*tree.Node][]tree.Span{}}
	s := scanner{source: &tree.Source{Text: text}, text: text, layout: layout}
	layout.Root, _ = s.finish(s.document())
	return layout
}

func (s *scanner) setTail(table *tree.Node, tail Tail) {
	if s.layout != nil {
		s.layout.Tails[table] = tail
	}
}

func (s *scanner) noteKey(n *tree.Node, k key) {
	if s.layout != nil {
		s.layout.Keys[n] = append(s.layout.Keys[n], k.span)
	}
}

// moveTails puts the tail of each table on the dotted key of n just after the value of n, which has just been read.
// The dotted key begins at the offset start, and has so many segments.
func (s *scanner) moveTails(n *tree.Node, start, segments int, inBraces bool) {
	if !inBraces {
		start = len(strings.TrimRight(s.text[:start], " \t")) // The prefix includes the indentation.
	}
	for range segments {
		spans := s.layout.Keys[n]
		n = n.Parent
		s.setTail(n, Tail{Offset: s.pos, Prefix: s.text[start:spans[len(spans)-1].Start], InBraces: inBraces})
	}
}
