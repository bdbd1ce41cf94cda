package runs

import (
	"errors"

	"github.com/regimen/regimen/registry"
)

// countParams are the arguments of the functions that count a unit of a run.
type countParams struct {
	Run *Run `toml:"run" doc:"The key path of a run block."`
	PointParams
}

// step returns the step that the point belongs to or, with no point, the run's end.
func (p countParams) step() (int64, error) {
	point, err := p.Point()
	if errors.Is(err, errNoPoint) {
		return p.Run.Steps(), nil
	}
	if err != nil {
		return 0, err
	}
	return p.Run.StepAt(point)
}

// counting returns the function that takes a count at the step of its arguments.
func counting[N int64 | float64](count func(*Run, int64) (N, error)) func(countParams) (N, error) {
	return func(p countParams) (N, error) {
		step, err := p.step()
		if err != nil {
			return 0, err
		}
		return count(p.Run, step)
	}
}

func init() {
	registry.RegisterFunction("steps", "A run's steps or, given a point, the step that the point belongs to.",
		countParams.step, registry.Example("steps(run, tokens=2e9)"))
	registry.RegisterFunction("samples", "A run's samples at its end, or at the step that a point belongs to.",
		counting((*Run).Samples), registry.Example("samples(run, epochs=1.5)"))
	registry.RegisterFunction("tokens", "A run's tokens at its end, or at the step that a point belongs to.",
		counting((*Run).Tokens), registry.Example("tokens(run, steps=2000)"))
	registry.RegisterFunction("epochs", "A run's epochs, with their fraction, at its end or at the step that a point belongs to.",
		counting((*Run).Epochs), registry.Example("epochs(run)"))
}
