package schedules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// This file lets the lint rules speak in the unit that a schedule counts. Every count in a message goes
// through it. A number in a hint does not, since it is there to be copied into the config.

// slack returns by how much a schedule may miss the run's length without a warning, which is one step's worth.
// It forgives the habit of writing a run's last step, such as 999, where its length, 1000, is meant.
func slack(span registry.Span) int64 { return max(1, span.Stride) }

// withoutBounds returns a span of which only the unit and the stride are known.
func withoutBounds(span registry.Span) registry.Span {
	return registry.Span{Unit: span.Unit, Stride: span.Stride}
}

// unitName returns what the span counts, in the singular.
func unitName(span registry.Span) string { return strings.TrimSuffix(span.UnitName(), "s") }

// bareCount words a count whose unit the message has named already.
func bareCount(pass *registry.Pass, count int64) string {
	if pass.Span.Unit == "" {
		return strconv.FormatInt(count, 10)
	}
	return wording.Thousands(count)
}

// stepCount words a length, such as "100 steps" or "2,000 samples".
func stepCount(pass *registry.Pass, count int64) string {
	if count == 1 {
		return "1 " + unitName(pass.Span)
	}
	return bareCount(pass, count) + " " + pass.Span.UnitName()
}

// stepName words a point, such as "step 100" or "2,000 samples".
func stepName(pass *registry.Pass, step int64) string {
	if pass.Span.Unit == "" {
		return fmt.Sprintf("step %d", step)
	}
	return stepCount(pass, step)
}

// ownStepName is [stepName] for a point that the schedule counts in another way than the run does.
func ownStepName(pass *registry.Pass, step int64) string {
	if pass.Span.Unit == "" {
		return "its " + stepName(pass, step)
	}
	return "its count of " + stepCount(pass, step)
}

// isShifted reports whether a schedule counts ahead of the run, so that its span's end is not a length.
func isShifted(span registry.Span) bool { return span.Offset < 0 }

// usedFor words the span's end, to follow "the schedule is used".
func usedFor(pass *registry.Pass) string {
	if isShifted(pass.Span) {
		return "up to " + ownStepName(pass, pass.Span.End)
	}
	return "for " + stepCount(pass, pass.Span.End)
}

// usedForBare is [usedFor] in a message that has named the unit already.
func usedForBare(pass *registry.Pass) string {
	if isShifted(pass.Span) {
		return usedFor(pass)
	}
	return "for " + bareCount(pass, pass.Span.End)
}

// wrongUnitHint is for a schedule that is over when the run has hardly begun, perhaps
// because its numbers are in a larger unit. It is empty if there is no larger unit.
func wrongUnitHint(span registry.Span) string {
	switch span.Unit {
	case "":
		return "if these numbers are epochs, multiply them by the length of an epoch"
	case "epochs":
		return ""
	}
	return "if these numbers are steps, multiply them by the " + span.Unit + " of a step"
}

// tooSoonHint is [wrongUnitHint] where a warning has no other hint.
func tooSoonHint(span registry.Span) string {
	return cmp.Or(wrongUnitHint(span), "spread these numbers over the run")
}

// leavesSteps reports whether more than the span's last step lies at or past a count.
func leavesSteps(span registry.Span, count int64) bool { return (span.End-count)/2 >= slack(span) }
