package scorefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/internal/wording"
)

// logCalls is W&B's own count of the calls to its log. It is the step only if no other column is.
const logCalls = "_step"

// stepNames are the names of a column of steps.
var stepNames = []string{
	"step", "global_step", "trainer/global_step", "train/global_step", "steps", "train_step", "training_step",
	"iteration", "iterations", "iter", "update", "updates", "num_updates", logCalls,
}

// bookkeeping matches the columns that loggers write beside their metrics, as [plain] spells them.
// W&B adds the least and the greatest value to each metric, and Lightning names a rate as in lr-Adam/pg1.
var bookkeeping = regexp.MustCompile(
	`^(|unnamed:.*|index|(\w+/)?epochs?|(wall|relative)_?time.*|_?(run)?time|_?timestamp|date|created_at|` +
		`.*__(min|max)|(.*[-_/.])?(lr|learning[-_]?rate|grad_norm)([-_/.].*)?)$`)

// metricOf returns a column's name without the run's name, which W&B puts in front: "brisk-sun-3 - val_acc".
func metricOf(name string) string {
	const separator = " - "
	if i := strings.LastIndex(name, separator); i >= 0 {
		name = name[i+len(separator):]
	}
	return strings.TrimSpace(name)
}

// plain returns a column's name in lower case, with underscores for its spaces.
func plain(name string) string { return strings.ReplaceAll(strings.ToLower(metricOf(name)), " ", "_") }

func isMetric(name string) bool {
	return !slices.Contains(stepNames, plain(name)) && !bookkeeping.MatchString(plain(name))
}

func filter(names []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !keep(name) })
}

// columns chooses the steps and the scores among the columns of a table.
type columns struct {
	records.Header
	Options
}

func (c columns) errorf(format string, args ...any) error {
	return &records.Error{Line: c.Line, Cause: fmt.Sprintf(format, args...)}
}

// named returns the columns that have a name. Spare delimiters at the end of a header make others.
func (c columns) named() []string {
	return filter(c.Names, func(name string) bool { return strings.TrimSpace(name) != "" })
}

// isWanted reports whether a column has the name that was asked for, or else the name "score".
func (c columns) isWanted(name string) bool {
	if c.ScoreField == "" {
		return plain(name) == "score"
	}
	return records.IsSameName(name, c.ScoreField) || strings.EqualFold(metricOf(name), c.ScoreField)
}

// steps returns the names of the columns that may hold the steps. There is at least one.
func (c columns) steps() ([]string, error) {
	if c.StepField != "" {
		return []string{c.StepField}, nil
	}
	found := filter(c.Names, func(name string) bool {
		return slices.Contains(stepNames, plain(name)) && metricOf(name) == strings.TrimSpace(name)
	})
	if others := filter(found, func(name string) bool { return plain(name) != logCalls }); len(others) > 0 {
		found = others
	}
	switch {
	case len(found) > 0:
		return found, nil
	case len(c.named()) < 2:
		return nil, c.errorf("the line is neither a step and its score, nor a header that names two columns")
	}
	return nil, c.errorf(`no column is named "step", so say with --step-field which holds the steps; the columns are %s`,
		records.ListFields(c.named()))
}

// score returns the name of the column of scores, given that of the steps.
func (c columns) score(step string) (string, error) {
	others := filter(c.named(), func(name string) bool { return !records.IsSameName(name, step) })
	if c.ScoreField != "" && slices.Contains(others, c.ScoreField) {
		return c.ScoreField, nil
	}
	metrics := filter(others, isMetric)
	candidates := filter(others, c.isWanted)
	if len(candidates) == 0 && c.ScoreField != "" {
		return "", c.errorf("--score-field: there is no column %s of scores; the metrics are %s",
			wording.Brief(c.ScoreField), records.ListFields(metrics))
	}
	if len(candidates) == 0 {
		candidates = metrics
	}
	if len(candidates) == 0 {
		return "", c.errorf("no column is a metric; to take one of %s for the scores, name it with --score-field",
			records.ListFields(others))
	}
	if len(candidates) != 1 {
		return "", c.errorf("say with --score-field which column holds the scores; the metrics are %s",
			records.ListFields(candidates))
	}
	return candidates[0], nil
}
