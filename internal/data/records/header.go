package records

import (
	"slices"
	"strings"
)

// shape is a way to read a table: its delimiter, its header and the first rows after that.
type shape struct {
	delimiter byte
	header    row
	rows      []row
}

// findShape picks the delimiter under which a header fits the most rows.
func (r *reader) findShape() (best shape, found bool) {
	delimiters := "\t;,| "
	if r.Format == "tsv" {
		delimiters = "\t"
	}
	bestScore := -1
	for _, delimiter := range []byte(delimiters) {
		rows := r.firstRows(delimiter)
		at := firstThatNames(rows, r.Fields)
		named := at >= 0
		if !named {
			at = fullestAboveNumbers(rows)
		}
		if at < 0 {
			continue
		}
		// Spaces split any text, so they count as a delimiter only if the header has the wanted fields.
		if !named && (delimiter == ' ' || rows[at].hidesNumber()) {
			continue
		}
		candidate := shape{delimiter: delimiter, header: rows[at], rows: r.rowsBelow(rows[at], delimiter)}
		score := candidate.fit()
		if named {
			score += 2 * sampleSize // This outweighs any fit.
		}
		if score > bestScore {
			best = candidate
			bestScore = score
		}
	}
	return best, bestScore >= 0
}

// fit returns the number of rows that are as wide as the header, which is itself one of them.
// A single column is no evidence for a delimiter, and columns between spaces are weak evidence.
func (s shape) fit() int {
	width := len(s.header.cells)
	if width <= 1 {
		return 0
	}
	if s.delimiter == ' ' {
		return 1
	}
	count := 1
	for _, row := range s.rows {
		if len(row.cells) == width {
			count++
		}
	}
	return count
}

// firstThatNames returns the position of the first row that names all the fields, or -1 if that row is no header.
func firstThatNames(rows []row, fields []string) int {
	at := slices.IndexFunc(rows, func(r row) bool { return r.namesAll(fields) })
	if at < 0 || len(fields) == 0 {
		return -1
	}
	// Only a title may stand above a header. A row that has a number and is as full as the header is a record.
	for _, above := range rows[:at] {
		if above.hasNumber() && above.filled() >= rows[at].filled() {
			return -1
		}
	}
	return at
}

// fullestAboveNumbers returns the position of the fullest row before the first row that has a number, or -1.
func fullestAboveNumbers(rows []row) int {
	fullest := -1
	for i, row := range rows {
		if row.hasNumber() {
			break
		}
		if fullest < 0 || row.fullerThan(rows[fullest]) {
			fullest = i
		}
	}
	return fullest
}

// numericFields returns the names of the columns that hold numbers.
func (s shape) numericFields() (names []string) {
	for column, name := range s.header.cells {
		if s.isNumericColumn(column) {
			names = append(names, name)
		}
	}
	return names
}

// isNumericColumn reports whether a column has a number in the first row, or in half of the rows.
func (s shape) isNumericColumn(column int) bool {
	numbers := 0
	for i, row := range s.rows {
		if column >= len(row.cells) || !isNumeric([]byte(row.cells[column])) {
			continue
		}
		numbers++
		if i == 0 || 2*numbers >= len(s.rows) {
			return true
		}
	}
	return false
}

var (
	digitRun   = lazyRegexp(`\pN+`)
	fileEnding = lazyRegexp(`\.[A-Za-z]\w{1,4}$`)
	// badSize matches what people write where they lack a size, and anything that starts like a number.
	badSize = lazyRegexp(`(?i)^\s*([-+]?(nan|inf|infinity|\.?\d.*)|n/?a|null|none|#.*|\W*)\s*$`)
)

// likeIDs reports whether two texts differ only in their numbers, or are files of one kind.
func likeIDs(a, b string) bool {
	if ending := fileEnding().FindString(a); ending != "" && strings.HasSuffix(b, ending) {
		return true
	}
	return digitRun().MatchString(a) && digitRun().ReplaceAllString(a, "0") == digitRun().ReplaceAllString(b, "0")
}

// headerIsRecord reports whether what passes for the header may be a first record with a bad size.
// An example is "utt0 n/a" above "utt1 3.5".
func (s shape) headerIsRecord(field string) bool {
	for i, cell := range s.header.cells {
		if len(s.rows) > 0 && i < len(s.rows[0].cells) && likeIDs(cell, s.rows[0].cells[i]) {
			return true
		}
	}
	// A size with a remark, such as "about 352", is no name.
	hasRemark := row{cells: strings.Fields(field)}.hasNumber() && !namesSize(field)
	return hasRemark || badSize().MatchString(field)
}
