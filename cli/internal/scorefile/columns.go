package scorefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/internal/wording"
)

// stepNames are the names of a column of steps, the surest first. The last is W&B's own count of the calls to its log.
var stepNames = []string{
	"step", "global_step", "trainer/global_step", "train/global_step", "steps", "train_step", "training_step",
	"iteration", "iterations", "iter", "update", "updates", "num_updates", "_step",
}

// bookkeeping matches the columns that loggers write beside their metrics, as [plain] spells them.
// W&B adds the least and the greatest value to each metric.
var bookkeeping = regexp.MustCompile(
	`^(|unnamed:.*|index|(\w+/)?epochs?|(wall|relative)_?time.*|_?(run)?time|_?timestamp|date|created_at|.*__(min|max))$`)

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
	// wanted is the column that --score-field names, or "".
	wanted string
	note   func(line int, text string)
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
	if c.wanted == "" {
		return plain(name) == "score"
	}
	return records.IsSameName(name, c.wanted) || strings.EqualFold(metricOf(name), c.wanted)
}

// step returns the name of the column of steps.
func (c columns) step() (string, error) {
	var found []string
	for _, stepName := range stepNames {
		found = append(found, filter(c.Names, func(name string) bool {
			return plain(name) == stepName && metricOf(name) == strings.TrimSpace(name)
		})...)
	}
	if len(found) > 1 {
		others := records.ListFields(found[1:])
		c.note(c.Line, fmt.Sprintf("took %s for the step, and not %s", wording.Brief(found[0]), others))
	}
	if len(found) > 0 {
		return found[0], nil
	}
	names := c.named()
	if len(names) < 2 {
		return "", c.errorf("the line is neither a step and its score, nor a header that names two columns")
	}
	if len(names) > 2 {
		return "", c.errorf(`no column is named "step"; the columns are %s`, records.ListFields(names))
	}
	step := names[0]
	if c.isWanted(names[0]) || strings.HasPrefix(plain(names[1]), "epoch") {
		step = names[1]
	}
	c.note(c.Line, fmt.Sprintf(`took %s for the step, since no column is named "step"`, wording.Brief(step)))
	return step, nil
}

// score returns the name of the column of scores, given that of the steps.
func (c columns) score(step string) (string, error) {
	others := filter(c.named(), func(name string) bool { return name != step })
	if c.wanted != "" && slices.Contains(others, c.wanted) {
		return c.wanted, nil
	}
	metrics := filter(others, isMetric)
	candidates := filter(others, c.isWanted)
	if len(candidates) == 0 && c.wanted != "" {
		return "", c.errorf("--score-field: there is no column %s of scores; the metrics are %s",
			wording.Brief(c.wanted), records.ListFields(metrics))
	}
	if len(candidates) == 0 {
		candidates = metrics
	}
	if len(candidates) != 1 {
		return "", c.errorf("say with --score-field which column holds the scores; the metrics are %s",
			records.ListFields(candidates))
	}
	return candidates[0], nil
}
