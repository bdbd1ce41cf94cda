package chart

import (
	"bytes"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// palette is Okabe and Ito's, which people with colour blindness can tell apart.
var palette = []color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255}}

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
		height -= p.height()
		if err := p.draw(draw.Crop(rest, margin, -2*margin, height+margin/2, -margin/2)); err != nil {
			return nil, err
		}
		rest = draw.Crop(rest, 0, 0, 0, -p.height())
	}
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}

func (p Panel) height() vg.Length { return panelHeight + legendRow*vg.Length(len(p.Series)) }

func (p Panel) draw(area draw.Canvas) error {
	figure, legend := plot.New(), plot.NewLegend()
	figure.Title.Text, figure.X.Label.Text, figure.Y.Label.Text = p.Title, "step", p.Unit
	for _, style := range []*draw.TextStyle{
		&figure.Title.TextStyle, &figure.X.Label.TextStyle, &figure.Y.Label.TextStyle,
		&figure.X.Tick.Label, &figure.Y.Tick.Label, &legend.TextStyle,
	} {
		style.Font.Variant, style.Font.Size = "Sans", style.Font.Size-1
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	figure.Add(grid)
	for i, s := range p.Series {
		points := make(plotter.XYs, len(s.Points))
		for k, point := range s.Points {
			points[k] = plotter.XY{X: point.Step, Y: point.Value}
		}
		line, err := plotter.NewLine(points)
		if err != nil {
			return err
		}
		line.Color, line.Width, line.Dashes = palette[i%len(palette)], 1.5, plotutil.Dashes(i)
		legend.Add(s.Label, line)
		if len(points) > 0 {
			figure.Add(line)
		}
	}
	lastStep, low, high := p.axes()
	figure.X.Min, figure.X.Max, figure.X.Tick.Marker = 0, lastStep*1.002, relabel(roundTicks{1}, formatStep)
	figure.Y.Min, figure.Y.Max, figure.Y.Tick.Marker = low, high+(high-low)/20, relabel(roundTicks{}, formatValue)
	if p.Log {
		if figure.Y.Scale = (plot.LogScale{}); high > 20*low {
			figure.Y.Tick.Marker = relabel(plot.LogTicks{}, formatValue)
		}
	}
	// The legend has its own strip, where it covers no line.
	legend.Left = true
	legend.Draw(draw.Crop(area, 4*margin, 0, 0, 0))
	figure.Draw(draw.Crop(area, 0, 0, legendRow*vg.Length(len(p.Series)), 0))
	return nil
}

func relabel(ticker plot.Ticker, format func(float64) string) plot.Ticker {
	return plot.TickerFunc(func(low, high float64) []plot.Tick {
		ticks := ticker.Ticks(low, high)
		// Hundreds of decades would otherwise each have a label.
		every, labelled := len(ticks)/80+1, 0
		for i, tick := range ticks {
			if tick.Label != "" {
				if ticks[i].Label = ""; labelled%every == 0 {
					ticks[i].Label = format(tick.Value)
				}
				labelled++
			}
		}
		return ticks
	})
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten. gonum's default often gives an axis only two labels.
type roundTicks struct{ finest float64 }

func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	gap := max(math.Pow(10, math.Floor(math.Log10((high-low)/most))), r.finest)
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/gap > most {
			gap *= factor
		}
	}
	for i := math.Ceil(low / gap); i*gap <= high && len(ticks) <= most; i++ {
		ticks = append(ticks, plot.Tick{Value: i * gap, Label: "round"})
	}
	return ticks
}
