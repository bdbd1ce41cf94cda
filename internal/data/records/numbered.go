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
// such as "0" or "0,1". Such a line could as well be a sample, so only the caller's fields or format can settle it.
func (r *reader) hasNumberedHeader(lines [][]byte) (bool, error) {
	mayBeTable := (r.Format == "" && !r.isNamedForIDs()) || r.Format == "csv" || r.Format == "tsv"
	if !mayBeTable || r.isNamedJSON() || len(lines) < 2 || !countsFromZero(looseCells(lines[0])) {
		return false, nil
	}
	// The formats "numbers" and "ids" have fields such as 0 too, but no other delimiter than white space.
	surelyTable := r.isNamedTable() || r.Format != "" || bytes.ContainsAny(lines[0], ",;|")
	if surelyTable && len(r.Fields) > 0 {
		return true, nil
	}
	forHeader := howToName + " to the numbers of the columns"
	if !surelyTable {
		forHeader += ", and " + howToFormat("csv")
	}
	format := "numbers"
	if slices.ContainsFunc(lines, isIDLine) {
		format = "ids"
	}
	return false, errorAt(r.in.firstFilledLine(),
		"%s is either the header that pandas writes, or a sample; for a header, %s; for a sample, %s",
		wording.Brief(string(lines[0])), forHeader, howToFormat(format))
}
