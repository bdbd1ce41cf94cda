package cli

import (
	"cmp"
	"math"
	"slices"

	"github.com/regimen/regimen/cli/internal/chart"
	"github.com/regimen/regimen/cli/internal/trace"
	"github.com/regimen/regimen/config"
)

// curve is one block of one file.
type curve struct {
	file, path, unit string
	// steps is the run's length, or 0 if that was not given.
	steps     int64
	landmarks []int64
	// at is called with rising steps.
	at func(step int64) (float64, error)
}

func newCurve(cfg *config.Config, path string, scores []trace.Score) (curve, error) {
	if isCalculator(cfg, path) {
		ramp := &trace.Ramp{}
		if _, err := cfg.ResolveAt(path, &ramp.Calculator); err != nil {
			return curve{}, err
		}
		return curve{unit: "batch size", landmarks: ramp.Changes(math.MaxInt64), at: func(step int64) (float64, error) {
			batch, err := ramp.At(step)
			return float64(batch.RunningSize), err
		}}, nil
	}
	player, err := newPlayer(cfg, []string{path}, scores)
	if err != nil {
		return curve{}, err
	}
	c := curve{unit: "value", landmarks: trace.Landmarks(player.Schedules[0]), at: func(step int64) (float64, error) {
		values, err := player.At(step)
		if err != nil {
			return 0, err
		}
		return values[0], nil
	}}
	for _, score := range scores {
		c.landmarks = append(c.landmarks, score.Step)
	}
	return c, nil
}

// sample takes even steps, both sides of each landmark, and ever closer steps towards the start, where a warm-up is.
func (c curve) sample() (chart.Series, error) {
	const even, mostLandmarks = 500, 1000
	steps := trace.Spread(0, c.steps, even)
	for _, landmark := range trace.Thin(trace.Tidy(c.landmarks, 0, c.steps), mostLandmarks) {
		steps = append(steps, landmark-1, landmark, 2*landmark)
	}
	for step := int64(1); step < c.steps/20; step += 1 + step/25 {
		steps = append(steps, step)
	}
	series := chart.Series{Label: c.file}
	steps = trace.Tidy(steps, 0, c.steps)
	for i, step := range steps {
		points, err := c.stretch(step, steps[min(i+1, len(steps)-1)])
		if err != nil {
			return series, err
		}
		series.Points = append(series.Points, points...)
	}
	return series, nil
}

// stretch returns the point at first and, if the curve turns before end, its lowest and
// highest there. So a wave that is too fine to draw shows as a band, and not as a false slow one.
func (c curve) stretch(first, end int64) ([]chart.Point, error) {
	const probes = 200
	var points []chart.Point
	for _, step := range trace.Tidy(append(trace.Scatter(first, end, probes), first, end), first, end+1) {
		value, err := c.at(step)
		if err != nil {
			return nil, err
		}
		points = append(points, chart.Point{Step: float64(step), Value: value})
	}
	byValue := func(a, b chart.Point) int { return cmp.Compare(a.Value, b.Value) }
	if slices.IsSortedFunc(points, byValue) || slices.IsSortedFunc(points, func(a, b chart.Point) int { return byValue(b, a) }) {
		return points[:1], nil
	}
	kept := []chart.Point{points[0], slices.MinFunc(points, byValue), slices.MaxFunc(points, byValue)}
	slices.SortFunc(kept, func(a, b chart.Point) int { return cmp.Compare(a.Step, b.Step) })
	return kept, nil
}
