// Package chart draws values over steps, in a terminal or as an image.
package chart

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/wording"
)

// Point is a value at a step.
type Point struct{ Step, Value float64 }

// Series is one line, with its points in the order of their steps.
type Series struct {
	Label  string
	Points []Point
}

// Panel is lines that share their axes.
type Panel struct {
	Title, Unit string
	Series      []Series
	Log         bool
}

// Prepare returns what to draw for p: p itself and, if a line's first rise is too short
// to see, its start enlarged. On a logarithmic axis it drops points that are not positive.
func (p Panel) Prepare() ([]Panel, error) {
	p.Title, p.Series = wording.Printable(p.Title), slices.Clone(p.Series)
	var rise float64
	_, end := p.steps()
	for i, s := range p.Series {
		if peak := s.firstPeak(); peak < end/40 {
			rise = max(rise, peak)
		}
		p.Series[i] = s.filter(func(point Point) bool { return !p.Log || point.Value > 0 })
	}
	low, high := p.values()
	switch {
	case low > high:
		return nil, errors.New("a logarithmic axis needs values above zero, and there are none")
	case math.IsInf(4*(high-low), 0):
		return nil, errors.New("the values are too large to draw")
	case rise == 0:
		return []Panel{p}, nil
	}
	start := Panel{Title: fmt.Sprintf("the first %s steps", formatStep(2*rise)), Unit: p.Unit, Log: p.Log}
	for _, s := range p.Series {
		start.Series = append(start.Series, s.filter(func(point Point) bool { return point.Step <= 2*rise }))
	}
	if low, high := start.values(); low > high {
		return []Panel{p}, nil
	}
	return []Panel{p, start}, nil
}

func (s Series) filter(keep func(Point) bool) Series {
	return Series{wording.Printable(s.Label), slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return !keep(p) })}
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

func (p Panel) extent(of func(Point) float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, s := range p.Series {
		for _, point := range s.Points {
			low, high = min(low, of(point)), max(high, of(point))
		}
	}
	return low, high
}

func (p Panel) steps() (first, last float64) {
	return p.extent(func(p Point) float64 { return p.Step })
}

func (p Panel) values() (low, high float64) {
	return p.extent(func(p Point) float64 { return p.Value })
}

// axes returns the ranges to draw, none of which is empty. A linear value axis takes in zero.
func (p Panel) axes() (lastStep, low, high float64) {
	_, lastStep = p.steps()
	switch low, high = p.values(); {
	case !p.Log && low == 0 && high == 0:
		high = 1
	case !p.Log:
		low, high = min(low, 0), max(high, 0)
	case high < 1.01*low:
		low, high = low/2, high*2
	}
	return max(lastStep, 1), low, high
}

func formatStep(step float64) string {
	for _, unit := range []struct {
		size   float64
		suffix string
	}{{1e12, "T"}, {1e9, "B"}, {1e6, "M"}, {1e3, "k"}} {
		if step >= max(0.99995*unit.size, 1e4) {
			return strconv.FormatFloat(step/unit.size, 'g', 4, 64) + unit.suffix
		}
	}
	return strconv.FormatFloat(math.Round(step), 'f', 0, 64)
}

func formatValue(value float64) string {
	if size := math.Abs(value); size != 0 && size < 1e-3 {
		mantissa := math.Pow(10, math.Floor(math.Log10(size)+1e-9))
		return fmt.Sprintf("%.3ge%.0f", value/mantissa, math.Log10(mantissa))
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}
