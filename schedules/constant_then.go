package schedules

import (
	"math"
	"slices"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// ConstantThenV1Params are the parameters of [ConstantThenV1].
type ConstantThenV1Params struct {
	Rate     float64  `toml:"rate" validate:"finite" doc:"The value during the constant phase."`
	Steps    int64    `toml:"steps" validate:"gte=0" doc:"Length of the constant phase."`
	Schedule Schedule `toml:"schedule" doc:"What follows. It gets the absolute step, and no scores during the constant phase."`
}

// ConstantThenV1 is Thinc's constant_then.
var ConstantThenV1 = registry.Register(Registry, "constant_then.v1", "A constant, and then another schedule.",
	newConstantThen, registry.Pure(),
	registry.Example(`rate = 1e-3
steps = 300
schedule = { "@schedules" = "decaying.v1", base_rate = 1e-3, decay = 0.005 }`))

type constantThen struct{ wrapper[ConstantThenV1Params] }

func newConstantThen(p ConstantThenV1Params) (Schedule, error) {
	return &constantThen{wrapper: wrap(p, p.Schedule)}, nil
}

func (s *constantThen) At(p Progress) (float64, error) {
	switch {
	case p.Step < 0:
		return 0, stepcount.NegativeError(p.Step)
	case p.Step < s.p.Steps:
		return s.p.Rate, nil
	}
	return ask(s.p.Schedule, p)
}

func (s *constantThen) HoldsUntil(step int64) int64 { return s.stretchAt(step).held }

func (s *constantThen) MonotonicUntil(step int64) int64 { return s.stretchAt(step).end }

func (s *constantThen) stretchAt(step int64) stretch {
	if step < s.p.Steps {
		return flatUntil(s.p.Steps)
	}
	return stretchOf(s.p.Schedule, step)
}

func (s *constantThen) Events() []Event { return s.events.get(s.findEvents) }

func (s *constantThen) findEvents() []Event {
	events := slices.DeleteFunc(Events(s.p.Schedule), func(event Event) bool { return event.Step < s.p.Steps })
	if s.p.Steps > 0 {
		events = slices.Insert(events, 0, Event{Step: s.p.Steps, What: "the constant phase ends"})
	}
	return events
}

func (s *constantThen) Lint(pass *registry.Pass) {
	span := pass.Span
	if span.First < s.p.Steps {
		lintSign(pass, ConstantV1Params{Rate: s.p.Rate}, "rate", "make rate positive")
	}
	lintUnreached(pass, "steps", "inner schedule", []int64{s.p.Steps})
	if span.Bounded() && s.p.Steps >= span.End {
		pass.Descend("schedule", withoutBounds(span))
		return
	}
	if 0 < span.First && span.First < s.p.Steps {
		// A shift around this schedule excuses only the steps that the shift itself skips.
		span.Muted = slices.DeleteFunc(slices.Clone(span.Muted), func(code string) bool { return code == diag.WarmupSkipped })
	}
	// Where the inner schedule decays from the same rate, as T5's does, its warm-up is only there to set its scale.
	first := valueOrNaN(s.p.Schedule, s.p.Steps)
	if math.Abs(first-s.p.Rate) < s.p.Rate/100 && valueOrNaN(s.p.Schedule, stepAfter(s.p.Steps)) < first {
		span = mute(span, diag.WarmupSkipped)
	}
	span.First = max(span.First, s.p.Steps)
	pass.Descend("schedule", span)
}
