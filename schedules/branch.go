package schedules

import (
	"errors"
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// BranchV1Params are the parameters of [BranchV1].
type BranchV1Params struct {
	Schedule Schedule  `toml:"schedule" doc:"The schedule of the steps before at."`
	At       int64     `toml:"at" validate:"gte=0" doc:"The first step that may differ from the schedule."`
	Phases   []PhaseV1 `toml:"phases,optional" doc:"Phases that start from the schedule's value at that step. Their until counts from step 0. Either this or scale is given."`
	Scale    *float64  `toml:"scale" validate:"finite,gte=0" doc:"The factor for the schedule from that step on."`
}

// BranchV1 changes a schedule from a step on, and leaves its past as it was. With phases, no score from after that step
// reaches the schedule. The saved state of a block inside it keeps the name that it had without the branch.
var BranchV1 = registry.Register(Registry, "branch.v1", "A schedule that takes another course from a step on, as for a cooldown.",
	newBranch, registry.Pure(),
	registry.Example(`schedule = 1e-3
at = 800
phases = [{ until = 1000, to = 0, shape = "sqrt" }]`))

// Validate checks that there is one course, and that its phases do not end before it starts.
func (p BranchV1Params) Validate() error {
	switch {
	case (len(p.Phases) == 0) == (p.Scale == nil):
		return errors.New("exactly one of phases and scale is needed")
	case p.Scale == nil && p.Phases[0].Until < p.At:
		return registry.ParamErrorf(phaseKey(0, "until"),
			"%d is before at = %d: until is the step at which a phase ends, counted from step 0, and not its length", p.Phases[0].Until, p.At)
	}
	return nil
}

type branch struct {
	wrapper[BranchV1Params]
	// settled has the phases, if there are some and no score can change the value that they start from.
	settled *phases
	// plateaus are those inside the schedule, if there are phases.
	plateaus []scored
}

type scored interface{ lastScoreStep() int64 }

func newBranch(p BranchV1Params) (Schedule, error) {
	s := &branch{wrapper: wrap(p, p.Schedule)}
	if p.Scale != nil {
		return s, nil
	}
	course, err := s.phasesAfter(Progress{})
	if err != nil {
		return nil, registry.ParamErrorf("schedule", "%w", err)
	}
	for part := range registry.Walk(p.Schedule) {
		if plateau, ok := part.(scored); ok {
			s.plateaus = append(s.plateaus, plateau)
		}
	}
	if !registry.HasState(p.Schedule) {
		s.settled = course
	}
	return s, course.validate()
}

// phasesAfter returns the phases as they are once the schedule has seen the score of p.
func (s *branch) phasesAfter(p Progress) (*phases, error) {
	if s.settled != nil {
		return s.settled, nil
	}
	p.Step = s.p.At
	start, err := ask(s.p.Schedule, p)
	return phasesFrom(s.p.At, PhasesV1Params{Start: start, Phases: s.p.Phases}), err
}

func (s *branch) At(p Progress) (float64, error) {
	if p.Step < 0 {
		return 0, stepcount.NegativeError(p.Step)
	}
	if s.p.Scale == nil && p.ScoreStep > s.p.At {
		p = Progress{Step: p.Step}
	}
	if p.Step >= s.p.At && s.p.Scale == nil {
		for _, plateau := range s.plateaus {
			if step := plateau.lastScoreStep(); step > s.p.At {
				return 0, fmt.Errorf("the branch is at step %d, but its schedule has had a score from step %d, so its value at the branch "+
					"is lost; branch at that step or later, or resume from an earlier checkpoint", s.p.At, step)
			}
		}
		course, err := s.phasesAfter(p)
		if err != nil {
			return 0, err
		}
		return finite(course.at(p.Step), p.Step)
	}
	value, err := ask(s.p.Schedule, p)
	if err != nil || p.Step < s.p.At {
		return value, err
	}
	return finite(value**s.p.Scale, p.Step)
}

func (s *branch) HoldsUntil(step int64) int64 { return s.stretchAt(step).held }

func (s *branch) MonotonicUntil(step int64) int64 { return s.stretchAt(step).end }

func (s *branch) stretchAt(step int64) stretch {
	end := int64(math.MaxInt64)
	switch {
	case step < s.p.At:
		end = s.p.At
	case s.settled != nil:
		return s.settled.stretchAt(step)
	case s.p.Scale == nil:
		return flatUntil(stepAfter(step))
	}
	inner := stretchOf(s.p.Schedule, step)
	return stretch{held: min(inner.held, end), end: min(inner.end, end)}
}

func (s *branch) Events() []Event { return s.events.get(s.findEvents) }

func (s *branch) findEvents() []Event {
	var events []Event
	for _, event := range Events(s.p.Schedule) {
		if event.Step < s.p.At || s.p.Scale != nil {
			events = append(events, event)
		}
	}
	events = append(events, Event{Step: s.p.At, What: "the branch begins"})
	if s.p.Scale != nil {
		return events
	}
	course, _ := s.phasesAfter(Progress{}) // The constructor has asked the same.
	return append(events, course.events()...)
}

func (s *branch) Lint(pass *registry.Pass) {
	span := pass.Span
	isReached := !span.Bounded() || s.p.At < span.End
	switch {
	case !isReached:
		warnf(pass, diag.NeverReached, "at", "lower at, or train for longer",
			"the schedule is used %s, so the branch at %s is never reached", usedFor(pass), stepName(pass, s.p.At))
	case s.p.Scale == nil:
		if course, _ := s.phasesAfter(Progress{}); course.params.Start >= 0 {
			later := *pass
			later.Span.First = max(span.First, s.p.At)
			course.lint(&later)
		}
		// The schedule is cut short on purpose, and its past cannot be mended.
		span = mute(span, diag.WarmupTooLong, diag.NeverReached, endsLate)
		span.End = min(span.End, s.p.At)
	case *s.p.Scale == 1:
		warnf(pass, diag.NoEffect, "scale", "change scale, or use the inner schedule without branch.v1",
			"scale = 1 has no effect, since it leaves the schedule as it is")
	}
	pass.Descend("schedule", span)
}
