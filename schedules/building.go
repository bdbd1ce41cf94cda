package schedules

import "github.com/regimen/regimen/registry"

// curve is the arithmetic and the lint rules of a schedule that depends on the step alone.
//
// Products that are then added to stand in float64(...), which keeps arm64 from
// fusing the two operations into one that rounds differently.
type curve interface {
	at(step int64) float64
	lint(*registry.Pass)
}

// formula makes a Schedule of a curve.
type formula struct {
	params any
	curve  curve
}

// newFormula is the constructor for parameters that are their own curve.
func newFormula[P curve](params P) (Schedule, error) { return &formula{params, params}, nil }

func (f *formula) At(p Progress) (float64, error) {
	if p.Step < 0 {
		return 0, negativeStep(p.Step)
	}
	return finite(f.curve.at(p.Step), p.Step)
}

func (f *formula) Params() any { return f.params }

func (f *formula) Lint(pass *registry.Pass) { f.curve.lint(pass) }

// wrapper is what all schedules that hold others have.
type wrapper[P any] struct {
	p P
	// calls bounds how many schedules one value asks. Sharing lets that grow exponentially with the config.
	calls int64
}

// wrap is for a schedule that asks one of inner for each value.
func wrap[P any](params P, inner ...Schedule) wrapper[P] {
	w := wrapper[P]{p: params}
	for _, s := range inner {
		w.calls = max(w.calls, callsOf(s))
	}
	return w
}

// ask returns the value of an inner schedule. That may be a plugin's, whose NaN or infinity must not pass for ours.
func ask(inner Schedule, p Progress) (float64, error) {
	value, err := inner.At(p)
	if err != nil {
		return 0, err
	}
	return finite(value, p.Step)
}

func callsOf(s Schedule) int64 {
	if w, ok := s.(interface{ callCount() int64 }); ok {
		return w.callCount()
	}
	return 1
}

func (w *wrapper[P]) callCount() int64 { return w.calls }

func (w *wrapper[P]) Params() any { return w.p }

// fraction returns part/whole, where an empty whole counts as 1, as in the originals.
func fraction(part, whole int64) float64 { return float64(part) / float64(max(1, whole)) }

// between returns the point that lies a share of the way from one value to another.
func between(from, to, share float64) float64 { return from + float64((to-from)*share) }
