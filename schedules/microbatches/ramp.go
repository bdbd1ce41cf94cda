package microbatches

import (
	"errors"
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/stepcount"
)

// Ramp follows a calculator through a run in which every step consumes its running size. It is a [Tracker]
// that also counts steps, and leaps over those that have the same batch. If the calculator is [Piecewise],
// its time therefore grows with the number of stages, and not with the number of steps.
//
// A ramp only moves forwards, but a copy of one moves on its own. It is for one goroutine.
// The zero Ramp is not usable; call [NewRamp].
type Ramp struct {
	tracker Tracker
	step    int64
	// holdsFor is how many steps, the current one included, are sure to have the current batch.
	holdsFor int64
	// failure is why the current step has no batch. The ramp cannot pass such a step.
	failure error
	// skipped counts the stages that the ramp has gone through on its way to a step in a later one.
	skipped int
}

// mostSkipped is as many stages as a ramp can go through in a second or two.
const mostSkipped = 20_000_000

// NewRamp returns a ramp at a step that starts with so many samples consumed. Both numbers are 0 at the start of a run.
// If that step has no batch, [Ramp.AdvanceTo] returns the error.
func NewRamp(c Calculator, step, consumed int64) *Ramp {
	r := &Ramp{tracker: Tracker{calculator: c}}
	r.moveTo(step, consumed)
	return r
}

// AdvanceTo moves on to a step, and returns its batch. If a step on the way has no batch, the ramp stops
// there and the error names that step. A step before the current one is an error too.
// AdvanceTo also fails once the ramp has leapt over 20 million stages of a [Piecewise] calculator.
func (r *Ramp) AdvanceTo(step int64) (Batch, error) {
	if step < r.step {
		return Batch{}, fmt.Errorf("the ramp is at step %d, and cannot go back to step %d", r.step, step)
	}
	_, piecewise := r.tracker.calculator.(Piecewise)
	for r.failure == nil && r.step < step {
		if piecewise && r.holdsFor < step-r.step {
			if r.skipped == mostSkipped {
				return Batch{}, fmt.Errorf("step %d is too far to work out: the batch changes over %d times by step %d; "+
					"ask for earlier steps, or use fewer stages", step, mostSkipped, r.step)
			}
			r.skipped++
		}
		if err := r.leap(min(r.holdsFor, step-r.step)); err != nil {
			return Batch{}, err
		}
	}
	if r.failure != nil {
		return Batch{}, fmt.Errorf("at step %d: %w", r.step, r.failure)
	}
	return r.tracker.Batch(), nil
}

// Step returns the current step.
func (r *Ramp) Step() int64 { return r.step }

// Consumed returns the samples consumed before the current step.
func (r *Ramp) Consumed() int64 { return r.tracker.Consumed() }

// NextChange returns the first step after the current one whose batch may be another. It returns
// [math.MaxInt64] if the ramp cannot get to such a step: the batch holds for ever, or the current step has none.
func (r *Ramp) NextChange() int64 {
	if r.failure != nil || r.holdsFor > math.MaxInt64-r.step {
		return math.MaxInt64
	}
	consumed, ok := r.tracker.consumedAfter(r.holdsFor)
	// A calculator says "for ever" with the greatest count, which some batch sizes reach exactly.
	if !ok || consumed == math.MaxInt64 {
		return math.MaxInt64
	}
	return r.step + r.holdsFor
}

// leap consumes the current batch for some steps, which are at most holdsFor.
func (r *Ramp) leap(steps int64) error {
	consumed, ok := r.tracker.consumedAfter(steps)
	if !ok {
		return errors.New("the consumed samples overflow")
	}
	r.moveTo(r.step+steps, consumed)
	return nil
}

func (r *Ramp) moveTo(step, consumed int64) {
	r.step = step
	r.tracker.consumed = consumed // The count holds even if the step has no batch.
	if step < 0 || consumed < 0 {
		r.failure = fmt.Errorf("the step and the %d consumed samples must both be at least 0", consumed)
		return
	}
	r.failure = r.tracker.Update(consumed)
	if r.failure != nil {
		return
	}
	size := r.tracker.Batch().RunningSize
	if size < 1 {
		r.failure = fmt.Errorf("the running size is %d", size)
		return
	}
	r.holdsFor = 1
	if piecewise, ok := r.tracker.calculator.(Piecewise); ok {
		r.holdsFor = max(1, stepcount.ToReach(piecewise.HoldsUntil(consumed), consumed, size))
	}
}
