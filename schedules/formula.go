package schedules

import (
	"math"
	"sort"

	"github.com/regimen/regimen/internal/catalog/described"
	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/registry"
)

// curve is what is particular to a built-in schedule that depends on the step alone: its arithmetic, its
// stretches, its events and its lint rules. [formula] adds the rest.
//
// In the arithmetic, a product that is then added to something is written inside float64(...).
// The conversion keeps arm64 from fusing the two operations into one, which would round differently.
type curve interface {
	// at returns the value at a step that is at least 0.
	at(step int64) float64
	stretcher
	events() []Event
	lint(*registry.Pass)
}

// formula makes a Schedule of a curve.
type formula struct {
	params any
	curve  curve
	events eventCache
}

// newFormula is the constructor for parameters that are their own curve.
func newFormula[P curve](params P) (Schedule, error) {
	return &formula{params: params, curve: params}, nil
}

func (f *formula) At(p Progress) (float64, error) {
	if p.Step < 0 {
		return 0, stepcount.NegativeError(p.Step)
	}
	return finite(f.curve.at(p.Step), p.Step)
}

func (f *formula) Params() any { return f.params }

func (f *formula) Lint(pass *registry.Pass) { f.curve.lint(pass) }

func (f *formula) Events() []Event { return f.events.get(f.curve.events) }

// IsWave goes by the parameters, since the curves that repeat are just those with a period.
func (f *formula) IsWave() bool { return described.HasParam(f, "period") }

func (f *formula) HoldsUntil(step int64) int64 { return f.stretchAt(step).held }

func (f *formula) MonotonicUntil(step int64) int64 { return f.stretchAt(step).end }

func (f *formula) stretchAt(step int64) stretch { return f.curve.stretchAt(step) }

func (f *formula) callCount() int64 { return 1 }

// fraction returns part/whole, where an empty whole counts as 1, as in the originals.
func fraction(part, whole int64) float64 { return float64(part) / float64(max(1, whole)) }

// between returns the point that lies a share of the way from one value to another.
func between(from, to, share float64) float64 { return from + float64((to-from)*share) }

// cosineFall goes from 1 to 0 as progress goes from 0 to 1.
func cosineFall(progress float64) float64 { return 0.5 * (1 + math.Cos(math.Pi*progress)) }

// passed returns how many of the sorted marks lie at or before step.
func passed(marks []int64, step int64) int {
	return sort.Search(len(marks), func(i int) bool { return marks[i] > step })
}

// stairsAt returns the stretch of a curve that holds its value between the sorted jumps, which all go one way.
func stairsAt(jumps []int64, step int64) stretch {
	if next := passed(jumps, step); next < len(jumps) {
		return stretch{held: jumps[next], end: math.MaxInt64}
	}
	return flatUntil(math.MaxInt64)
}
