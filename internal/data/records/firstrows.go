package records

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// row is one of the first rows of a table, among which the header is looked for. Its cells are unquoted.
type row struct {
	line  int
	cells []string
}

func isBlankCell(cell string) bool { return strings.TrimSpace(cell) == "" }

// firstRows returns the first rows that are not blank, as delimiter splits them. It consumes no input.
func (r *reader) firstRows(delimiter byte) []row {
	return sampleRows(&splitter{in: r.in.preview(), delimiter: delimiter, quotes: r.Quotes})
}

// rowsBelow is like firstRows, but starts below a header, whose width tells how to read their quotes.
func (r *reader) rowsBelow(header row, delimiter byte) []row {
	s := &splitter{in: r.in.preview(), delimiter: delimiter, quotes: r.Quotes}
	_ = s.skipPast(header, nil) // The real pass reports any fault.
	return sampleRows(s)
}

// skipPast consumes the header and any title above it. Positions says where the wanted fields are, if that is known.
func (s *splitter) skipPast(header row, positions []int) error {
	for s.in.line <= header.line {
		_, line, err := s.next()
		if err != nil {
			return err
		}
		if line == 0 {
			break
		}
	}
	s.layout = newLayout(header, positions)
	return nil
}

func sampleRows(s *splitter) (rows []row) {
	for len(rows) < sampleSize {
		cells, line, _ := s.next()
		if line == 0 {
			break
		}
		next := row{line: line}
		for _, cell := range cells {
			next.cells = append(next.cells, cellText(cell))
		}
		if next.filled() > 0 {
			rows = append(rows, next)
		}
	}
	return rows
}

// cellText returns a cell as UTF-8, without its quoting.
func cellText(cell []byte) string {
	if !utf8.Valid(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().Bytes(cell) // It has a character for every byte.
	}
	if quoted := bytes.TrimSpace(cell); bytes.HasPrefix(quoted, []byte(`"`)) {
		cell = bytes.ReplaceAll(unquote(quoted), []byte(`""`), []byte(`"`))
	}
	return string(cell)
}

// filled returns the number of cells that are not blank.
func (r row) filled() int {
	count := 0
	for _, cell := range r.cells {
		if !isBlankCell(cell) {
			count++
		}
	}
	return count
}

// fullness is like filled, but also counts the empty first cell with which pandas heads its index.
// Otherwise a first record with a bad size would be fuller than the header, and be taken for it.
func (r row) fullness() int {
	filled := r.filled()
	lacksOnlyFirst := r.cells[0] == "" && filled == len(r.cells)-1
	if lacksOnlyFirst {
		return len(r.cells)
	}
	return filled
}

// fullerThan reports whether r has more filled cells than other or, in a tie, more cells.
func (r row) fullerThan(other row) bool {
	if r.fullness() != other.fullness() {
		return r.fullness() > other.fullness()
	}
	return len(r.cells) > len(other.cells)
}

// names reports whether a cell of the row is the name of field. A small number such as 2 could
// as well be a size, so it is a name only in a row that counts its columns from 0, as pandas does.
func (r row) names(field string) bool {
	positions := findField(r.cells, field)
	if positions == nil {
		return false
	}
	number, isNumber := tree.ParseIndex(field)
	if !isNumber || number >= len(r.cells) {
		return true
	}
	zeroAt := positions[0] - number
	return zeroAt >= 0 && strings.TrimSpace(r.cells[zeroAt]) == "0"
}

func (r row) namesAll(fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return !r.names(field) })
}

func (r row) hasNumber() bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return isNumeric([]byte(cell)) })
}

// hidesNumber reports whether the row is a record that has one cell only because it was split at the wrong delimiter.
func (r row) hidesNumber() bool {
	parts := strings.FieldsFunc(r.cells[0], func(c rune) bool { return strings.ContainsRune("\t;,|", c) })
	return len(r.cells) == 1 && row{cells: parts}.hasNumber()
}
