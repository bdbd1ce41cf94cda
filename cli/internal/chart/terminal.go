package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The sizes of a panel, in characters.
const (
	rows         = 13
	rowsPerLabel = 3
	labelColumn  = 10
	axisColumn   = 2 // a space and the axis
	leastColumns = 30
)

var (
	marks  = []string{"•", "x", "+", "o", "*", "#", "~", "%"}
	colors = []int{34, 31, 32, 35, 33, 36} // ANSI blue, red, green, magenta, yellow and cyan
)

// Text draws panels for a terminal of the given width. Each line has its own mark, so colour is never needed.
func Text(panels []Panel, width int, color bool) string {
	columns := max(width-labelColumn-axisColumn, leastColumns)
	var drawn []string
	for _, p := range panels {
		drawn = append(drawn, p.text(columns, color))
	}
	return strings.Join(drawn, "\n")
}

func mark(series int, color bool) string {
	if !color {
		return marks[series%len(marks)]
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", colors[series%len(colors)], marks[series%len(marks)])
}

// frame maps between a panel's points and the cells of its grid, whose row 0 is at the top.
type frame struct {
	columns  int
	lastStep float64
	log      bool
	// bottom and top are the ends of the value axis. On a logarithmic axis they are the logarithms of those.
	bottom, top float64
}

func (p Panel) frame(columns int) frame {
	lastStep, low, high := p.axes()
	if p.Log {
		low, high = math.Log(low), math.Log(high)
	}
	return frame{columns: columns, lastStep: lastStep, log: p.Log, bottom: low, top: high}
}

// place returns where a point lies on the grid, in fractions of cells.
func (f frame) place(point Point) (column, row float64) {
	height := point.Value
	if f.log {
		height = math.Log(height)
	}
	column = point.Step / f.lastStep * float64(f.columns-1)
	row = (f.top - height) / (f.top - f.bottom) * (rows - 1)
	return column, row
}

// valueAt returns the value that a row stands for.
func (f frame) valueAt(row int) float64 {
	share := float64(row) / (rows - 1)
	height := f.top*(1-share) + f.bottom*share
	if f.log {
		return math.Exp(height)
	}
	return height
}

// drawSegment marks the cells on the straight line between two points.
func (f frame) drawSegment(grid [][]string, from, to Point, symbol string) {
	x0, y0 := f.place(from)
	x1, y1 := f.place(to)
	length := math.Ceil(max(x1-x0, math.Abs(y1-y0), 1))
	for along := 0.0; along <= length; along++ {
		row := int(math.Round(y0 + (y1-y0)*along/length))
		column := int(math.Round(x0 + (x1-x0)*along/length))
		grid[row][column] = symbol
	}
}

// grid returns the rows of cells with the lines drawn in. Where lines cross, the earliest series shows.
func (p Panel) grid(f frame, color bool) [][]string {
	grid := make([][]string, rows)
	for row := range grid {
		grid[row] = slices.Repeat([]string{" "}, f.columns)
	}
	for i, s := range slices.Backward(p.Series) {
		symbol := mark(i, color)
		for k, point := range s.Points {
			previous := s.Points[max(0, k-1)]
			if point.AfterGap {
				previous = point
			}
			f.drawSegment(grid, previous, point, symbol)
		}
	}
	return grid
}

// text returns the panel's title, its grid between the axes, and its legend.
func (p Panel) text(columns int, color bool) string {
	f := p.frame(columns)
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n%*s\n", p.Title, labelColumn, p.Unit)
	for row, cells := range p.grid(f, color) {
		label := ""
		axis := "│"
		if row%rowsPerLabel == 0 {
			label = formatValue(f.valueAt(row))
			axis = "┤"
		}
		fmt.Fprintf(&out, "%*s %s%s\n", labelColumn, label, axis, strings.TrimRight(strings.Join(cells, ""), " "))
	}
	indent := strings.Repeat(" ", labelColumn)
	middle := p.X.format(f.lastStep / 2)
	last := p.X.formatWithUnit(f.lastStep)
	fmt.Fprintf(&out, "%s └%s\n", indent, strings.Repeat("─", columns))
	fmt.Fprintf(&out, "%s  0%*s%*s\n", indent, columns/2, middle, columns-columns/2-1, last)
	for i, s := range p.Series {
		fmt.Fprintf(&out, "%s  %s %s\n", indent, mark(i, color), s.Label)
	}
	return out.String()
}
