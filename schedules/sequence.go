package schedules

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// SequenceV1Params are the parameters of [SequenceV1].
type SequenceV1Params struct {
	Schedules  []Schedule `toml:"schedules" validate:"min=1" doc:"The parts, in order. Each starts from its own step 0."`
	Boundaries []int64    `toml:"boundaries" validate:"dive,gte=0" doc:"The steps at which the second and later parts start: increasing, and one fewer than the parts."`
}

// SequenceV1 is torch's SequentialLR. A score reaches the part in use, with its step unchanged.
var SequenceV1 = registry.Register(Registry, "sequence.v1", "Several schedules, one after another.",
	newSequence, registry.Pure(),
	registry.Example(`schedules = [{ "@schedules" = "linear.v1", start = 0, stop = 1e-3, steps = 200 }, 5e-4]
boundaries = [600]`))

// Validate checks the boundaries against each other and the parts.
func (p SequenceV1Params) Validate() error {
	if len(p.Boundaries) != len(p.Schedules)-1 {
		return registry.ParamErrorf("boundaries", "%d schedules need %d, but there are %d",
			len(p.Schedules), len(p.Schedules)-1, len(p.Boundaries))
	}
	for i := 1; i < len(p.Boundaries); i++ {
		if p.Boundaries[i] <= p.Boundaries[i-1] {
			return registry.ParamErrorf("boundaries", "they must be increasing, but %d follows %d",
				p.Boundaries[i], p.Boundaries[i-1])
		}
	}
	return nil
}

type sequence struct {
	wrapper[SequenceV1Params]
	starts []int64 // the first step of each part
}

func newSequence(p SequenceV1Params) (Schedule, error) {
	starts := append([]int64{0}, p.Boundaries...)
	return &sequence{wrapper: wrap(p, p.Schedules...), starts: starts}, nil
}

func (s *sequence) At(p Progress) (float64, error) {
	if p.Step < 0 {
		return 0, stepcount.NegativeError(p.Step)
	}
	part := passed(s.starts, p.Step) - 1
	p.Step -= s.starts[part]
	return ask(s.p.Schedules[part], p)
}

func (s *sequence) HoldsUntil(step int64) int64 { return s.stretchAt(step).held }

func (s *sequence) MonotonicUntil(step int64) int64 { return s.stretchAt(step).end }

func (s *sequence) stretchAt(step int64) stretch {
	part := passed(s.starts, step) - 1
	start := s.starts[part]
	end := int64(math.MaxInt64)
	if part+1 < len(s.starts) {
		end = s.starts[part+1]
	}
	inner := stretchOf(s.p.Schedules[part], step-start)
	return stretch{held: min(addSteps(inner.held, start), end), end: min(addSteps(inner.end, start), end)}
}

func (s *sequence) Events() []Event { return s.events.get(s.findEvents) }

func (s *sequence) findEvents() []Event {
	var events []Event
	last := len(s.starts) - 1
	// Once the list is full, only its last event can still change, and that belongs to the last part.
	for part := 0; part < last && len(events) < mostEvents; part++ {
		events = append(events, s.eventsOfPart(part)...)
	}
	return append(events, s.eventsOfPart(last)...)
}

// eventsOfPart returns the start of a part, and those of the part's events that come before the next part starts.
func (s *sequence) eventsOfPart(part int) []Event {
	start := s.starts[part]
	lastStep := int64(math.MaxInt64)
	if part+1 < len(s.starts) {
		lastStep = s.starts[part+1] - 1
	}
	var events []Event
	if start > 0 {
		events = append(events, Event{Step: start, What: fmt.Sprintf("part %d of the sequence begins", part+1)})
	}
	for _, event := range Events(s.p.Schedules[part]) {
		if event.Step <= lastStep-start {
			event.Step += start
			events = append(events, event)
		}
	}
	return events
}

func (s *sequence) Lint(pass *registry.Pass) {
	lintUnreached(pass, "boundaries", "boundary", s.p.Boundaries)
	for part, start := range s.starts {
		if pass.Span.Bounded() && start >= pass.Span.End {
			pass.Descend(partKey(part), withoutBounds(pass.Span))
			continue
		}
		s.lintPart(pass, part)
	}
}

func partKey(part int) string { return fmt.Sprintf("schedules.%d", part) }

// lintPart hands a part the steps that it will be asked for, counted from the part's own step 0.
func (s *sequence) lintPart(pass *registry.Pass, part int) {
	start := s.starts[part]
	hasNext := part+1 < len(s.starts)
	span := pass.Span
	if hasNext && warmsUpFor(s.p.Schedules[part], s.starts[part+1]-start) {
		span = mute(span, diag.WarmupTooLong) // The decay is left to the later parts.
	}
	isSkipped := hasNext && s.starts[part+1] <= span.First
	if span.Bounded() || isSkipped {
		switch {
		case hasNext && s.starts[part+1] < span.End:
			span.End = s.starts[part+1]
		case hasNext:
			// The run ends in this part, which the warning about the unreached boundary has said already.
			span = mute(span, diag.WarmupTooLong, endsLate)
		}
		span.End -= start
	}
	span.First = max(0, span.First-start)
	span.Offset += start
	param := partKey(part)
	pass.Descend(param, span)

	if span.End == registry.Endless && hasNext {
		// The next boundary cuts the part short in any run. Whether the run lasts until then is unknown.
		span.End = s.starts[part+1] - start
		pass.Descend(param, mute(span, negativeValue, diag.EndsEarly))
	}
}

// warmsUpFor reports whether a schedule that could also decay reaches its peak after just so many steps.
func warmsUpFor(s Schedule, steps int64) bool {
	switch p := curveOf(s).(type) {
	case WarmupLinearV1Params:
		return p.WarmupSteps == steps
	case InverseSqrtV1Params:
		return p.WarmupSteps == steps
	case WarmupCosineV1Params:
		return p.WarmupSteps == steps && p.TotalSteps >= steps
	case WarmupPolynomialV1Params:
		return p.WarmupSteps == steps && p.TotalSteps >= steps
	case WarmupStableDecayV1Params:
		return p.WarmupSteps == steps && p.TotalSteps >= steps
	}
	return false
}
