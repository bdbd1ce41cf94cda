package records

import "slices"

// layout is what a table's header demands of each row.
type layout struct {
	width     int   // of the header
	needed    int   // a row may leave out the cells at its end that have no name in the header
	positions []int // of the wanted fields, once they are known
}

func newLayout(header row, positions []int) *layout {
	l := &layout{width: len(header.cells), needed: len(header.cells), positions: positions}
	for l.needed > 1 && !slices.Contains(positions, l.needed-1) && isBlankCell(header.cells[l.needed-1]) {
		l.needed--
	}
	return l
}

func isFilled(cell []byte) bool { return len(unquote(cell)) > 0 }

func isBlankRow(cells [][]byte) bool { return !slices.ContainsFunc(cells, isFilled) }

func (l *layout) isShort(cells [][]byte) bool { return len(cells) < l.needed }

func (l *layout) isLong(cells [][]byte) bool {
	return len(cells) > l.width && !isBlankRow(cells[l.width:])
}

// fits reports whether a row has the header's width, apart from empty cells at the end of either.
func (l *layout) fits(cells [][]byte) bool { return !l.isShort(cells) && !l.isLong(cells) }

// hasSizes reports whether a row that fits has a number in each wanted field.
func (l *layout) hasSizes(cells [][]byte) bool {
	return !slices.ContainsFunc(l.positions, func(position int) bool { return !isNumeric(cells[position]) })
}
