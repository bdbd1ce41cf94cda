package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	rows        = 13
	labelColumn = 10
)

var (
	marks  = []string{"•", "x", "+", "o", "*", "#", "~", "%"}
	colors = []int{34, 31, 32, 35, 33, 36}
)

// Text draws panels for a terminal of the given width. Each line has its own mark, so colour is never needed.
func Text(panels []Panel, width int, color bool) string {
	var drawn []string
	for _, p := range panels {
		drawn = append(drawn, p.text(max(width-labelColumn-2, 30), color))
	}
	return strings.Join(drawn, "\n")
}

func mark(series int, color bool) string {
	if !color {
		return marks[series%len(marks)]
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", colors[series%len(colors)], marks[series%len(marks)])
}

func (p Panel) text(columns int, color bool) string {
	lastStep, low, high := p.axes()
	scale, unscale := func(v float64) float64 { return v }, func(v float64) float64 { return v }
	if p.Log {
		scale, unscale = math.Log, math.Exp
	}
	low, high = scale(low), scale(high)
	grid := make([][]string, rows)
	for row := range grid {
		grid[row] = slices.Repeat([]string{" "}, columns)
	}
	for i, s := range slices.Backward(p.Series) {
		place := func(point Point) (x, y float64) {
			return point.Step / lastStep * float64(columns-1), (high - scale(point.Value)) / (high - low) * (rows - 1)
		}
		for k := range s.Points {
			x0, y0 := place(s.Points[max(0, k-1)])
			x1, y1 := place(s.Points[k])
			length := math.Ceil(max(x1-x0, math.Abs(y1-y0), 1))
			for along := 0.0; along <= length; along++ {
				grid[int(math.Round(y0+(y1-y0)*along/length))][int(math.Round(x0+(x1-x0)*along/length))] = mark(i, color)
			}
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n%*s\n", p.Title, labelColumn, p.Unit)
	for row, cells := range grid {
		label, axis := "", "│"
		if row%3 == 0 {
			share := float64(row) / (rows - 1)
			label, axis = formatValue(unscale(high*(1-share)+low*share)), "┤"
		}
		fmt.Fprintf(&out, "%*s %s%s\n", labelColumn, label, axis, strings.TrimRight(strings.Join(cells, ""), " "))
	}
	middle, last := formatStep(lastStep/2), "step "+formatStep(lastStep)
	fmt.Fprintf(&out, "%*s └%s\n", labelColumn, "", strings.Repeat("─", columns))
	fmt.Fprintf(&out, "%*s  0%*s%*s\n", labelColumn, "", columns/2, middle, columns-columns/2-1, last)
	for i, s := range p.Series {
		fmt.Fprintf(&out, "%*s  %s %s\n", labelColumn, "", mark(i, color), s.Label)
	}
	return out.String()
}
