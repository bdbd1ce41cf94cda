package records

import (
	"cmp"
	"math"
	"slices"
)

// totals looks out for the rows with which a spreadsheet sums up a column.
// A sample may be named "total" too, so such a row is a sum only at the end of the file.
type totals struct {
	// sum and count cover all the rows so far.
	sum, count float64
	label      []byte // the first cell of the latest row

	// These are the lines of rows, or 0 if there is no such row.
	closing  int // a summary that only other summaries have followed
	subtotal int // the first sum that is labelled as no sample is, such as "Subtotal"
	doubtful int // the first sum of several rows that is labelled "total"
	// latestSum is the latest row, if it is the sum of many and has a label in words, perhaps of another language.
	latestSum int
}

var (
	totalLabel    = lazyRegexp(`(?i)^\W*((grand|sub)[ -]?)?(totals?|sum|all)\W*$`) // pandas labels its margin "All".
	subtotalLabel = lazyRegexp(`(?i)^\W*(grand|sub)[ -]?totals?\W*$`)
	meanLabel     = lazyRegexp(`(?i)^\W*(mean|average|avg)\W*$`)
	summaryLabel  = lazyRegexp(`(?i)^\W*(totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|count|std(ev)?)\W*$`)
)

// add takes the next row.
func (t *totals) add(line int, cells [][]byte, value float64) {
	// A spreadsheet rounds what it shows, so a summary may be off by up to one percent.
	near := func(summary float64) bool { return math.Abs(value-summary) < summary/100 }
	isSum := near(t.sum)
	followsSeveral := t.count > 1
	isTotal := isSum && slices.ContainsFunc(cells, totalLabel().Match)
	isBareSum := isSum && followsSeveral && !isFilled(cells[0]) && isFilled(t.label)
	isMean := followsSeveral && near(t.sum/t.count) && isMeanLabel(cells[0])

	switch {
	case t.closing > 0 && slices.ContainsFunc(cells, summaryLabel().Match):
		// The summary goes on, as with an average below a total.
	case isTotal || isBareSum || isMean:
		t.closing = line
	default:
		t.closing = 0
	}
	if isTotal && followsSeveral {
		t.doubtful = cmp.Or(t.doubtful, line)
		if slices.ContainsFunc(cells, subtotalLabel().Match) {
			t.subtotal = cmp.Or(t.subtotal, line)
		}
	}
	const manyRows = 3
	t.latestSum = 0
	if isSum && t.count >= manyRows && !slices.ContainsFunc(cells[0], isDigit) {
		t.latestSum = line
	}
	t.sum += value
	t.count++
	t.label = append(t.label[:0], cells[0]...)
}

// isMeanLabel is asked of every row where all sizes are alike, so it rules out the usual id before it tries the slow pattern.
func isMeanLabel(cell []byte) bool {
	return !slices.ContainsFunc(cell, isDigit) && meanLabel().Match(cell)
}

// checkTotals refuses a file that has a summary among its rows, once all of them have been read.
func (r *reader) checkTotals() error {
	if line := cmp.Or(r.totals.subtotal, r.totals.closing); line > 0 {
		return fieldError(line, r.columns[0].name, "the row looks like a total, not a sample; remove it")
	}
	if r.totals.doubtful > 0 {
		r.note(r.totals.doubtful, "took the row for a sample, though it is labelled as a total and is the sum of the rows above it")
	}
	if r.totals.latestSum > 0 {
		r.note(r.totals.latestSum, "took the last row for a sample, though it is the sum of the rows above it")
	}
	return nil
}
