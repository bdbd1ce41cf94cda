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
	ahead := stretchOf(s, step)
	if ahead.end == stepAfter(step) {
		return ahead.end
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
		step = gallop(ahead.held, ahead.end, changed)
		if step < ahead.end || step == math.MaxInt64 || changed(step) {
			return step
		}
		ahead = stretchOf(s, step)
		if ahead.end == stepAfter(step) {
			break // The schedule tells nothing from here on, perhaps because it follows scores.
		}
	}
	return step
}

// stretch is what is known of the values from some step on.
type stretch struct {
	held int64 // the answer of [Piecewise]
	end  int64 // the answer of [Monotonic], which is never the sooner of the two
}

// stretcher is a built-in schedule or curve. It gives both answers in one call, because a wrapper may
// need both from its inner schedule for either of its own, which would double the work at each level.
type stretcher interface{ stretchAt(step int64) stretch }

// stretchOf returns the stretch that starts at a step of any schedule.
func stretchOf(s Schedule, step int64) stretch {
	if builtIn, ok := s.(stretcher); ok {
		return builtIn.stretchAt(step)
	}
	known := flatUntil(stepAfter(step))
	if piecewise, ok := s.(Piecewise); ok {
		known = flatUntil(max(known.held, piecewise.HoldsUntil(step)))
	}
	if monotonic, ok := s.(Monotonic); ok {
		known.end = max(known.end, monotonic.MonotonicUntil(step))
	}
	return known
}

// flatUntil returns a stretch in which the value holds.
func flatUntil(end int64) stretch { return stretch{held: end, end: end} }

// slopeUntil returns a stretch in which the value may change at each step. It ends at the first of the turns that is after the step.
func slopeUntil(step int64, turns ...int64) stretch {
	slope := stretch{held: stepAfter(step), end: math.MaxInt64}
	for _, turn := range turns {
		if turn > step {
			slope.end = min(slope.end, turn)
		}
	}
	return slope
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

// stepAfter returns the next step, or the last one again.
func stepAfter(step int64) int64 { return addSteps(step, 1) }

// addSteps adds a count that is at least 0 to a step, and stops at [math.MaxInt64].
func addSteps(step, count int64) int64 { return min(step, math.MaxInt64-count) + count }
