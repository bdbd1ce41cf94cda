package runs

import (
	"errors"
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// Unit is something that a run counts.
type Unit string

// The units. Each is spelt as its key in a config.
const (
	Steps   Unit = "steps"
	Samples Unit = "samples"
	Tokens  Unit = "tokens"
	Epochs  Unit = "epochs"
)

// Point is a place in a run, such as 2e9 tokens or 1.5 epochs.
type Point struct {
	Unit  Unit
	Count float64
}

// String returns the count with its unit.
func (p Point) String() string {
	if whole, ok := tree.WholeNumber(p.Count); ok {
		return wording.Thousands(whole) + " " + string(p.Unit)
	}
	return fmt.Sprintf("%v %s", p.Count, p.Unit)
}

// PointParams are the keys by which a config names a point. Embed them in a struct of parameters that needs one.
// It will never gain a field, so embedding it cannot change the parameters of a versioned name.
type PointParams struct {
	Steps   *float64 `toml:"steps" validate:"finite,gte=0" doc:"The point, in steps."`
	Samples *float64 `toml:"samples" validate:"finite,gte=0" doc:"The point, in samples."`
	Tokens  *float64 `toml:"tokens" validate:"finite,gte=0" doc:"The point, in tokens."`
	Epochs  *float64 `toml:"epochs" validate:"finite,gte=0" doc:"The point, in epochs."`
}

var errNoPoint = errors.New("it needs a point: one of steps, samples, tokens and epochs")

// Point returns the point that the keys name. It is an error unless exactly one of them is set.
func (p PointParams) Point() (Point, error) {
	var points []Point
	add := func(unit Unit, count *float64) {
		if count != nil {
			points = append(points, Point{unit, *count})
		}
	}
	add(Steps, p.Steps)
	add(Samples, p.Samples)
	add(Tokens, p.Tokens)
	add(Epochs, p.Epochs)
	switch len(points) {
	case 0:
		return Point{}, errNoPoint
	case 1:
		return points[0], nil
	}
	return Point{}, fmt.Errorf("it has both %s and %s, but a point is only one of them", points[0].Unit, points[1].Unit)
}

// whole rounds a count to an integer. A count that is a rounding error away from a whole
// number is that number, so that 1.1 epochs of 100 steps are 110 steps, and not 111.
func whole(count float64, round func(float64) float64) (int64, bool) {
	const tolerance = 1e-12
	if nearest := math.Round(count); math.Abs(count-nearest) <= tolerance*count {
		return tree.WholeNumber(nearest)
	}
	return tree.WholeNumber(round(count))
}

// unknownCount is the error for a count that a run's parameters do not determine.
type unknownCount struct {
	unit    Unit
	missing string
}

func (e *unknownCount) Error() string {
	return fmt.Sprintf("%s cannot be counted, since the run has no %s", e.unit, e.missing)
}

// Unwrap tells lint that a config which extends this one may yet supply the parameter.
func (e *unknownCount) Unwrap() error { return registry.ErrIncomplete }
