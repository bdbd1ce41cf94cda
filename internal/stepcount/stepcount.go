// Package stepcount has the arithmetic and the checks that schedules, ramps, runs and mixtures share for counting steps.
package stepcount

import "fmt"

// ToReach returns how many steps, which each consume perStep, take a count from where it is to at least a target.
// The count is at least 0, and perStep is at least 1.
func ToReach(target, count, perStep int64) int64 {
	if target <= count {
		return 0
	}
	return (target-count-1)/perStep + 1
}

// NegativeError returns the error for a step that is below 0.
func NegativeError(step int64) error {
	return fmt.Errorf("the step must be at least 0, but is %d", step)
}
