package schedules

import (
	"fmt"
	"iter"
	"math"

	"github.com/regimen/regimen/registry"
)

// Schedule gives a value for each step.
type Schedule interface {
	// At returns the value at a point of the run. It changes no state unless it is given
	// a score, and a score that it has seen changes nothing again. A negative step is an error.
	At(Progress) (float64, error)
}

// Piecewise is a [Schedule] that knows for how long its value stays the same, which lets
// a caller leap over those steps. Without it, a caller has to ask for every step.
type Piecewise interface {
	// HoldsUntil returns the first step after the given one at which the value may be
	// another, or [math.MaxInt64] if the value holds for ever. The given step is at least 0.
	HoldsUntil(step int64) int64
}

// Progress is a point of a run.
type Progress struct {
	// Step counts from 0.
	Step int64
	// Score is the latest evaluation, which was made at ScoreStep. Both count only if HasScore is set.
	Score     float64
	ScoreStep int64
	HasScore  bool
}

// WithScore returns p with the latest evaluation: score, made at step.
func (p Progress) WithScore(step int64, score float64) Progress {
	p.Score = score
	p.ScoreStep = step
	p.HasScore = true
	return p
}

// Registry holds schedules. Where one is wanted, a number stands for "constant.v1".
var Registry = registry.New[Schedule]("schedules", "A value, such as a learning rate, for each step.",
	registry.Shorthand("constant.v1", "rate"), registry.CommonRules(lintValues), registry.WholeRules(lintWhole))

// Values yields the values of s at start, start+stride and so on, with no scores.
// It goes on until the caller stops, or it has yielded an error.
func Values(s Schedule, start, stride int64) iter.Seq2[float64, error] {
	return func(yield func(float64, error) bool) {
		if stride < 0 {
			yield(0, fmt.Errorf("the stride must be at least 0, but is %d", stride))
			return
		}
		for step := start; ; step += stride {
			value, err := s.At(Progress{Step: step})
			if !yield(value, err) || err != nil {
				return
			}
			if step > math.MaxInt64-stride {
				yield(0, stepOverflow(step))
				return
			}
		}
	}
}

func stepOverflow(step int64) error { return fmt.Errorf("the step after %d overflows", step) }

// finite returns value, unless it has overflowed.
func finite(value float64, step int64) (float64, error) {
	if math.Abs(value) <= math.MaxFloat64 {
		return value, nil
	}
	return 0, fmt.Errorf("the value at step %d overflows, or is undefined", step)
}
