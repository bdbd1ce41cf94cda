package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/cli/internal/chart"
	"github.com/regimen/regimen/cli/internal/pick"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
)

// curve is one block of one file.
type curve struct {
	file, path, unit string
	// steps is the run's length, or 0 if that was not given.
	steps     int64
	landmarks []int64
	// run is the run that the block belongs to, or nil.
	run *runs.Run
	// at is called with rising steps.
	at func(step int64) (float64, error)
}

func newCurve(found fileRuns, path string, scores []schedules.Score) (curve, error) {
	if run := found.at(path); run != nil {
		return newRunCurve(path, run)
	}
	if isCalculator(found.cfg, path) {
		return newRampCurve(found, path)
	}
	// Curves are drawn one after the other, so they must not share a plateau.
	group, err := newScheduleGroup(found.cfg.Anew(), []string{path}, scores)
	if err != nil {
		return curve{}, err
	}
	landmarks := pick.EventSteps(group.members[0])
	for _, score := range scores {
		landmarks = append(landmarks, score.Step)
	}
	return curve{unit: "value", landmarks: landmarks, run: found.runOf(path, group.members[0]), at: group.replay.AdvanceTo}, nil
}

func newRampCurve(found fileRuns, path string) (curve, error) {
	ramp, err := newRamp(found.cfg, path, 0, 0)
	if err != nil {
		return curve{}, err
	}
	runningSize := func(step int64) (float64, error) {
		batch, err := ramp.AdvanceTo(step)
		return float64(batch.RunningSize), err
	}
	return curve{unit: "batch size", landmarks: pick.BatchChanges(*ramp, math.MaxInt64), run: found.runOf(path, nil), at: runningSize}, nil
}

func newRunCurve(path string, run *runs.Run) (curve, error) {
	// A run knows its samples exactly when it has a batch size, and the error names the missing parameter.
	if _, err := run.Samples(0); err != nil {
		return curve{}, fmt.Errorf("%s has no batch size to draw: %w", blockName(path), err)
	}
	size := func(step int64) (float64, error) {
		batch, err := run.Batch(step)
		return float64(batch.Size), err
	}
	return curve{unit: "batch size", landmarks: eventSteps(run), run: run, at: size}, nil
}

// batchSizeChanges reports whether a run's steps differ in their batch size. If a size cannot
// be worked out it says yes, so that drawing the curve reports the error.
func batchSizeChanges(run *runs.Run) bool {
	first, err := run.Batch(0)
	if err != nil {
		return true
	}
	return slices.ContainsFunc(eventSteps(run), func(step int64) bool {
		batch, err := run.Batch(step)
		return err != nil || batch.Size != first.Size
	})
}

// sampleOver returns the curve's points, with the run's count of a unit in place of each step.
func (c curve) sampleOver(unit runs.Unit) (chart.Series, error) {
	if unit != runs.Steps && c.run == nil {
		return chart.Series{}, fmt.Errorf("--x %s: %s belongs to no run; the config needs exactly one run block to count them", unit, c.path)
	}
	series, err := c.sample()
	if err != nil || unit == runs.Steps {
		return series, err
	}
	for i, point := range series.Points {
		series.Points[i].Step, err = countAt(c.run, unit, int64(point.Step))
		if err != nil {
			return series, fmt.Errorf("--x %s: %w", unit, err)
		}
	}
	return series, nil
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
