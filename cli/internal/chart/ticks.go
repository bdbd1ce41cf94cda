package chart

import (
	"math"

	"gonum.org/v1/plot"
)

// relabel returns a ticker that puts ticks where the given one does, and writes their labels with format.
func relabel(ticker plot.Ticker, format func(float64) string) plot.Ticker {
	return plot.TickerFunc(func(low, high float64) []plot.Tick {
		ticks := ticker.Ticks(low, high)
		// A logarithmic axis may span hundreds of powers of ten. Then only some of them keep a label.
		stride := len(ticks)/80 + 1
		major := 0
		for i, tick := range ticks {
			if tick.IsMinor() {
				continue
			}
			ticks[i].Label = ""
			if major%stride == 0 {
				ticks[i].Label = format(tick.Value)
			}
			major++
		}
		return ticks
	})
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten. gonum's default often gives an axis only two labels.
type roundTicks struct{ leastGap float64 }

// Ticks returns the ticks from low to high. Their labels only mark them as major ticks, for [relabel] to fill in.
func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	const mostGaps = 7
	powerOfTen := math.Pow(10, math.Floor(math.Log10((high-low)/mostGaps)))
	gap := max(powerOfTen, r.leastGap)
	// Widen the gap to 2, 5 and 10 times itself, until there are few enough.
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/gap > mostGaps {
			gap *= factor
		}
	}
	for i := math.Ceil(low / gap); i*gap <= high && len(ticks) <= mostGaps; i++ {
		ticks = append(ticks, plot.Tick{Value: i * gap, Label: "round"})
	}
	return ticks
}
