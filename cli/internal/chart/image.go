package chart

import (
	"bytes"
	"cmp"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// palette is Okabe and Ito's, which people with colour blindness can tell apart.
var palette = []color.RGBA{
	{R: 0, G: 114, B: 178, A: 255},   // blue
	{R: 213, G: 94, B: 0, A: 255},    // vermilion
	{R: 0, G: 158, B: 115, A: 255},   // green
	{R: 204, G: 121, B: 167, A: 255}, // purple
	{R: 230, G: 159, B: 0, A: 255},   // orange
	{R: 86, G: 180, B: 233, A: 255},  // sky blue
}

const (
	imageWidth  = 7 * vg.Inch
	panelHeight = 2.6 * vg.Inch
	legendRow   = 14
	margin      = 10
)

// Image draws panels one above the other, as SVG or else as PNG.
func Image(panels []Panel, svg bool) ([]byte, error) {
	var height vg.Length
	for _, p := range panels {
		height += p.height()
	}
	var canvas vg.CanvasWriterTo = vgsvg.New(imageWidth, height)
	if !svg {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(imageWidth, height), vgimg.UseDPI(144))}
	}
	rest := draw.New(canvas)
	rest.SetColor(color.White)
	rest.Fill(rest.Path())
	for _, p := range panels {
		height -= p.height() // This leaves the height of the panels below p.
		// Crop moves the left, right, bottom and top edges, in that order. A positive length is rightwards or upwards.
		area := draw.Crop(rest, margin, -2*margin, height+margin/2, -margin/2)
		if err := p.draw(area); err != nil {
			return nil, err
		}
		rest = draw.Crop(rest, 0, 0, 0, -p.height())
	}
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}

func (p Panel) height() vg.Length { return panelHeight + p.legendHeight() }

func (p Panel) legendHeight() vg.Length { return legendRow * vg.Length(len(p.Series)) }

func (p Panel) draw(area draw.Canvas) error {
	figure := p.newFigure()
	legend := plot.NewLegend()
	legend.Left = true
	useSmallSans(&legend.TextStyle)
	for i, s := range p.Series {
		style := draw.LineStyle{Color: palette[i%len(palette)], Width: 1.5, Dashes: plotutil.Dashes(i)}
		legend.Add(s.Label, &plotter.Line{LineStyle: style})
		for _, piece := range s.pieces() {
			line, err := plotter.NewLine(piece)
			if err != nil {
				return err
			}
			line.LineStyle = style
			figure.Add(line)
		}
	}
	p.setAxes(figure) // This comes last, because adding a line changes the ranges.
	// The legend has its own strip, where it covers no line.
	legend.Draw(draw.Crop(area, 4*margin, 0, 0, 0))
	figure.Draw(draw.Crop(area, 0, 0, p.legendHeight(), 0))
	return nil
}

// newFigure returns a figure with the panel's titles and a grid.
func (p Panel) newFigure() *plot.Plot {
	figure := plot.New()
	figure.Title.Text = p.Title
	figure.X.Label.Text = cmp.Or(p.X.Counts, "step")
	figure.Y.Label.Text = p.Unit
	useSmallSans(&figure.Title.TextStyle)
	for _, axis := range []*plot.Axis{&figure.X, &figure.Y} {
		useSmallSans(&axis.Label.TextStyle)
		useSmallSans(&axis.Tick.Label)
	}
	lightGray := color.Gray{Y: 225}
	grid := plotter.NewGrid()
	grid.Horizontal.Color = lightGray
	grid.Vertical.Color = lightGray
	figure.Add(grid)
	return figure
}

func useSmallSans(style *draw.TextStyle) {
	style.Font.Variant = "Sans"
	style.Font.Size--
}

// pieces cuts the line at its gaps.
func (s Series) pieces() (pieces []plotter.XYs) {
	for i, point := range s.Points {
		if i == 0 || point.AfterGap {
			pieces = append(pieces, nil)
		}
		last := len(pieces) - 1
		pieces[last] = append(pieces[last], plotter.XY{X: point.Step, Y: point.Value})
	}
	return pieces
}

// setAxes sets the ranges and the ticks. Each range goes a little past the data, so that no line lies on the edge.
func (p Panel) setAxes(figure *plot.Plot) {
	lastStep, low, high := p.axes()
	figure.X.Min = 0
	figure.X.Max = lastStep * 1.002
	ticks := roundTicks{leastGap: 1}
	if p.X.HasFractions {
		ticks = roundTicks{}
	}
	figure.X.Tick.Marker = relabel(ticks, p.X.format)

	figure.Y.Min = low
	figure.Y.Max = high + (high-low)/20
	figure.Y.Tick.Marker = relabel(roundTicks{}, formatValue)
	if p.Log {
		figure.Y.Scale = plot.LogScale{}
		// A narrower range has too few powers of ten to label.
		if high > 20*low {
			figure.Y.Tick.Marker = relabel(plot.LogTicks{}, formatValue)
		}
	}
}
