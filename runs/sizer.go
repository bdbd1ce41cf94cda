package runs

import (
	"errors"
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

// sizer gives the batch sizes of a run.
type sizer interface {
	// sizeAt returns the size of the step that has the given counts, and for how many steps it is sure to hold.
	sizeAt(at counts) (size, steps int64, err error)
}

// fixedSizer is one size for ever. It is 0 in a run that has no batch size.
type fixedSizer int64

func (s fixedSizer) sizeAt(counts) (size, steps int64, err error) {
	return int64(s), math.MaxInt64, nil
}

type scheduleSizer struct{ schedule schedules.Schedule }

func (s scheduleSizer) sizeAt(at counts) (size, steps int64, err error) {
	value, err := s.schedule.At(schedules.Progress{Step: at.step})
	if err != nil {
		return 0, 0, err
	}
	size, fits := tree.WholeNumber(max(1, math.Floor(value)))
	if !fits {
		return 0, 0, fmt.Errorf("the batch size %v overflows, or is no number", value)
	}
	return size, schedules.NextWholeChange(s.schedule, at.step) - at.step, nil
}

type calculatorSizer struct{ calculator microbatches.Calculator }

var errDecreases = errors.New("a run's batch must not decrease to fit the ranks, since resuming on other ranks would then rewrite the run's past")

func (s calculatorSizer) sizeAt(at counts) (size, steps int64, err error) {
	batch, err := s.calculator.At(at.samples)
	size = batch.GlobalSize
	switch indivisible, isIndivisible := errors.AsType[*microbatches.IndivisibleError](err); {
	case isIndivisible:
		size = indivisible.GlobalSize // The stage ran on other ranks, or will.
	case err != nil:
		return 0, 0, err
	case batch.RunningSize != size:
		return 0, 0, errDecreases
	}
	if size < 1 {
		return 0, 0, fmt.Errorf("the batch size is %d", size)
	}
	piecewise, ok := s.calculator.(microbatches.Piecewise)
	if !ok {
		return size, 1, nil
	}
	return size, stepcount.ToReach(piecewise.HoldsUntil(at.samples), at.samples, size), nil
}
