package records

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

// readTable reads the rows of a CSV or TSV file, from its header on.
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
		if len(fields) == 0 && len(shape.rows) == 0 {
			return errorAt(shape.header.line, "the file has no samples below this header")
		}
		if len(fields) != 1 {
			return noChoice(shape.header.line, numeric)
		}
		if shape.headerIsRecord(fields[0]) {
			return errorAt(shape.header.line, "this is either a header, or a sample whose size %s is not a number; if it is a header, name the field",
				wording.Brief(fields[0]))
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
		if err := r.emit(line, cells, func(i int) []byte { return cells[positions[i]] }); err != nil {
			return err
		}
	}
}
