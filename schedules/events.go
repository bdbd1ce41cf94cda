package schedules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/catalog/described"
)

// Event is a step at which a schedule changes course.
type Event struct {
	// Step is counted as the schedule itself counts steps: it is what [Progress] would hold.
	Step int64
	// What is a short phrase for people, such as "the warm-up ends". Its wording may change,
	// so a program must not read facts from it. It is empty if the event is only a guess.
	What string
}

// Eventful is an object, such as a schedule, a run or a mixture, that knows its events.
// Callers use [Events], which works on any schedule.
type Eventful interface {
	// Events returns the events in any order, and the same ones at every call. A wave names only its first turn.
	//
	// A wrapper includes the [Events] of its inner schedules, moved to its own steps, and leaves out those at
	// steps that it never asks for. A wrapper of several schedules should work the list out only once, since
	// sharing can lead to it by exponentially many paths.
	Events() []Event
}

// Events returns the events of a schedule, sorted by step and without repeats, in a slice that the caller may keep.
// Of more than 1,000 events, it returns the first 999 and the last.
//
// For a schedule that is not [Eventful] it guesses, and leaves [Event.What] empty. The guesses are the
// positive integer parameters that the schedule tells through [registry.Described], and the steps
// of its inner schedules' events.
func Events(s Schedule) []Event {
	if eventful, ok := s.(Eventful); ok {
		return tidyEvents(eventful.Events())
	}
	return guessEvents(s)
}

func guessEvents(s Schedule) []Event {
	var guesses []Event
	guess := func(step int64) {
		if step > 0 {
			guesses = append(guesses, Event{Step: step})
		}
	}
	described.Walk(s, func(part any) (lookInside bool) {
		if eventful, ok := part.(Eventful); ok {
			// These are guesses too, because the wrapper around this part may move its steps.
			for _, event := range eventful.Events() {
				guess(event.Step)
			}
			return false
		}
		for _, integer := range described.Integers(part) {
			guess(integer)
		}
		return true
	})
	return tidyEvents(guesses)
}

// mostEvents bounds a list of events, which sharing could otherwise double at each level of a config.
const mostEvents = 1000

// tidyEvents returns a new slice that keeps the promises of [Events]. Events of one step stay in their order.
func tidyEvents(events []Event) []Event {
	sorted := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Step < 0 })
	slices.SortStableFunc(sorted, func(a, b Event) int { return cmp.Compare(a.Step, b.Step) })
	var kept []Event
	seen := map[Event]bool{}
	for i, event := range sorted {
		hasRoom := len(kept) < mostEvents-1 || i == len(sorted)-1
		if hasRoom && !seen[event] {
			seen[event] = true
			kept = append(kept, event)
		}
	}
	return kept
}

// eventCache lets a schedule work out its events once, when they are first asked for.
type eventCache struct {
	once   sync.Once
	events []Event
}

func (c *eventCache) get(find func() []Event) []Event {
	c.once.Do(func() { c.events = tidyEvents(find()) })
	return slices.Clone(c.events)
}

// The phrases that several built-in schedules use.
const (
	warmupEnds    = "the warm-up ends"
	decayBegins   = "the decay begins"
	decayEnds     = "the decay ends"
	valueIsCut    = "the value is cut"
	valueIsRaised = "the value is raised"
)

// riseAndFall returns the events of a schedule that warms up from step 0, and later decays.
// It leaves out a warm-up of no steps, and a decay for which the warm-up leaves no time.
func riseAndFall(warmupEnd, decayStart, decayEnd int64) []Event {
	var events []Event
	if warmupEnd > 0 {
		events = append(events, Event{Step: warmupEnd, What: warmupEnds})
	}
	if decayEnd > max(warmupEnd, 0) {
		events = append(events,
			Event{Step: max(decayStart, warmupEnd, 0), What: decayBegins},
			Event{Step: decayEnd, What: decayEnds})
	}
	return events
}

// Wave is a [Schedule] that may rise and fall again and again. A tool that shows only some steps of
// a wave picks uneven ones, since evenly spaced steps could all meet the wave at the same height.
type Wave interface {
	// IsWave reports whether the schedule itself repeats. A wrapper need not answer for its inner schedules.
	IsWave() bool
}

// HasWave reports whether a schedule, or any that [registry.Walk] finds inside it, is a wave.
// A schedule that does not implement [Wave] is guessed to be one if it has a parameter named "period".
func HasWave(s Schedule) bool {
	return hasPart(s, func(part any) bool {
		if wave, ok := part.(Wave); ok {
			return wave.IsWave()
		}
		return described.HasParam(part, "period")
	})
}
