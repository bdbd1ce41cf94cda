package schedules

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/stepcount"
)

// Score is a recorded evaluation.
type Score struct {
	// Step is the first step that sees the score.
	Step  int64
	Value float64
}

// Replay gives the values that a schedule had in a run with recorded scores, in which each step saw the latest
// score at or before it. Its time grows with the number of scores, and not with the number of steps.
// It changes the state of a schedule that follows scores, so give it a new one. It is for one goroutine.
//
// Of the steps that it leaps over, it evaluates the first and the last that see each score, and those of the
// schedule's [Events]. An inner schedule that comes into use between two scores therefore sees the earlier one,
// provided that an event names the step at which it does. That fails only for a wrapper that does
// not tell its events, or past the number of events that [Events] returns.
//
// The zero Replay is not usable; call [NewReplay].
type Replay struct {
	schedule Schedule
	now      Progress // the step that was last asked for, with the latest score
	pending  []Score  // the scores that have not been observed yet
	events   []Event  // the events that have not been passed yet
}

// NewReplay returns a replay at step 0. The scores' steps must be at least 0 and increasing, and no value may be NaN.
func NewReplay(s Schedule, scores []Score) (*Replay, error) {
	if s == nil {
		return nil, errors.New("the schedule is nil")
	}
	for i, score := range scores {
		switch {
		case score.Step < 0:
			return nil, fmt.Errorf("a score's step must be at least 0, but one is %d", score.Step)
		case i > 0 && score.Step <= scores[i-1].Step:
			return nil, staleScore(score.Step, scores[i-1].Step)
		case math.IsNaN(score.Value):
			return nil, nanScore(score.Step)
		}
	}
	replay := &Replay{schedule: s, pending: slices.Clone(scores)}
	if len(scores) > 0 {
		replay.events = Events(s)
	}
	return replay, nil
}

// AdvanceTo moves on to a step, and returns the value there. A step before the one that was last asked for is an error.
func (r *Replay) AdvanceTo(step int64) (float64, error) {
	if step < 0 {
		return 0, stepcount.NegativeError(step)
	}
	if step < r.now.Step {
		return 0, fmt.Errorf("the replay is at step %d, and cannot go back to step %d", r.now.Step, step)
	}
	for len(r.pending) > 0 && r.pending[0].Step <= step {
		if err := r.observe(r.pending[0]); err != nil {
			return 0, err
		}
		r.pending = r.pending[1:]
	}
	if err := r.passEvents(step); err != nil {
		return 0, err
	}
	return r.leapTo(step)
}

// leapTo makes a step the current one, and returns the value there. The latest score stays.
func (r *Replay) leapTo(step int64) (float64, error) {
	r.now.Step = step
	return r.schedule.At(r.now)
}

// passEvents shows the latest score to the schedule at each event before end, since a part may be in use only from there.
func (r *Replay) passEvents(end int64) error {
	for ; len(r.events) > 0 && r.events[0].Step < end; r.events = r.events[1:] {
		if step := r.events[0].Step; r.now.HasScore && step > r.now.Step {
			if _, err := r.leapTo(step); err != nil {
				return err
			}
		}
	}
	return nil
}

// observe evaluates the events and the last step of the previous score, and then the first step of this one.
func (r *Replay) observe(score Score) error {
	if err := r.passEvents(score.Step); err != nil {
		return err
	}
	if r.now.HasScore && r.now.ScoreStep < score.Step {
		// An inner schedule that has come into use since the previous score arrived has yet to see that score.
		if _, err := r.leapTo(score.Step - 1); err != nil {
			return err
		}
	}
	r.now = r.now.WithScore(score.Step, score.Value)
	_, err := r.leapTo(score.Step)
	return err
}
