package schedules

import (
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// MultiStepV1Params are the parameters of [MultiStepV1].
type MultiStepV1Params struct {
	BaseRate   float64 `toml:"base_rate" validate:"finite,gte=0" doc:"The value before the first milestone."`
	Milestones []int64 `toml:"milestones" validate:"dive,gte=0" doc:"The steps at which the value is cut, in any order. One that is repeated cuts again."`
	Gamma      float64 `toml:"gamma" default:"0.1" validate:"finite,gte=0" doc:"The factor applied at each milestone."`
}

// MultiStepV1 is torch's MultiStepLR.
var MultiStepV1 = registry.Register(Registry, "multi_step.v1", "A value that is cut by a factor at given steps.",
	newMultiStep, registry.Pure(),
	registry.Example("base_rate = 0.1\nmilestones = [500, 750]"))

type multiStep struct {
	gamma      float64
	milestones []int64   // sorted
	rates      []float64 // rates[n] is the value once n milestones have passed
}

func newMultiStep(p MultiStepV1Params) (Schedule, error) {
	m := &multiStep{
		gamma:      p.Gamma,
		milestones: slices.Sorted(slices.Values(p.Milestones)),
		rates:      []float64{p.BaseRate},
	}
	for i := range m.milestones {
		m.rates = append(m.rates, m.rates[i]*p.Gamma)
	}
	return &formula{params: p, curve: m}, nil
}

func (m *multiStep) at(step int64) float64 { return m.rates[passed(m.milestones, step)] }

func (m *multiStep) stretchAt(step int64) stretch { return stairsAt(m.milestones, step) }

func (m *multiStep) events() []Event {
	var events []Event
	for i, step := range m.milestones {
		before, after := m.rates[i], m.rates[i+1]
		switch {
		case after < before:
			events = append(events, Event{Step: step, What: valueIsCut})
		case after > before:
			events = append(events, Event{Step: step, What: valueIsRaised})
		}
	}
	return events
}

func (m *multiStep) lint(pass *registry.Pass) {
	const defaultGamma = 0.1
	if len(m.milestones) == 0 {
		if m.gamma != defaultGamma {
			overruled(pass, "gamma", m.gamma, "there are no milestones")
		}
		return
	}
	span := pass.Span
	first := m.milestones[0]
	last := m.milestones[len(m.milestones)-1]
	switch {
	case m.rates[0] == 0:
		return // The cuts do not matter, and [lintValues] reports the zero.
	case m.gamma == 0 && span.Bounded() && leavesSteps(span, first):
		warnf(pass, diag.EndsEarly, "gamma", "make gamma greater than 0",
			"the rate falls to zero at %s, and the rest of the run learns nothing", stepName(pass, first+span.Offset))
	case m.gamma > 1 && !m.looksLikeASize() && span.Purpose != registry.ForOther:
		warnf(pass, wrongDirection, "gamma", fmt.Sprintf("gamma multiplies the rate: set gamma to %.3g to divide it by %v", 1/m.gamma, m.gamma),
			"with gamma = %v each milestone raises the rate", m.gamma)
	case m.gamma < 1 && isTooSoon(span, last):
		warnTooSoon(pass, "milestones", tooSoonHint(span), "the cuts are", last)
	}
	lintUnreached(pass, "milestones", "milestone", m.milestones)
}

// looksLikeASize reports whether the value starts at a whole number above 1. Such a value is
// a batch size or a sequence length, which is meant to grow, and no rate.
func (m *multiStep) looksLikeASize() bool {
	return m.rates[0] > 1 && m.rates[0] == math.Trunc(m.rates[0])
}
