package serve

import (
	"fmt"
	"math"
)

// longestBlock is the most steps that one request may ask for.
const longestBlock = 1 << 16

// stepRange names an object, and a block of consecutive steps for which a client fetches its values at once.
type stepRange struct {
	pathParams
	Start int64 `json:"start"`
	Count int64 `json:"count"`
}

// fetchAhead returns the values of a range of steps. The client needs only the first of them yet, so a later
// step that fails just ends the block. The client gets that failure if it asks for a block that starts there.
func fetchAhead[T any](steps stepRange, at func(step int64) (T, error)) ([]T, error) {
	if steps.Start < 0 || steps.Count < 1 || steps.Count > longestBlock {
		return nil, fmt.Errorf("a block must have 1 to %d steps from step 0 on, but has %d from step %d",
			longestBlock, steps.Count, steps.Start)
	}
	first, err := at(steps.Start)
	if err != nil {
		return nil, err
	}
	values := append(make([]T, 0, steps.Count), first)
	further := min(steps.Count-1, math.MaxInt64-steps.Start)
	for offset := range further {
		value, ok := attempt(at, steps.Start+1+offset)
		if !ok {
			break
		}
		values = append(values, value)
	}
	return values, nil
}

// attempt returns the value at a step, and false if asking for it gave an error or a panic.
func attempt[T any](at func(step int64) (T, error), step int64) (value T, ok bool) {
	defer func() { _ = recover() }() // After a panic, ok is still false.
	value, err := at(step)
	return value, err == nil
}
