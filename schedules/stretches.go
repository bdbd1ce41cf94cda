package schedules

import "math"

// Monotonic is a [Schedule] that knows for how long it keeps its direction. That lets a caller
// find where the value passes a level by bisection, without asking for every step.
type Monotonic interface {
	// MonotonicUntil returns a step after the given one, or [math.MaxInt64], such that the values from the given
	// step up to and not including it never both rise and fall, but for rounding in their last bits.
	// No step of that stretch may be an error while steps on both sides of it have values. The given step is at least 0.
	MonotonicUntil(step int64) int64
}

// NextWholeChange returns a step after the given one before which the value, rounded down, is sure to stay the same.
// The value need not change there. It returns the very next step for a schedule that is neither [Piecewise] nor
// [Monotonic], and [math.MaxInt64] if it finds that the value never changes. A step whose value is an error counts as a change.
//
// Its time grows with the logarithm of the distance, so walking a batch size with it costs time by the changes and not the steps.
func NextWholeChange(s Schedule, step int64) int64 {
	// A wave can turn for ever between two whole numbers, so the search has to give up somewhere.
	const mostStretches = 16
	if step < 0 {
		return step + 1
	}
	held, end := stretchAt(s, step)
	if end == stepAfter(step) {
		return end
	}
	first, err := s.At(Progress{Step: step})
	if err != nil {
		return stepAfter(step)
	}
	changed := func(step int64) bool {
		value, err := s.At(Progress{Step: step})
		return err != nil || math.Floor(value) != math.Floor(first)
	}
	for range mostStretches {
		step = gallop(held, end, changed)
		if step < end || step == math.MaxInt64 || changed(step) {
			return step
		}
		held, end = stretchAt(s, step)
		if end == stepAfter(step) {
			break // The schedule tells nothing from here on, perhaps because it follows scores.
		}
	}
	return step
}

// stretchAt returns until when the value at a step holds, and until when it keeps its direction, which is no sooner.
func stretchAt(s Schedule, step int64) (held, end int64) {
	held = holdsUntil(s, step)
	return held, max(held, monotonicUntil(s, step))
}

// gallop returns the first step from start up to end that passes a test, or end if none does.
// The steps after one that passes must pass too. It makes few tests if the answer is near start.
func gallop(start, end int64, passes func(step int64) bool) int64 {
	for leap := int64(1); start < end; leap += min(leap, math.MaxInt64-leap) {
		probe := start + min(leap, end-start) - 1
		if passes(probe) {
			end = probe
			break
		}
		start = probe + 1
	}
	for start < end {
		middle := start + (end-start)/2
		if passes(middle) {
			end = middle
		} else {
			start = middle + 1
		}
	}
	return end
}

// holdsUntil is [Piecewise.HoldsUntil] for any schedule.
func holdsUntil(s Schedule, step int64) int64 {
	if piecewise, ok := s.(Piecewise); ok {
		return max(piecewise.HoldsUntil(step), stepAfter(step))
	}
	return stepAfter(step)
}

// monotonicUntil is [Monotonic.MonotonicUntil] for any schedule.
func monotonicUntil(s Schedule, step int64) int64 {
	if monotonic, ok := s.(Monotonic); ok {
		return max(monotonic.MonotonicUntil(step), stepAfter(step))
	}
	return holdsUntil(s, step)
}

// stepAfter returns the next step, or the last one again.
func stepAfter(step int64) int64 { return addSteps(step, 1) }

// addSteps adds a count that is at least 0 to a step, and stops at [math.MaxInt64].
func addSteps(step, count int64) int64 { return min(step, math.MaxInt64-count) + count }
