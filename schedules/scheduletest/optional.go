package scheduletest

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/schedules"
)

// This file checks the optional interfaces of package schedules.

func checkEvents(a, b schedules.Schedule) error {
	eventful, ok := a.(schedules.Eventful)
	if !ok {
		return nil
	}
	for _, event := range eventful.Events() {
		if event.Step < 0 {
			return fmt.Errorf("the event %q is at the negative step %d", event.What, event.Step)
		}
	}
	if !slices.Equal(schedules.Events(a), schedules.Events(b)) {
		return errors.New("two instances give different events")
	}
	return nil
}

func checkPieces(s, _ schedules.Schedule) error {
	piecewise, ok := s.(schedules.Piecewise)
	if !ok {
		return nil
	}
	all, err := values(s, 0, runLength, progress)
	if err != nil {
		return err
	}
	nextChange := int64(runLength)
	for step := int64(runLength - 1); step >= 0; step-- {
		until := piecewise.HoldsUntil(step)
		if until <= step {
			return fmt.Errorf("HoldsUntil(%d) is %d, which is no later step", step, until)
		}
		if min(until, runLength) > nextChange {
			return fmt.Errorf("HoldsUntil(%d) is %d, but the value changes at step %d", step, until, nextChange)
		}
		if step > 0 && all[step] != all[step-1] {
			nextChange = step
		}
	}
	return nil
}

func checkStretches(s, _ schedules.Schedule) error {
	monotonic, ok := s.(schedules.Monotonic)
	if !ok {
		return nil
	}
	all, err := values(s, 0, runLength, progress)
	if err != nil {
		return err
	}
	// These are the first steps after the one in hand whose value is above, and below, that of the step before.
	nextRise := int64(runLength)
	nextFall := int64(runLength)
	for step := int64(runLength - 1); step >= 0; step-- {
		until := monotonic.MonotonicUntil(step)
		if until <= step {
			return fmt.Errorf("MonotonicUntil(%d) is %d, which is no later step", step, until)
		}
		if min(until, runLength) > max(nextRise, nextFall) {
			return fmt.Errorf("MonotonicUntil(%d) is %d, but the value rises at step %d and falls at step %d", step, until, nextRise, nextFall)
		}
		if step == 0 {
			break
		}
		const rounding = 1e-14
		change := all[step] - all[step-1]
		noise := rounding * math.Abs(all[step])
		switch {
		case change > noise:
			nextRise = step
		case change < -noise:
			nextFall = step
		}
	}
	return nil
}
