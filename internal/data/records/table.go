package records

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/wording"
)

// readTable reads the rows of a CSV or TSV file, from its header on.
func (r *reader) readTable() error {
	shape, found := r.findShape()
	if !found {
		return errorAt(1, "the file has no header that names its columns, and is in no other known format")
	}
	fields := r.Fields
	if len(fields) == 0 {
		field, err := shape.onlyField()
		if err != nil {
			return err
		}
		fields = []string{field}
	}
	positions, err := shape.positionsOf(fields)
	if err != nil {
		return err
	}
	r.setColumns(fields...)
	for _, c := range r.columns {
		c.allowsDecimalComma = true
		if len(r.Fields) > 0 && !r.Series {
			c.findArray = arrayInCell
		}
		// Spreadsheets part cells with semicolons in the countries where the comma is the decimal mark.
		c.expectsDecimalComma = shape.delimiter == ';'
	}

	r.columns[0].holdsSteps = r.Series

	rows := &splitter{in: r.in, delimiter: shape.delimiter, quotes: r.Quotes}
	rows.howToSettle = `set quotes to "enclose" or "text" (--quotes on the command line)`
	if r.Series {
		rows.howToSettle = "give --score-quotes enclose or --score-quotes text"
	}
	if err := rows.skipPast(shape.header, positions); err != nil {
		return err
	}
	if rows.layout.width == 1 {
		return r.readColumn()
	}
	return r.readRows(rows)
}

// onlyField returns the field to read when the caller named none, if the table leaves no choice.
func (s shape) onlyField() (string, error) {
	candidates := s.numericFields()
	if len(s.header.cells) == 1 {
		candidates = s.header.cells
	}
	if len(candidates) == 0 && len(s.rows) == 0 {
		return "", errorAt(s.header.line, "the file has no samples below this header")
	}
	name, err := onlyCandidate(s.header.line, candidates)
	switch {
	case err != nil:
		return "", err
	case s.headerIsRecord(name):
		return "", errorAt(s.header.line,
			"this is either a header, or a sample whose size %s is not a number; if it is a header, %s",
			wording.Brief(name), howToName)
	}
	return name, checkUnasked(s.header.line, name, false)
}

// positionsOf returns the position of each field in the header.
func (s shape) positionsOf(fields []string) (positions []int, err error) {
	for _, field := range fields {
		matches := findField(s.header.cells, field)
		if len(matches) != 1 {
			return nil, unmatched(s.header.line, field, len(matches), s.numericFields())
		}
		positions = append(positions, matches[0])
	}
	return positions, nil
}

// readRows reads the rows below the header.
func (r *reader) readRows(rows *splitter) error {
	layout := rows.layout
	positions := layout.positions
	lastColumn := r.columns[slices.Index(positions, slices.Max(positions))]
	for {
		cells, line, err := rows.next()
		switch {
		case line == 0:
			return err
		case isBlankRow(cells):
			continue
		case layout.isShort(cells):
			return fieldError(line, lastColumn.name,
				"the row has %d cells and the header %d: a cell is missing, or the file is cut off", len(cells), layout.needed)
		case layout.isLong(cells):
			return fieldError(line, r.columns[0].name,
				"the row has %d cells and the header %d: %s", len(cells), layout.width, whyLong(cells, positions, rows.delimiter))
		case r.SkipGaps && !isFilled(cells[positions[len(positions)-1]]):
			continue
		}
		if err := r.emit(line, cells, func(i int) []byte { return cells[positions[i]] }); err != nil {
			return err
		}
	}
}

// whyLong returns the likely reason that a row has too many cells.
func whyLong(cells [][]byte, positions []int, delimiter byte) string {
	for _, position := range positions {
		joined := trim(bytes.Join(cells[position:position+2], []byte{delimiter}))
		if delimiter == ',' && grouped().Match(joined) {
			return fmt.Sprintf("if %s is one number, write it with no thousands separator", joined)
		}
	}
	return fmt.Sprintf("a %q in a cell needs quotes", string(delimiter))
}
