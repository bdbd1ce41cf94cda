// Package tomlread turns TOML text into a tree with a position for every key.
//
// A scanner of our own finds the keys, tables and arrays, and BurntSushi/toml
// decides what each value means. The decoder cannot do the first job: it gives no
// positions, lets some redefinitions through, and takes time and memory that are
// quadratic in nesting and in the length of a table's name.
//
// So a file is read in two passes. The scanner first builds the tree (structure.go and tokens.go).
// Of a scalar, which is a string, number, boolean or date, it notes only where the text starts and
// ends. The decoder then reads those texts, many at a time, and the nodes get their values (scalars.go).
//
// A tool that adds keys to a file's own text also needs each table's tail, which is the place where
// one more key can be written. [Tails] finds those.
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
	s.skipSpace()
	if problem == nil && !s.atEnd() {
		problem = s.unexpected("the end of the value")
	}
	return s.finish(n, problem)
}

// finish decodes the scalars, and returns n or the first problem in the text.
// A bad scalar lies before whatever stopped the scanner, so it is the one to report.
func (s *scanner) finish(n *tree.Node, stopped *diag.Problem) (*tree.Node, *diag.Problem) {
	if problem := s.decodeScalars(); problem != nil {
		return nil, problem
	}
	if stopped != nil {
		return nil, stopped
	}
	return n, nil
}
