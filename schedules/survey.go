package schedules

import (
	"math"
	"slices"
	"sort"

	"github.com/regimen/regimen/registry"
)

// survey is what lint knows of a schedule's values in a span. It has asked for a bounded number of steps:
// both sides of each event, where the value changes course, and some steps spread over the span.
type survey struct {
	schedule Schedule
	steps    []int64 // sorted, from the span's first step to its last
	values   []float64
	// lastEvent is the step of the schedule's last event, which may lie outside the span. It is 0 if there is none.
	lastEvent int64
}

// surveyOf surveys a schedule. It returns nil if the span has no known end, or the values cannot be foreseen.
func surveyOf(s Schedule, span registry.Span) *survey {
	if !span.Bounded() || !isForeseeable(s) {
		return nil
	}
	events := Events(s)
	if len(events) >= mostEvents && !isFormula(s) {
		return nil // The list may have gaps, and only a formula is sure to keep its course in them.
	}
	v := &survey{schedule: s, steps: spreadSteps(span)}
	for _, event := range events {
		v.steps = append(v.steps, event.Step-1, event.Step)
		v.lastEvent = event.Step
	}
	v.steps = slices.DeleteFunc(v.steps, func(step int64) bool { return step < span.First || step >= span.End })
	slices.Sort(v.steps)
	v.steps = slices.Compact(v.steps)
	for _, step := range v.steps {
		value := v.at(step)
		if math.IsNaN(value) {
			return nil
		}
		v.values = append(v.values, value)
	}
	return v
}

// spreadSteps returns the ends of a span and some steps between them.
func spreadSteps(span registry.Span) []int64 {
	const count = 128
	length := span.End - span.First
	steps := []int64{span.First, span.End - 1}
	for i := range count {
		// Multiples of the golden ratio spread evenly, and never keep time with a wave.
		_, share := math.Modf(float64(i) * math.Phi)
		steps = append(steps, span.First+int64(share*float64(length)))
	}
	// A product can peak between its events, and early in a long run, where the steps above are too sparse.
	for distance := length / 2; distance > 0; distance /= 2 {
		steps = append(steps, span.First+distance)
	}
	return steps
}

func isFormula(s Schedule) bool { return curveOf(s) != nil }

// isForeseeable reports whether a schedule is quick to ask, names all its events, and cannot be raised by a score.
func isForeseeable(s Schedule) bool {
	if isFormula(s) {
		return true
	}
	const mostParts = 64
	parts := 0
	for part := range registry.Walk(s) {
		parts++
		_, eventful := part.(Eventful)
		if !eventful || parts > mostParts || mayRiseWithScores(part) {
			return false
		}
	}
	return parts > 0 && callsOf(s) <= mostParts
}

func mayRiseWithScores(part any) bool {
	switch s := part.(type) {
	case *plateau:
		return s.p.Scale > 1
	case *plateauV2:
		return false
	}
	_, stateful := part.(registry.Stateful)
	return stateful
}

func (v *survey) at(step int64) float64 { return valueOrNaN(v.schedule, step) }

func (v *survey) peak() float64 { return slices.Max(v.values) }

func (v *survey) final() float64 { return v.values[len(v.values)-1] }

// staysBelow reports whether the value never rises above a limit.
func (v *survey) staysBelow(limit float64) bool {
	if isFormula(v.schedule) || slices.Min(v.values) == v.peak() {
		return v.peak() <= limit
	}
	// The true peak of a combination may lie between the surveyed steps.
	const margin = 1.1
	return v.peak()*margin <= limit
}

// tailStart returns the first step from which every value passes a test. It returns the span's end if the last one fails.
func (v *survey) tailStart(passes func(value float64) bool) int64 {
	first := len(v.steps)
	for first > 0 && passes(v.values[first-1]) {
		first--
	}
	switch first {
	case 0:
		return v.steps[0]
	case len(v.steps):
		return v.steps[first-1] + 1
	}
	failing := v.steps[first-1]
	distance := sort.Search(int(v.steps[first]-failing), func(i int) bool { return passes(v.at(failing + int64(i))) })
	return failing + int64(distance)
}

// cuts returns how often the value drops from one level to a lower one. It returns 0 if the value ever slopes or rises.
func (v *survey) cuts() int {
	cuts := 0
	for i := 1; i < len(v.steps); i++ {
		if v.values[i] == v.values[i-1] {
			continue
		}
		isJump := v.steps[i] == v.steps[i-1]+1
		if !isJump || v.values[i] > v.values[i-1] {
			return 0
		}
		cuts++
	}
	return cuts
}
