package records

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/wording"
)

func looseCells(line []byte) [][]byte {
	return bytes.FieldsFunc(line, func(c rune) bool { return c == '\t' || c == ' ' || c == ',' || c == ';' || c == '|' })
}

// countsFromZero reports whether the cells are 0, 1, 2 and so on.
func countsFromZero(cells [][]byte) bool {
	for i, cell := range cells {
		if string(unquote(cell)) != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 0
}

// hasNumberedHeader reports whether the first line is the header that pandas gives to columns with no names,
// such as "0" or "0,1". Such a line could as well be a sample, so only the caller's fields or format can settle
// it. If the caller gave neither, the file is refused, unless it is more likely a list than a table.
func (r *reader) hasNumberedHeader(lines [][]byte) (bool, error) {
	mayBeTable := r.Format == "" || r.Format == "csv" || r.Format == "tsv"
	if !mayBeTable || r.isNamedJSON() || len(lines) < 2 || !countsFromZero(looseCells(lines[0])) {
		return false, nil
	}
	line := r.in.firstFilledLine()
	first := wording.Brief(string(lines[0]))
	isOneColumn := len(looseCells(lines[0])) == 1 && !slices.ContainsFunc(lines, isIDLine)
	surelyTable := r.isNamedTable() || r.Format != ""
	switch {
	case !surelyTable && !isOneColumn && idsCountFromZero(lines):
		r.note(line, "took %s for a sample, though it may be the header that pandas writes; if it is, remove it", first)
		return false, nil
	case len(r.Fields) > 0:
		if !surelyTable {
			r.note(line, `took %s for a header, since fields are named; if it is a sample, set format to "numbers" or "ids"`, first)
		}
		return true, nil
	case !surelyTable && isOneColumn:
		r.note(line, "took %s for a sample, though it may be the header that pandas writes; if it is, %s to 0", first, howToName)
		return false, nil
	}
	return false, errorAt(line, "%s is either the header that pandas writes, or a sample; "+
		`for a header, %s to the numbers of the columns; for a sample, set format to "numbers" or "ids"`, first, howToName)
}

// idsCountFromZero reports whether the lines are ids and sizes, with the ids 0, 1, 2 and so on.
func idsCountFromZero(lines [][]byte) bool {
	var ids [][]byte
	for _, line := range lines {
		ids = append(ids, idOf(line))
	}
	return countsFromZero(ids)
}
