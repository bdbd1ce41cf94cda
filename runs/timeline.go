package runs

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/regimen/regimen/internal/stepcount"
)

// counts is what the steps before a step consumed.
type counts struct{ step, samples, tokens int64 }

func (c counts) of(unit Unit) int64 {
	if unit == Tokens {
		return c.tokens
	}
	return c.samples
}

// segment is a stretch of steps that all have one batch. None of its counts overflows.
type segment struct {
	start counts
	end   int64 // the step after its last
	batch Batch
	// number is its position among all the segments of the timeline.
	number int
}

// at returns the counts at a step from the segment's start up to and including its end.
func (s segment) at(step int64) counts {
	samples := (step - s.start.step) * s.batch.Size
	return counts{step: step, samples: s.start.samples + samples, tokens: s.start.tokens + samples*s.batch.SeqLength}
}

// phase is what holds from the start of the run, or from one of its changes, until the next change.
type phase struct {
	step      int64
	sizes     sizer
	seqLength int64
}

// timeline divides a run into segments. It works them out in order, and only as far as it is asked.
type timeline struct {
	phases []phase // fixed once the run is built

	mu sync.Mutex
	// marks has every segment whose number is a multiple of spacing, up to the frontier. A question is answered by walking on
	// from the mark before it. The spacing doubles whenever there are too many marks, which bounds the memory.
	marks    []segment
	spacing  int
	frontier segment
}

const (
	mostSegments = 10_000_000
	mostMarks    = 1 << 16
)

func newTimeline(sizes sizer, seqLength int64) *timeline {
	return &timeline{phases: []phase{{sizes: sizes, seqLength: seqLength}}, spacing: 1}
}

// lastChange returns the step of the latest change, or 0.
func (t *timeline) lastChange() int64 { return t.phases[len(t.phases)-1].step }

// addChange starts a phase at a step that is not before the last change. What is 0 in batch stays as it was.
func (t *timeline) addChange(step int64, batch Batch) {
	next := t.phases[len(t.phases)-1]
	next.step = step
	next.seqLength = cmp.Or(batch.SeqLength, next.seqLength)
	if batch.Size > 0 {
		next.sizes = fixedSizer(batch.Size)
	}
	t.phases = append(t.phases, next)

	// The segments that reach past the step were worked out without the change.
	kept := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].end > step })
	t.marks = t.marks[:kept]
	if kept > 0 {
		t.frontier = t.marks[kept-1]
	}
}

func (t *timeline) countsAt(step int64) (counts, error) {
	s, err := t.first(func(s segment) bool { return step <= s.end })
	return s.at(step), err
}

func (t *timeline) segmentOf(step int64) (segment, error) {
	return t.first(func(s segment) bool { return step < s.end })
}

// firstStepWith returns the first step at which the count of samples or of tokens is at least count.
func (t *timeline) firstStepWith(unit Unit, count int64) (int64, error) {
	s, err := t.first(func(s segment) bool { return s.at(s.end).of(unit) >= count })
	if err != nil {
		return 0, err
	}
	perStep := s.batch.Size
	if unit == Tokens {
		perStep *= s.batch.SeqLength
	}
	return s.start.step + stepcount.ToReach(count, s.start.of(unit), perStep), nil
}

// first returns the first segment that reaches what is sought. Every segment after that one must reach it too.
func (t *timeline) first(reaches func(segment) bool) (segment, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.marks) == 0 {
		s, err := t.segmentFrom(counts{})
		if err != nil {
			return segment{}, err
		}
		t.advanceTo(s)
	}
	for !reaches(t.frontier) {
		s, err := t.after(t.frontier)
		if err != nil {
			return segment{}, err
		}
		t.advanceTo(s)
	}
	i := sort.Search(len(t.marks), func(i int) bool { return reaches(t.marks[i]) })
	if i == 0 || t.spacing == 1 {
		return t.marks[i], nil
	}
	s := t.marks[i-1]
	for !reaches(s) {
		var err error
		s, err = t.after(s)
		if err != nil {
			return segment{}, err
		}
	}
	return s, nil
}

func (t *timeline) advanceTo(s segment) {
	t.frontier = s
	if s.number%t.spacing != 0 {
		return
	}
	t.marks = append(t.marks, s)
	if len(t.marks) > mostMarks {
		t.spacing *= 2
		t.marks = slices.DeleteFunc(t.marks, func(mark segment) bool { return mark.number%t.spacing != 0 })
	}
}

// after returns the segment that follows s.
func (t *timeline) after(s segment) (segment, error) {
	if s.number >= mostSegments {
		return segment{}, fmt.Errorf("by step %d the batch size has changed, or could have, more than ten million times, which is too many to count", s.end)
	}
	next, err := t.segmentFrom(s.at(s.end))
	next.number = s.number + 1
	return next, err
}

// segmentFrom returns the longest segment that is known to start with the given counts.
func (t *timeline) segmentFrom(start counts) (segment, error) {
	next := sort.Search(len(t.phases), func(i int) bool { return t.phases[i].step > start.step })
	current := t.phases[next-1]
	size, steps, err := current.sizes.sizeAt(start)
	if err != nil {
		return segment{}, fmt.Errorf("the batch size at step %d: %w", start.step, err)
	}
	steps = max(1, steps)
	if next < len(t.phases) {
		steps = min(steps, t.phases[next].step-start.step)
	}
	batch := Batch{Size: size, SeqLength: current.seqLength}
	room, limiting := roomFor(start, batch)
	if room == 0 {
		return segment{}, overflow(limiting)
	}
	return segment{start: start, end: start.step + min(steps, room), batch: batch}, nil
}

// roomFor returns how many steps of a batch can follow some counts until one of those overflows, and which that is.
func roomFor(start counts, batch Batch) (steps int64, limiting Unit) {
	if batch.Size == 0 {
		return math.MaxInt64 - start.step, Steps
	}
	if batch.SeqLength == 0 {
		return (math.MaxInt64 - start.samples) / batch.Size, Samples
	}
	return (math.MaxInt64 - start.tokens) / batch.SeqLength / batch.Size, Tokens
}

// changes yields the first segment, and each later one before a step whose batch differs from the one before. It stops at an error.
func (t *timeline) changes(end int64) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		var previous Batch
		s, err := t.segmentFrom(counts{})
		for err == nil {
			if s.batch != previous && !yield(s) {
				return
			}
			if s.end >= end {
				return
			}
			previous = s.batch
			s, err = t.after(s)
		}
	}
}

// isChange reports whether one of the run's changes happens at a step.
func (t *timeline) isChange(step int64) bool {
	_, found := slices.BinarySearchFunc(t.phases[1:], step, func(p phase, step int64) int { return cmp.Compare(p.step, step) })
	return found
}
