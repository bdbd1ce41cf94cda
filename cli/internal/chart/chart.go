// Package chart draws values over steps, in a terminal or as an image.
//
// A series is one line, such as a learning rate over a run. A panel is one pair of axes with its
// series, and a chart is a stack of panels. The caller fills in a [Panel], calls [Panel.Prepare],
// and passes the panels that it gets to [Text] or to [Image]. The package knows nothing of schedules.
package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/wording"
)

// Point is a value at a step, or at a count of whatever else the panel's [Axis] counts.
type Point struct {
	Step, Value float64
	// AfterGap says that no line joins the point to the one before it.
	AfterGap bool
}

// Series is one line, with its points in the order of their steps.
type Series struct {
	Label  string
	Points []Point
}

// Axis is a horizontal axis. Its zero value counts steps.
type Axis struct {
	// Counts is the plural of what the axis counts in place of steps, such as "tokens".
	Counts string
	// HasFractions says that the counts need not be whole numbers.
	HasFractions bool
}

// format writes a position on the axis.
func (a Axis) format(position float64) string {
	const roundFrom = 1000 // From here on, four digits leave no room for a fraction.
	if a.HasFractions && position < roundFrom {
		return formatValue(position)
	}
	return formatStep(position)
}

// formatWithUnit writes a position with the name of what is counted, as "step 500" or "3B tokens".
func (a Axis) formatWithUnit(position float64) string {
	if a.Counts == "" {
		return "step " + a.format(position)
	}
	return a.format(position) + " " + a.Counts
}

// Panel is lines that share their axes.
type Panel struct {
	Title, Unit string
	Series      []Series
	X           Axis
	// Log makes the axis of the values logarithmic.
	Log bool
	// Until is how far the horizontal axis reaches at least, even if the lines end sooner.
	Until float64
}

// Prepare returns the panels to draw for p. The first is p itself. If a line starts with a rise that
// is too short to see, such as a brief warm-up, a second panel enlarges the start.
// On a logarithmic axis, points that are not positive are dropped.
func (p Panel) Prepare() ([]Panel, error) {
	rise := p.hiddenRise()
	whole := p.filter(func(point Point) bool { return !p.Log || point.Value > 0 })
	whole.Until = p.Until
	whole.Title = wording.Printable(p.Title)
	if whole.isEmpty() {
		return nil, errors.New("a logarithmic axis needs values above zero, and there are none")
	}
	const headroom = 4 // The arithmetic of margins and ticks must not overflow.
	if low, high := whole.values(); math.IsInf(headroom*(high-low), 0) {
		return nil, errors.New("the values are too large to draw")
	}
	start := whole.filter(func(point Point) bool { return point.Step <= 2*rise })
	start.Title = fmt.Sprintf("the first %s %s", p.X.format(2*rise), cmp.Or(p.X.Counts, "steps"))
	if rise == 0 || start.isEmpty() {
		return []Panel{whole}, nil
	}
	return []Panel{whole, start}, nil
}

// hiddenRise returns the length in steps of the longest first rise that is too short to see, or 0 if there is none.
func (p Panel) hiddenRise() float64 {
	shortestVisible := p.lastStep() / 40
	var rise float64
	for _, s := range p.Series {
		if peak := s.firstPeak(); peak < shortestVisible {
			rise = max(rise, peak)
		}
	}
	return rise
}

func (p Panel) isEmpty() bool {
	return !slices.ContainsFunc(p.Series, func(s Series) bool { return len(s.Points) > 0 })
}

// filter returns a copy of p with only the points to keep, and with labels that are safe to print.
func (p Panel) filter(keep func(Point) bool) Panel {
	filtered := Panel{Title: p.Title, Unit: p.Unit, X: p.X, Log: p.Log}
	for _, s := range p.Series {
		points := slices.DeleteFunc(slices.Clone(s.Points), func(point Point) bool { return !keep(point) })
		filtered.Series = append(filtered.Series, Series{Label: wording.Printable(s.Label), Points: points})
	}
	return filtered
}

// firstPeak returns the step at which the line first stops rising, or 0 if it does not start with a rise.
func (s Series) firstPeak() float64 {
	peak := 0
	for i := 1; i < len(s.Points) && s.Points[i].Value >= s.Points[i-1].Value; i++ {
		if s.Points[i].Value > s.Points[peak].Value {
			peak = i
		}
	}
	return s.Points[peak].Step
}

// extent returns the least and the greatest of one coordinate, over all points.
func (p Panel) extent(of func(Point) float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, s := range p.Series {
		for _, point := range s.Points {
			low, high = min(low, of(point)), max(high, of(point))
		}
	}
	return low, high
}

func (p Panel) lastStep() float64 {
	_, last := p.extent(func(p Point) float64 { return p.Step })
	return last
}

func (p Panel) values() (low, high float64) {
	return p.extent(func(p Point) float64 { return p.Value })
}

// axes returns the ranges to draw, none of which is empty. A linear value axis takes in zero.
func (p Panel) axes() (lastStep, low, high float64) {
	lastStep = max(p.lastStep(), p.Until)
	low, high = p.values()
	switch {
	case !p.Log && low == 0 && high == 0:
		high = 1
	case !p.Log:
		low, high = min(low, 0), max(high, 0)
	case high < 1.01*low: // The line is flat, so give it room above and below.
		low, high = low/2, high*2
	}
	return cmp.Or(lastStep, 1), low, high
}

var stepUnits = []struct {
	size   float64
	suffix string
}{{1e12, "T"}, {1e9, "B"}, {1e6, "M"}, {1e3, "k"}}

// formatStep writes a step with four digits at most, as 2500, 12.5k or 3M.
func formatStep(step float64) string {
	const shortenFrom = 10_000
	const roundsToOne = 0.99995 // So 999,999 is 1M, and not 1000k.
	for _, unit := range stepUnits {
		if step >= shortenFrom && step >= roundsToOne*unit.size {
			return strconv.FormatFloat(step/unit.size, 'g', 4, 64) + unit.suffix
		}
	}
	return strconv.FormatFloat(math.Round(step), 'f', 0, 64)
}

// formatValue writes a small value as people write learning rates: 3e-4, and not 0.0003 or 3e-04.
func formatValue(value float64) string {
	size := math.Abs(value)
	if size != 0 && size < 1e-3 {
		const slack = 1e-9 // The logarithm of a power of ten may come out just below the whole number.
		power := math.Pow(10, math.Floor(math.Log10(size)+slack))
		return fmt.Sprintf("%.3ge%.0f", value/power, math.Log10(power))
	}
	if size >= 1e4 && size < 1e6 { // Such a value is likely a batch size, which reads better as 15360 than as 1.536e+04.
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}
