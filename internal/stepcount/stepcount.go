// Package stepcount has the arithmetic and the checks that schedules, ramps, runs and mixtures share for counting steps.
package stepcount
