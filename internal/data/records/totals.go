package records

import (
	"cmp"
	"math"
	"slices"
)

// totals looks out for the rows with which a spreadsheet sums up a column.
// A sample may be named "total" too, so such a row counts only if its size is the sum of those above or below it.
type totals struct {
	// sum and count cover all the rows so far.
	sum, count float64
	label      []byte // the first cell of the latest row

	// These are the lines of rows, or 0 if there is no such row.
	closing  int // a summary that only other summaries have followed
	labelled int // the first sum of several rows that is labelled "total"
	// latestSum is the latest row, if it is the sum of many and has a label in words, perhaps of another language.
	latestSum int
	// opening is the first row if it is labelled "total", and openingValue is its size.
	opening      int
	openingValue float64
}

var (
	// pandas labels its margin "All", and a spreadsheet labels a total in its user's language.
	totalLabel = lazyRegexp(`(?i)^\W*((grand|sub)[ -]?)?(total[es]?|sum|all|summe|gesamt(summe|ergebnis)?|somme|` +
		`total général|suma|soma|totaal|итого|всего|合計|合计|总计|総計|합계)\W*$`)
	meanLabel    = lazyRegexp(`(?i)^\W*(mean|average|avg)\W*$`)
	summaryLabel = lazyRegexp(`(?i)^\W*(totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|count|std(ev)?)\W*$`)
)

// add takes the next row.
func (t *totals) add(line int, cells [][]byte, value float64) {
	near := func(summary float64) bool { return isNear(value, summary) }
	if t.count == 0 && slices.ContainsFunc(cells, totalLabel().Match) {
		t.opening, t.openingValue = line, value
	}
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
		t.labelled = cmp.Or(t.labelled, line)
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

// isNear allows a summary to be off by up to one percent, since a spreadsheet rounds what it shows.
func isNear(shown, summary float64) bool { return math.Abs(shown-summary) < summary/100 }

// isMeanLabel is asked of every row where all sizes are alike, so it rules out the usual id before it tries the slow pattern.
func isMeanLabel(cell []byte) bool {
	return !slices.ContainsFunc(cell, isDigit) && meanLabel().Match(cell)
}

// checkTotals refuses a file that has a summary among its rows, once all of them have been read.
func (r *reader) checkTotals() error {
	const howToKeep = "set keep_totals (--keep-totals on the command line)"
	if t := &r.totals; t.count > 2 && isNear(t.openingValue, t.sum-t.openingValue) {
		t.labelled = t.opening
	}
	if line := cmp.Or(r.totals.closing, r.totals.labelled); line > 0 {
		return fieldError(line, r.columns[0].name,
			"the row looks like a total, not a sample; remove it, or if it is a sample, %s", howToKeep)
	}
	if r.totals.latestSum > 0 && len(r.Fields) == 0 {
		return fieldError(r.totals.latestSum, r.columns[0].name,
			"the last row is the sum of the rows above it; if it is a total, remove it, and if it is a sample, %s",
			howToName)
	}
	return nil
}
