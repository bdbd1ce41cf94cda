package records

import (
	"math"
	"regexp"
	"slices"
)

// totals looks out for the rows with which a spreadsheet sums up a column.
type totals struct {
	sum, count float64
	// Of the latest row: its line and first cell, and whether its value sums up those before it.
	line              int
	label             []byte
	isMean, isBareSum bool
}

var (
	totalLabel = regexp.MustCompile(`(?i)^\W*((grand|sub) ?)?(totals?|sum)\W*$`)
	meanLabel  = regexp.MustCompile(`(?i)^\W*(mean|average|avg)\W*$`)
)

// add takes the next row, and reports whether it is a total.
func (t *totals) add(line int, cells [][]byte, value float64) bool {
	near := func(summary float64) bool { return math.Abs(value-summary) < summary/100 }
	isSum := near(t.sum)
	t.isMean = t.count > 1 && near(t.sum/t.count)
	t.isBareSum = t.count > 1 && isSum && len(unquote(cells[0])) == 0 && len(unquote(t.label)) > 0
	t.sum, t.count, t.line, t.label = t.sum+value, t.count+1, line, append(t.label[:0], cells[0]...)
	return isSum && slices.ContainsFunc(cells, totalLabel.Match)
}

// endsInSummary reports whether the last row is a mean, or a sum with no label.
// Many a sample is near the mean or has no id, so these signs count in no other row.
func (t *totals) endsInSummary() bool {
	return t.isBareSum || t.isMean && meanLabel.Match(t.label)
}
