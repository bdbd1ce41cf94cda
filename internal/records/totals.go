package records

import (
	"math"
	"regexp"
	"slices"
)

// totals looks out for the rows with which a spreadsheet sums up a column.
type totals struct {
	sum, count float64
	labelled   bool // the latest row's first cell is not blank
	// suspect is the line of the latest row, if that is a summary should it be the last.
	suspect int
}

var (
	totalLabel = regexp.MustCompile(`(?i)^\W*((grand|sub) ?)?(totals?|sum)\W*$`)
	meanLabel  = regexp.MustCompile(`(?i)^\W*(mean|average|avg)\W*$`)
)

// add takes the next row, and reports whether it is surely a total.
func (t *totals) add(line int, cells [][]byte, value float64) bool {
	near := func(summary float64) bool { return math.Abs(value-summary) < summary/100 }
	isSum, labelled := near(t.sum), len(unquote(cells[0])) > 0
	if isSum && slices.ContainsFunc(cells, totalLabel.Match) {
		return true
	}
	// Many a sample is near the mean, or has no id, so these signs count only in the last row.
	t.suspect = 0
	if t.count > 1 && (isSum && t.labelled && !labelled || near(t.sum/t.count) && meanLabel.Match(cells[0])) {
		t.suspect = line
	}
	t.sum, t.count, t.labelled = t.sum+value, t.count+1, labelled
	return false
}
