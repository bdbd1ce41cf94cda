package schedules

import (
	"fmt"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// LintBatchSize judges a schedule that is used as a batch size, and descends into it with the rules for rates muted.
// A component calls it from its Lint method in place of pass.Descend. The param is the key that holds the schedule.
func LintBatchSize(pass *registry.Pass, param string, size Schedule) {
	span := pass.Span
	if peak, isRate := peakOfRate(size, span); isRate {
		pass.Report(registry.Warning{
			Code:    diag.NoEffect,
			Param:   param,
			Message: fmt.Sprintf("%s peaks at %.3g, so every batch has one sample", param, peak),
			Hint:    "this looks like a learning rate: give " + param + " a number of samples",
		})
		span = withoutBounds(span) // The lengths of the wrong schedule are beside the point.
	}
	span.Muted = []string{negativeValue, diag.EndsEarly} // A batch has at least one sample.
	if hasMilestones(size) {
		span.Muted = append(span.Muted, wrongDirection) // A batch size is meant to grow at its milestones.
	}
	pass.Descend(param, span)
}

// peakOfRate reports whether a schedule stays below one sample, but for touching 1 at its peak, and returns that peak.
func peakOfRate(s Schedule, span registry.Span) (peak float64, isRate bool) {
	for part := range registry.Walk(s) {
		if _, ok := part.(Eventful); !ok {
			return 0, false // It could rise at any step.
		}
	}
	const mostProbed = 64
	events := Events(s)
	if span.End <= span.First || len(events) > mostProbed {
		return 0, false
	}
	steps := []int64{span.First, span.End - 1}
	// A product can peak between its events.
	previous := span.First
	for _, event := range events {
		steps = append(steps, previous+(event.Step-previous)/2, max(0, event.Step-1), event.Step)
		previous = event.Step
	}
	for _, step := range steps {
		value, err := s.At(Progress{Step: step})
		if err != nil || value > 1 {
			return 0, false
		}
		peak = max(peak, value)
		isRate = isRate || value < 1
	}
	return peak, isRate
}
