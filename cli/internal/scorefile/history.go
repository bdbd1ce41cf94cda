package scorefile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/schedules"
)

type row struct {
	schedules.Score
	line int
}

// history is the rows that have a score, in the order of the file.
type history []row

// scores reads the rows as [Options.Rows] says. Without that option, both readings must agree.
func (h history) scores(rows, stepName string) ([]schedules.Score, error) {
	if rows == "resumed" {
		return h.resumed(), nil
	}
	scores, err := h.unordered(stepName)
	if err != nil || rows == "unordered" || slices.Equal(scores, h.resumed()) {
		return scores, err
	}
	back := 1
	for h[back].Step >= h[back-1].Step { // The readings differ only if some step goes backwards.
		back++
	}
	return nil, &records.Error{Line: h[back].line, Field: stepName, Cause: fmt.Sprintf(
		"the step goes back from %d to %d; if the run was resumed there, give --score-rows resumed; "+
			"if the rows are only out of order, give --score-rows unordered", h[back-1].Step, h[back].Step)}
}

// resumed returns the scores of the run that went on. A row undoes the earlier rows of its own step and of later ones.
func (h history) resumed() (scores []schedules.Score) {
	for _, r := range h {
		for len(scores) > 0 && scores[len(scores)-1].Step >= r.Step {
			scores = scores[:len(scores)-1]
		}
		scores = append(scores, r.Score)
	}
	return scores
}

// unordered returns all the scores, sorted by step. A step may come again only with the same score.
func (h history) unordered(stepName string) (scores []schedules.Score, _ error) {
	sorted := slices.SortedStableFunc(slices.Values(h), func(a, b row) int { return cmp.Compare(a.Step, b.Step) })
	for i, r := range sorted {
		if i > 0 && r.Step == sorted[i-1].Step && r.Value != sorted[i-1].Value {
			return nil, &records.Error{Line: r.line, Field: stepName, Cause: fmt.Sprintf(
				"step %d already has a score; if the run was resumed, give --score-rows resumed", r.Step)}
		}
		scores = append(scores, r.Score)
	}
	return slices.Compact(scores), nil
}
