package runs

import (
	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/schedules"
)

// Events returns the steps before the run's end at which the batch size or the
// sequence length changes, in order. Of a ramp with many stages it names the first and the last.
// A sampled run names its skips.
func (r *Run) Events() []schedules.Event {
	if r.IsSampled() {
		return mixing.Skips(r.sampled.p.Skips).Before(r.Steps()).Events() // The size of its steps varies throughout.
	}
	var events []schedules.Event
	var ramp rampStages
	var previous Batch
	for s := range r.timeline.changes(r.steps) {
		step := s.start.step
		switch {
		case step == 0:
		case r.timeline.isChange(step):
			events = append(events, ramp.events()...)
			ramp = rampStages{}
			events = append(events, changeEvents(step, previous, s.batch)...)
		default:
			ramp.add(s)
		}
		previous = s.batch
	}
	return append(events, ramp.events()...)
}

func changeEvents(step int64, before, after Batch) (events []schedules.Event) {
	if after.Size != before.Size {
		events = append(events, sizeEvent(step, after.Size))
	}
	if after.SeqLength != before.SeqLength {
		events = append(events, schedules.Event{Step: step, What: "the sequence length becomes " + wording.Thousands(after.SeqLength)})
	}
	return events
}

func sizeEvent(step, size int64) schedules.Event {
	return schedules.Event{Step: step, What: "the batch size becomes " + wording.Thousands(size)}
}

// fewStages is the number of a ramp's stages up to which each is an event.
const fewStages = 5

// rampStages gathers the changes of size that a schedule or a calculator makes, one after another.
type rampStages struct {
	kept  []segment // at most fewStages: the earliest, and then the latest
	count int64
}

func (r *rampStages) add(s segment) {
	r.kept = append(r.kept[:min(len(r.kept), fewStages-1)], s)
	r.count++
}

func (r *rampStages) events() (events []schedules.Event) {
	for _, s := range r.kept {
		events = append(events, sizeEvent(s.start.step, s.batch.Size))
	}
	if r.count <= fewStages {
		return events
	}
	first, last := events[0], events[fewStages-1]
	first.What += ", the first of " + wording.Thousands(r.count) + " changes"
	last.What += ", the last of them"
	return []schedules.Event{first, last}
}
