package mixing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// Skip passes over some steps' data. Its bounds keep a sum of skips from overflowing.
type Skip struct {
	At    int64 `toml:"at" json:"at" validate:"gte=0" doc:"The first step that gets later data."`
	Steps int64 `toml:"steps" json:"steps" validate:"gte=1,lte=1000000000000" doc:"From then on, each step gets the data of so many steps later."`
}

// Skips is a parameter "skips", in any order.
type Skips []Skip

// Before returns the skips that begin before a step, in order, with those of one step joined.
func (s Skips) Before(step int64) (joined Skips) {
	for _, skip := range slices.SortedFunc(slices.Values(s), func(a, b Skip) int { return cmp.Compare(a.At, b.At) }) {
		switch last := len(joined) - 1; {
		case skip.At >= step:
		case last >= 0 && joined[last].At == skip.At:
			joined[last].Steps += skip.Steps
		default:
			joined = append(joined, skip)
		}
	}
	return joined
}

// Lead returns by how many steps the data of a step is ahead of that step.
func (s Skips) Lead(step int64) (steps int64) {
	for _, skip := range s {
		if skip.At <= step {
			steps += skip.Steps
		}
	}
	return steps
}

// CheckPast returns an error unless the skips before a step are those that were saved with it.
func (s Skips) CheckPast(step int64, saved Skips) error {
	if now := s.Before(step); !slices.Equal(now, saved) {
		return fmt.Errorf("the skips before step %d were %v, and are %v; put them back, and add a skip only at that step or later", step, saved, now)
	}
	return nil
}

// String returns the skips as TOML.
func (s Skips) String() string {
	var tables []string
	for _, skip := range s {
		tables = append(tables, fmt.Sprintf("{ at = %d, steps = %d }", skip.At, skip.Steps))
	}
	return "[" + strings.Join(tables, ", ") + "]"
}

// Events returns an event for each skip.
func (s Skips) Events() (events []schedules.Event) {
	for _, skip := range s {
		events = append(events, schedules.Event{Step: skip.At, What: "the data skips " + wording.Count(int(skip.Steps), "step")})
	}
	return events
}

// Lint warns of the skips that a run of so many steps does not reach.
func (s Skips) Lint(pass *registry.Pass, steps int64) {
	for i, skip := range s {
		if skip.At >= steps {
			pass.Report(registry.Warning{
				Code:    diag.NeverReached,
				Param:   fmt.Sprintf("skips.%d.at", i),
				Message: fmt.Sprintf("the run has %d steps, so the skip at step %d is never reached", steps, skip.At),
				Hint:    "give at as a number of optimizer steps, or remove the skip",
			})
		}
	}
}
