package cli

import (
	"cmp"
	"math"
	"slices"

	"github.com/regimen/regimen/cli/internal/chart"
	"github.com/regimen/regimen/cli/internal/pick"
	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/schedules"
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

func newCurve(cfg *config.Config, path string, scores []schedules.Score) (curve, error) {
	if isCalculator(cfg, path) {
		return newRampCurve(cfg, path)
	}
	group, err := newScheduleGroup(cfg, []string{path}, scores)
	if err != nil {
		return curve{}, err
	}
	landmarks := pick.EventSteps(group.members[0])
	for _, score := range scores {
		landmarks = append(landmarks, score.Step)
	}
	return curve{unit: "value", landmarks: landmarks, at: group.replay.At}, nil
}

func newRampCurve(cfg *config.Config, path string) (curve, error) {
	ramp, err := newRamp(cfg, path, 0, 0)
	if err != nil {
		return curve{}, err
	}
	runningSize := func(step int64) (float64, error) {
		batch, err := ramp.At(step)
		return float64(batch.RunningSize), err
	}
	return curve{unit: "batch size", landmarks: pick.BatchChanges(*ramp, math.MaxInt64), at: runningSize}, nil
}

// sample takes even steps, both sides of each landmark, and ever closer steps towards the start, where a warm-up is.
func (c curve) sample() (chart.Series, error) {
	const (
		evenSteps     = 500
		mostLandmarks = 1000
	)
	steps := pick.Evenly(0, c.steps, evenSteps)
	for _, landmark := range pick.AtMost(pick.Within(c.landmarks, 0, c.steps), mostLandmarks) {
		// A short warm-up gets a panel of its own, which ends at twice its landmark.
		steps = append(steps, landmark-1, landmark, 2*landmark)
	}
	for step := int64(1); step < c.steps/20; step += 1 + step/25 {
		steps = append(steps, step)
	}
	series := chart.Series{Label: c.file}
	steps = pick.Within(steps, 0, c.steps)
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
	steps := append(pick.Unevenly(first, end, probes), first, end)
	var points []chart.Point
	for _, step := range pick.Within(steps, first, end+1) {
		value, err := c.at(step)
		if err != nil {
			return nil, err
		}
		points = append(points, chart.Point{Step: float64(step), Value: value})
	}
	byValue := func(a, b chart.Point) int { return cmp.Compare(a.Value, b.Value) }
	onlyRises := slices.IsSortedFunc(points, byValue)
	onlyFalls := slices.IsSortedFunc(points, func(a, b chart.Point) int { return byValue(b, a) })
	if onlyRises || onlyFalls {
		return points[:1], nil
	}
	kept := []chart.Point{points[0], slices.MinFunc(points, byValue), slices.MaxFunc(points, byValue)}
	slices.SortFunc(kept, func(a, b chart.Point) int { return cmp.Compare(a.Step, b.Step) })
	return kept, nil
}
