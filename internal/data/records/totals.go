package records

import (
	"math"
	"regexp"
	"slices"
)

// totals looks out for the rows with which a spreadsheet sums up a column.
type totals struct {
	// sum and count cover all the rows so far.
	sum, count float64

	// The rest describes the latest row.
	line      int
	label     []byte // its first cell
	isMean    bool   // its value is the mean of the rows before it
	isBareSum bool   // its value is their sum, and it has no label although the row before it has one
}

var (
	totalLabel = regexp.MustCompile(`(?i)^\W*((grand|sub) ?)?(totals?|sum)\W*$`)
	meanLabel  = regexp.MustCompile(`(?i)^\W*(mean|average|avg)\W*$`)
)

// add takes the next row, and reports whether it is a total: the sum so far, with a label that says so.
func (t *totals) add(line int, cells [][]byte, value float64) bool {
	// A spreadsheet rounds what it shows, so a summary may be off by up to one percent.
	near := func(summary float64) bool { return math.Abs(value-summary) < summary/100 }
	isSum := near(t.sum)
	followsSeveral := t.count > 1
	t.isMean = followsSeveral && near(t.sum/t.count)
	t.isBareSum = followsSeveral && isSum && len(unquote(cells[0])) == 0 && len(unquote(t.label)) > 0

	t.sum += value
	t.count++
	t.line = line
	t.label = append(t.label[:0], cells[0]...)
	return isSum && slices.ContainsFunc(cells, totalLabel.Match)
}

// endsInSummary reports whether the last row is a mean, or a sum with no label.
// Many a sample is near the mean or has no id, so these signs count in no other row.
func (t *totals) endsInSummary() bool {
	isLabelledMean := t.isMean && meanLabel.Match(t.label)
	return t.isBareSum || isLabelledMean
}
