package schedules

import (
	"fmt"
	"slices"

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
		return registry.ParamErrorf("boundaries", "%d schedules need %d, but there are %d", len(p.Schedules), len(p.Schedules)-1, len(p.Boundaries))
	}
	for i := 1; i < len(p.Boundaries); i++ {
		if p.Boundaries[i] <= p.Boundaries[i-1] {
			return registry.ParamErrorf("boundaries", "they must be increasing, but %d follows %d", p.Boundaries[i], p.Boundaries[i-1])
		}
	}
	return nil
}

type sequence struct {
	wrapper[SequenceV1Params]
	starts []int64
}

func newSequence(p SequenceV1Params) (Schedule, error) {
	return &sequence{wrap(p, p.Schedules...), append([]int64{0}, p.Boundaries...)}, nil
}

func (s *sequence) At(p Progress) (float64, error) {
	if p.Step < 0 {
		return 0, negativeStep(p.Step)
	}
	part := passed(s.starts, p.Step) - 1
	p.Step -= s.starts[part]
	return ask(s.p.Schedules[part], p)
}

func (s *sequence) Lint(pass *registry.Pass) {
	lintUnreached(pass, "boundaries", "boundary", s.p.Boundaries)
	for i, start := range s.starts {
		span := pass.Span
		if span.Bounded() {
			if start >= span.End {
				return
			}
			if last := i+1 == len(s.starts); !last && s.starts[i+1] < span.End {
				span.End = s.starts[i+1]
			} else if !last { // That the run ends in this part has had its warning.
				span.Muted = slices.Concat(span.Muted, []string{warmupTooLong, endsLate})
			}
			span.End -= start
		}
		span.First, span.Offset = max(0, span.First-start), span.Offset+start
		part := fmt.Sprintf("schedules.%d", i)
		pass.Descend(part, span)
		if span.End == registry.Endless && i+1 < len(s.starts) {
			// The next boundary cuts the part short in any run. Whether the run lasts until then is unknown.
			span.End, span.Muted = s.starts[i+1]-start, slices.Concat(span.Muted, []string{negativeValue, endsEarly})
			pass.Descend(part, span)
		}
	}
}
