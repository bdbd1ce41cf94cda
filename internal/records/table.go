package records

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/regimen/regimen/internal/suggest"
	"github.com/regimen/regimen/internal/tree"
)

// row is a row of the sample that the header is looked for in.
type row struct {
	line  int
	cells []string
}

func (r row) filled() int {
	return len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return strings.TrimSpace(cell) == "" }))
}

func (r row) hasNumber() bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return isNumeric([]byte(cell)) })
}

// shape is a way to read a table: its delimiter, its header and the first rows after that.
type shape struct {
	delimiter byte
	header    row
	rows      []row
}

func (r *reader) sampleRows(delimiter byte) (rows []row) {
	for s := (splitter{in: r.in.preview(), delimiter: delimiter}); len(rows) < sampleSize; {
		cells, line, _ := s.next()
		if line == 0 {
			break
		}
		sample := row{line: line}
		for _, cell := range cells {
			if !utf8.Valid(cell) {
				cell, _ = charmap.Windows1252.NewDecoder().Bytes(cell) // It has a character for every byte.
			}
			if quoted := bytes.TrimSpace(cell); bytes.HasPrefix(quoted, []byte(`"`)) {
				cell = bytes.ReplaceAll(unquote(quoted), []byte(`""`), []byte(`"`))
			}
			sample.cells = append(sample.cells, string(cell))
		}
		if sample.filled() > 0 {
			rows = append(rows, sample)
		}
	}
	return rows
}

// findShape picks the delimiter under which a header fits the most rows.
func (r *reader) findShape() (best shape, found bool) {
	delimiters, bestScore := "\t;,| ", -1
	if r.Format == "tsv" {
		delimiters = "\t"
	}
	for _, delimiter := range []byte(delimiters) {
		rows := r.sampleRows(delimiter)
		at, named := r.findHeader(rows)
		if at < 0 || delimiter == ' ' && !named {
			continue
		}
		score, width := 0, len(rows[at].cells)
		for _, row := range rows[at:] {
			if width > 1 && len(row.cells) == width {
				score++
			}
		}
		if delimiter == ' ' {
			score = min(score, 1)
		}
		if named {
			score += 2 * sampleSize
		}
		if score > bestScore {
			best, bestScore = shape{delimiter, rows[at], rows[at+1:]}, score
		}
	}
	return best, bestScore >= 0
}

// findHeader returns the first row that names all the fields or, failing that, the fullest row above the numbers.
func (r *reader) findHeader(rows []row) (at int, named bool) {
	at = slices.IndexFunc(rows, func(row row) bool {
		return len(r.Fields) > 0 && !slices.ContainsFunc(r.Fields, func(field string) bool { return findField(row.cells, field) == nil })
	})
	// Rows above the header are a title, unless one is as full as it and has a number, as a record would.
	if at >= 0 && !slices.ContainsFunc(rows[:at], func(row row) bool { return row.hasNumber() && row.filled() >= rows[at].filled() }) {
		return at, true
	}
	at = -1
	for i := 0; i < len(rows) && !rows[i].hasNumber(); i++ {
		if at < 0 || rows[i].filled() > rows[at].filled() || rows[i].filled() == rows[at].filled() && len(rows[i].cells) > len(rows[at].cells) {
			at = i
		}
	}
	return at, false
}

// numericFields returns the columns that have a number in the first row, or in half of all.
func (s shape) numericFields() (names []string) {
	for i, name := range s.header.cells {
		count := 0
		for k, row := range s.rows {
			if i < len(row.cells) && isNumeric([]byte(row.cells[i])) {
				if count++; k == 0 || 2*count >= len(s.rows) {
					names = append(names, name)
					break
				}
			}
		}
	}
	return names
}

var (
	digitRun   = regexp.MustCompile(`\pN+`)
	noSuchSize = regexp.MustCompile(`(?i)^\s*([-+]?(nan|inf|infinity)|n/?a|null|none|#.*|\W*)\s*$`)
)

// headerIsRecord reports whether what passes for the header may be a first record with a bad size, as "utt0 n/a" above "utt1 3.5" is.
func (s shape) headerIsRecord(field string) bool {
	for i, cell := range s.header.cells {
		if len(s.rows) > 0 && i < len(s.rows[0].cells) && digitRun.MatchString(cell) &&
			digitRun.ReplaceAllString(cell, "0") == digitRun.ReplaceAllString(s.rows[0].cells[i], "0") {
			return true
		}
	}
	return noSuchSize.MatchString(field)
}

func (r *reader) readTable() error {
	shape, found := r.findShape()
	if !found {
		return errorAt(1, "the file has no header that names its columns, and is in no other known format")
	}
	fields, numeric := r.Fields, shape.numericFields()
	if len(fields) == 0 {
		if fields = numeric; len(shape.header.cells) == 1 {
			fields = shape.header.cells
		}
		if len(fields) != 1 {
			return noChoice(shape.header.line, numeric)
		}
		if shape.headerIsRecord(fields[0]) {
			return errorAt(shape.header.line, "this is either a header, or a sample whose size %s is not a number; if it is a header, name the field",
				tree.Brief(fields[0]))
		}
	}
	var positions []int
	for _, field := range fields {
		matches := findField(shape.header.cells, field)
		if len(matches) != 1 {
			return unmatched(shape.header.line, field, len(matches), numeric)
		}
		positions = append(positions, matches[0])
	}
	r.setColumns(fields...)
	for _, c := range r.columns {
		c.decimalCommas, c.expectCommas = true, shape.delimiter == ';'
	}
	rows := &splitter{in: r.in, delimiter: shape.delimiter}
	for r.in.line <= shape.header.line {
		if _, line, err := rows.next(); line == 0 {
			return err
		}
	}
	if rows.width = len(shape.header.cells); rows.width == 1 {
		return r.readColumn()
	}
	return r.readRows(rows, shape.header, positions)
}

func (r *reader) readRows(rows *splitter, header row, positions []int) error {
	isFilled := func(cell []byte) bool { return len(unquote(cell)) > 0 }
	needed := len(header.cells)
	for needed > slices.Max(positions)+1 && strings.TrimSpace(header.cells[needed-1]) == "" {
		needed--
	}
	for {
		cells, line, err := rows.next()
		switch {
		case line == 0:
			return err
		case !slices.ContainsFunc(cells, isFilled):
			continue
		case len(cells) < needed:
			return &Error{line, r.columns[slices.Index(positions, slices.Max(positions))].name,
				fmt.Sprintf("the row has %d cells and the header %d: a cell is missing, or the file is cut off", len(cells), needed)}
		case slices.ContainsFunc(cells[min(rows.width, len(cells)):], isFilled):
			return &Error{line, r.columns[0].name,
				fmt.Sprintf("the row has %d cells and the header %d: a %q in a cell needs quotes", len(cells), rows.width, string(rows.delimiter))}
		}
		if err := r.emit(line, cells[0], func(i int) []byte { return cells[positions[i]] }); err != nil {
			return err
		}
	}
}

func listFields(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = tree.Brief(name)
	}
	return cmp.Or(suggest.List(quoted, "and"), "none")
}

func noChoice(line int, numeric []string) error {
	return errorAt(line, "say which fields hold the sizes; the numeric fields found are %s", listFields(numeric))
}

func unmatched(line int, field string, matches int, numeric []string) error {
	if matches > 1 {
		return &Error{line, field, "it is ambiguous, since more than one field has that name"}
	}
	return &Error{line, field, "it is missing; the numeric fields found are " + listFields(numeric)}
}
