// Package tomlread turns TOML text into a tree with a position for every key.
//
// A scanner of our own finds the keys, tables and arrays, and BurntSushi/toml
// decides what each value means. The decoder cannot do the first job: it gives no
// positions, lets some redefinitions through, and takes time and memory that are
// quadratic in nesting and in the length of a table's name.
//
// So a file is read in two passes. The scanner first builds the tree (structure.go, headers.go and tokens.go).
// Of a scalar, which is a string, number, boolean or date, it notes only where the text starts and
// ends. The decoder then reads those texts, many at a time, and the nodes get their values (scalars.go).
//
// A statement is a header, or a key with its value. After a syntax error the scanner goes on with the next
// statement, and leaves lost nodes for what it had to skip (recover.go and loose.go). [SpotAt] uses that
// to tell an editor what is being written at the cursor.
//
// A tool that edits a file's own text also needs each place where a key is spelt, and each table's
// tail, which is the place where one more key can be written. [LayoutOf] finds those.
package tomlread

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Decode sets the text of source from a file's bytes, and returns their encoding.
func Decode(source *tree.Source, data []byte) (textfile.Encoding, *diag.Diagnostic) {
	if len(data) > tree.MaxFileSize {
		return textfile.Encoding{}, diag.In(source, tree.Span{}, diag.Limit, "the file is larger than the limit of 16 MiB")
	}
	text, encoding, err := textfile.Decode(data)
	source.Text = text
	if err == nil {
		return encoding, nil
	}
	offset := max(0, strings.IndexRune(text, utf8.RuneError))
	return encoding, diag.In(source, tree.SpanOf(offset, offset), diag.Encoding, "%v", err).
		WithHint("a config is UTF-8, or UTF-16 with a byte-order mark")
}

// Recover reads the whole of source, whatever its syntax errors. The tree is nil only if the text is past a limit.
func Recover(source *tree.Source) (*tree.Node, diag.List) {
	s := scanner{source: source, text: source.Text}
	return s.finish(s.document())
}

// File is [Decode] and then [Document].
func File(source *tree.Source, data []byte) (*tree.Node, *diag.Diagnostic) {
	if _, problem := Decode(source, data); problem != nil {
		return nil, problem
	}
	return Document(source)
}

// Document is [Recover] for a file that is of no use unless all of it is TOML. It returns the first problem.
func Document(source *tree.Source) (*tree.Node, *diag.Diagnostic) { return strict(Recover(source)) }

// Value reads the one value that source holds from offset on.
func Value(source *tree.Source, offset int) (*tree.Node, *diag.Diagnostic) {
	s := scanner{source: source, text: source.Text, pos: offset}
	n := s.node(tree.Invalid, tree.Span{})
	s.skipSpace()
	problem := s.value(n, place{})
	s.skipSpace()
	if problem == nil && !s.atEnd() {
		problem = s.unexpected("the end of the value")
	}
	if problem != nil {
		// A bad scalar lies before whatever stopped the scanner, so it is the one to report.
		return strict(nil, append(s.decodeScalars(s.scalars, 1), problem))
	}
	return strict(s.finish(n))
}

// finish decodes the scalars, and returns root with the problems in the order of the text.
func (s *scanner) finish(root *tree.Node) (*tree.Node, diag.List) {
	for _, problem := range s.decodeScalars(s.scalars, mostProblems+1) {
		s.report(problem)
	}
	for _, n := range s.distrusted {
		n.Kind = tree.Invalid
		n.Value = nil
	}
	for _, problem := range s.problems {
		if s.openString != nil && problem.Span.Start > s.openString.Span.Start {
			problem.Fix.SafeIf(false)
		}
	}
	slices.SortStableFunc(s.problems, func(a, b *diag.Diagnostic) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	if s.stopped {
		return nil, s.problems
	}
	return root, s.problems
}

func strict(root *tree.Node, problems diag.List) (*tree.Node, *diag.Diagnostic) {
	if len(problems) > 0 {
		return nil, problems[0]
	}
	return root, nil
}
