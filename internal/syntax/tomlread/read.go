// Package tomlread turns TOML text into a tree with a position for every key.
//
// A scanner of our own finds the keys, tables and arrays, and BurntSushi/toml
// decides what each value means. The decoder cannot do the first job: it gives no
// positions, lets some redefinitions through, and takes time and memory that are
// quadratic in nesting and in the length of a table's name.
package tomlread

import (
	"errors"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Decode sets the text of source from a file's bytes, and returns their encoding.
func Decode(source *tree.Source, data []byte) (textfile.Encoding, *diag.Problem) {
	if len(data) > tree.MaxFileSize {
		return textfile.Encoding{}, diag.In(source, tree.Span{}, diag.Limit, "the file is larger than the limit of 16 MiB")
	}
	text, encoding, err := textfile.Decode(data)
	source.Text = text
	if err == nil {
		return encoding, nil
	}
	offset := 0
	if place, ok := errors.AsType[*textfile.Error](err); ok {
		offset = place.Offset
	}
	return encoding, diag.In(source, tree.SpanOf(offset, offset), diag.Encoding, "%v", err).
		WithHint("a config is UTF-8, or UTF-16 with a byte-order mark")
}

// Document reads the whole of source, and stops at its first syntax error.
func Document(source *tree.Source) (*tree.Node, *diag.Problem) {
	s := scanner{source: source, text: source.Text}
	return s.finish(s.document())
}

// Value reads the one value that source holds from offset on.
func Value(source *tree.Source, offset int) (*tree.Node, *diag.Problem) {
	s := scanner{source: source, text: source.Text, pos: offset}
	n := s.node(tree.Invalid, tree.Span{})
	s.skipSpace()
	problem := s.value(n, place{})
	if s.skipSpace(); problem == nil && !s.atEnd() {
		problem = s.unexpected("the end of the value")
	}
	return s.finish(n, problem)
}

// Tail is where a key can be added to a table's text.
type Tail struct {
	// Offset is just after the table's last value, or after its header or brace if it has none.
	Offset int
	// Prefix is what stands before a key of the table: indentation, and the dotted keys that lead to it.
	Prefix string
	// InBraces is set inside an inline table, and Empty if that has no keys.
	InBraces, Empty bool
}

// Tails reads source as [Document] does, and also returns the tail of each table that has one.
func Tails(source *tree.Source) (*tree.Node, map[*tree.Node]Tail, *diag.Problem) {
	s := scanner{source: source, text: source.Text, tails: map[*tree.Node]Tail{}}
	root, problem := s.finish(s.document())
	return root, s.tails, problem
}

// finish decodes the scalars. A bad one lies before whatever stopped the scanner, so it comes first.
func (s *scanner) finish(n *tree.Node, stopped *diag.Problem) (*tree.Node, *diag.Problem) {
	if problem := s.decodeScalars(); problem != nil {
		return nil, problem
	}
	if stopped != nil {
		return nil, stopped
	}
	return n, nil
}
