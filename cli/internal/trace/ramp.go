package trace

import (
	"errors"
	"fmt"
	"math"

	"github.com/regimen/regimen/schedules/microbatches"
)

// Ramp follows a calculator through a run in which each step consumes its running size.
type Ramp struct {
	Calculator     microbatches.Calculator
	Step, Consumed int64
}

// At moves on to a step, and returns its batch.
func (r *Ramp) At(step int64) (microbatches.Batch, error) {
	for {
		batch, holds, err := r.current()
		if err != nil || r.Step >= step {
			return batch, err
		}
		steps := min(holds, step-r.Step)
		if steps > (math.MaxInt64-r.Consumed)/batch.RunningSize {
			return batch, errors.New("the consumed samples overflow")
		}
		r.Step, r.Consumed = r.Step+steps, r.Consumed+steps*batch.RunningSize
	}
}

// current returns the batch of the current step, and for how many steps it is sure to hold.
func (r *Ramp) current() (batch microbatches.Batch, holds int64, err error) {
	if batch, err = r.Calculator.At(r.Consumed); err == nil && batch.RunningSize < 1 {
		err = fmt.Errorf("the running size is %d", batch.RunningSize)
	}
	if err != nil {
		return batch, 0, fmt.Errorf("at step %d: %w", r.Step, err)
	}
	if piecewise, ok := r.Calculator.(microbatches.Piecewise); ok {
		return batch, max(0, piecewise.HoldsUntil(r.Consumed)-r.Consumed-1)/batch.RunningSize + 1, nil
	}
	return batch, 1, nil
}

// Changes returns the steps before end at which the batch changes, the first that fails included. It leaves r where it is.
func (r *Ramp) Changes(end int64) (steps []int64) {
	const mostLeaps = 10_000_000
	var last microbatches.Batch
	for scout, leaps := *r, 0; leaps < mostLeaps; leaps++ {
		batch, holds, err := scout.current()
		if batch != last || err != nil {
			steps, last = append(steps, scout.Step), batch
		}
		if err != nil || holds >= end-scout.Step || holds > (math.MaxInt64-scout.Consumed)/batch.RunningSize-1 {
			break
		}
		scout.Step, scout.Consumed = scout.Step+holds, scout.Consumed+holds*batch.RunningSize
	}
	return steps
}
