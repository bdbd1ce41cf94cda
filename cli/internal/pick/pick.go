// Package pick chooses the few steps of a long run that a table or a plot shows.
//
// A good choice mixes two kinds of step. Landmarks are the steps at which something
// happens. The others lie all over the run, and show what goes on between the landmarks.
package pick

import (
	"math"
	"slices"

	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

// EventSteps returns the landmarks of a schedule: the steps of its events. It leaves out step 0, which is always shown.
func EventSteps(s schedules.Schedule) []int64 {
	var steps []int64
	for _, event := range schedules.Events(s) {
		steps = append(steps, event.Step)
	}
	return Within(steps, 1, math.MaxInt64)
}

// BatchChanges returns the landmarks of a ramp before end: its current step, the steps at which
// the batch changes, and the first step that fails. It moves a copy of the ramp.
func BatchChanges(ramp microbatches.Ramp, end int64) []int64 {
	// This bounds the search on a calculator that cannot tell when its batch changes.
	const mostLeaps = 10_000_000
	var steps []int64
	var previous microbatches.Batch
	step := ramp.Step()
	for range mostLeaps {
		batch, err := ramp.AdvanceTo(step)
		if err != nil {
			return append(steps, step)
		}
		if batch != previous {
			steps = append(steps, step)
			previous = batch
		}
		step = ramp.NextChange()
		if step >= end {
			break
		}
	}
	return steps
}

// Within returns those of steps that lie from first up to end, sorted and each once. It reuses the slice.
func Within(steps []int64, first, end int64) []int64 {
	steps = slices.DeleteFunc(steps, func(step int64) bool { return step < first || step >= end })
	slices.Sort(steps)
	return slices.Compact(steps)
}

// Evenly returns count evenly spaced steps from first up to end, and then the last step before end.
func Evenly(first, end int64, count int) []int64 {
	var steps []int64
	for i := range count {
		steps = append(steps, first+int64(float64(end-first)*float64(i)/float64(count)))
	}
	return append(steps, end-1)
}

// Unevenly returns count steps from first up to end, spaced so that no wave's period lines up with them.
func Unevenly(first, end int64, count int) []int64 {
	var steps []int64
	for i := range count {
		// The fractions of the golden ratio's multiples never fall into a pattern.
		_, offset := math.Modf(float64(i*i) * math.Phi)
		steps = append(steps, first+int64(float64(end-first)*(float64(i)+offset)/float64(count)))
	}
	return steps
}

// AtMost returns no more than count of the steps, evenly picked, with the first and the last. Count is at least 2.
func AtMost(steps []int64, count int) []int64 {
	if len(steps) <= count {
		return steps
	}
	picked := make([]int64, count)
	for i := range picked {
		picked[i] = steps[i*(len(steps)-1)/(count-1)]
	}
	return picked
}
