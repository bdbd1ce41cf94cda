package schedules

import (
	"slices"
	"sort"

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
	rates      []float64 // after so many milestones
}

func newMultiStep(p MultiStepV1Params) (Schedule, error) {
	m := &multiStep{p.Gamma, slices.Sorted(slices.Values(p.Milestones)), []float64{p.BaseRate}}
	for i := range m.milestones {
		m.rates = append(m.rates, m.rates[i]*p.Gamma)
	}
	return &formula{p, m}, nil
}

func (m *multiStep) at(step int64) float64 { return m.rates[passed(m.milestones, step)] }

// passed returns how many of the sorted marks lie at or before step.
func passed(marks []int64, step int64) int {
	return sort.Search(len(marks), func(i int) bool { return marks[i] > step })
}

func (m *multiStep) lint(pass *registry.Pass) {
	const defaultGamma = 0.1
	switch {
	case len(m.milestones) == 0 && m.gamma != defaultGamma:
		overruled(pass, "gamma", m.gamma, "there are no milestones")
	case m.gamma == 0 && pass.Span.Bounded() && m.milestones[0] < pass.Span.End-slack:
		warnf(pass, endsEarly, "gamma", "make gamma greater than 0",
			"the rate falls to zero at step %d, and later steps learn nothing", m.milestones[0]+pass.Span.Offset)
	}
	lintUnreached(pass, "milestones", "milestone", m.milestones)
}
