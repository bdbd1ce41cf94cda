package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/cli/internal/chart"
	"github.com/regimen/regimen/cli/internal/pick"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/runs"
)

const (
	// sourcesPerPanel is the number of colours that a chart has.
	sourcesPerPanel = 6
	// mostShareLines keeps a mixture of hundreds of sources to eight panels.
	mostShareLines = 8 * sourcesPerPanel
)

// mixturesToDraw returns the outermost mixtures or, with --block, that block if it is a mixture.
func (p *plotCommand) mixturesToDraw(cfg *engine.Checked) ([]mixtureBlock, error) {
	if p.block == "" {
		return findMixtures(cfg)
	}
	mixture, ok, err := mixtureAt(cfg, p.block)
	if !ok {
		return nil, err
	}
	return []mixtureBlock{mixture}, nil
}

// sharePanels draws the shares of the mixtures and of the runs over blends or, with --block, those of that block.
func (p *plotCommand) sharePanels(cfg *engine.Checked, file string) (drawn []chart.Panel, _ error) {
	toDraw, errMixtures := p.mixturesToDraw(cfg)
	found, errRuns := findRuns(cfg)
	if err := cmp.Or(errMixtures, errRuns); err != nil {
		return nil, err
	}
	for _, mixture := range toDraw {
		panels, err := p.mixturePanels(cfg, file, mixture)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		drawn = append(drawn, panels...)
	}
	named, _ := cfg.BlockAt(p.block)
	for _, run := range found.blocks {
		data, _ := cfg.BlockAt(childPath(run.path, "data"))
		if !run.IsBlend() || p.block != "" && named.Path != data.Path {
			continue
		}
		panels, err := p.blendPanels(cfg, file, data.Path, run.Run)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		drawn = append(drawn, panels...)
	}
	return drawn, nil
}

func (p *plotCommand) mixturePanels(cfg *engine.Checked, file string, mixture mixtureBlock) ([]chart.Panel, error) {
	end, err := p.lengthOf(cfg, mixture.Run())
	if err != nil {
		return nil, err
	}
	tallies, err := shareBoundaries(mixture, end)
	if err != nil {
		return nil, err
	}
	var lines []shareLine
	for i, source := range mixture.Sources() {
		line := shareLine{name: wording.Shorten(source.Name)}
		for k := 1; k < len(tallies); k++ {
			line.shares = append(line.shares, tallies[k-1].shareUntil(tallies[k], i))
		}
		lines = append(lines, line)
	}
	return p.panelsOfShares(file, mixture.path, mixture.Run(), tallies, lines)
}

// blendPanels draws one stretch, since the weights of a blend never change.
func (p *plotCommand) blendPanels(cfg *engine.Checked, file, path string, run *runs.Run) ([]chart.Panel, error) {
	end, err := p.lengthOf(cfg, run)
	if err != nil {
		return nil, err
	}
	uses, err := blendUses(run, 0, end)
	if err != nil {
		return nil, err
	}
	var lines []shareLine
	for _, use := range uses {
		lines = append(lines, shareLine{name: wording.Shorten(use.Name), shares: []float64{use.Share}})
	}
	return p.panelsOfShares(file, path, run, []tally{{}, {step: end}}, lines)
}

// panelsOfShares puts sources of like share in one panel, which has its own scale, so that a small source is as easy to read as a large one.
func (p *plotCommand) panelsOfShares(file, path string, run *runs.Run, boundaries []tally, lines []shareLine) (drawn []chart.Panel, _ error) {
	spans, err := spansOnAxis(run, boundaries, runs.Unit(p.x.value))
	if err != nil {
		return nil, err
	}
	groups := slices.Collect(slices.Chunk(linesToDraw(lines), sourcesPerPanel))
	for i, group := range groups {
		panel := chart.Panel{Title: file + ": " + blockName(path), Unit: "share, %", X: p.axis(), Log: p.log}
		panel.Until = spans[len(spans)-1].last
		if len(groups) > 1 {
			panel.Title += fmt.Sprintf(" (%d of %d)", i+1, len(groups))
		}
		for _, line := range group {
			panel.Series = append(panel.Series, line.series(spans, p.log))
		}
		prepared, err := panel.Prepare()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", blockName(path), err)
		}
		drawn = append(drawn, prepared...)
	}
	return drawn, nil
}

// shareBoundaries cuts the steps before end into stretches of steady shares, and returns the tallies at their
// boundaries. It cuts at each event. A plugin's shares may also drift between events, and are then cut finer.
func shareBoundaries(mixture mixtureBlock, end int64) ([]tally, error) {
	const (
		evenSteps  = 200
		mostEvents = 1000
	)
	var cuts []int64
	for _, event := range mixture.events() {
		cuts = append(cuts, event.Step)
	}
	cuts = append(pick.AtMost(pick.Within(cuts, 1, end), mostEvents), end)
	steps := pick.Within(append(pick.Evenly(0, end, evenSteps), cuts...), 1, end)

	start, err := mixture.tallyAt(0)
	if err != nil {
		return nil, err
	}
	boundaries := []tally{start}
	var probes []tally // These lie after the last boundary.
	for _, step := range append(steps, end) {
		reached, err := mixture.tallyAt(step)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(cuts, step) {
			probes = append(probes, reached)
			continue
		}
		if !isSteady(boundaries[len(boundaries)-1], probes, reached) {
			boundaries = append(boundaries, probes...)
		}
		boundaries = append(boundaries, reached)
		probes = nil
	}
	return boundaries, nil
}

// isSteady reports whether every source's count grows evenly from one tally to another, at the probes between them.
func isSteady(from tally, probes []tally, to tally) bool {
	// Under fixed weights a count is within 2 of its ideal, both at a probe and at the end.
	const rounding = 4
	for _, probe := range probes {
		for source, count := range probe.counts {
			expected := from.shareUntil(to, source) * float64(probe.position-from.position)
			if math.Abs(float64(count-from.counts[source])-expected) > rounding {
				return false
			}
		}
	}
	return true
}

// axisSpan is where the first and the last step of a stretch lie on the horizontal axis.
type axisSpan struct{ first, last float64 }

func spansOnAxis(run *runs.Run, boundaries []tally, unit runs.Unit) ([]axisSpan, error) {
	spans := make([]axisSpan, len(boundaries)-1)
	for i := range spans {
		first, errFirst := countAt(run, unit, boundaries[i].step)
		last, errLast := countAt(run, unit, boundaries[i+1].step-1)
		if err := cmp.Or(errFirst, errLast); err != nil {
			return nil, fmt.Errorf("--x %s: %w", unit, err)
		}
		spans[i] = axisSpan{first: first, last: last}
	}
	return spans, nil
}

// shareLine is a source's share in each stretch.
type shareLine struct {
	name   string
	shares []float64
}

// linesToDraw returns the lines of the sources that are ever drawn, the highest first.
// If there are too many, the last line is the sum of the lowest.
func linesToDraw(lines []shareLine) []shareLine {
	lines = slices.DeleteFunc(lines, func(line shareLine) bool { return line.peak() == 0 })
	slices.SortStableFunc(lines, func(a, b shareLine) int { return cmp.Compare(b.peak(), a.peak()) })
	if len(lines) <= mostShareLines {
		return lines
	}
	kept, lowest := lines[:mostShareLines-1], lines[mostShareLines-1:]
	sum := shareLine{name: fmt.Sprintf("the other %d sources", len(lowest)), shares: make([]float64, len(lines[0].shares))}
	for _, line := range lowest {
		for k, share := range line.shares {
			sum.shares[k] += share
		}
	}
	return append(kept, sum)
}

func (l shareLine) peak() float64 { return slices.Max(l.shares) }

// series returns the line in percent. Sources of equal weight hide each other, so the label has the figures too.
func (l shareLine) series(spans []axisSpan, log bool) chart.Series {
	first := percentage(l.shares[0])
	last := percentage(l.shares[len(l.shares)-1])
	series := chart.Series{Label: fmt.Sprintf("%s: %s at first, %s at the end", l.name, first, last)}
	if slices.Min(l.shares) == l.peak() {
		series.Label = l.name + ": " + first
	}
	for k, share := range l.shares {
		// A logarithmic axis has no place for a stretch in which the source is not drawn.
		afterGap := log && k > 0 && l.shares[k-1] == 0
		series.Points = append(series.Points,
			chart.Point{Step: spans[k].first, Value: 100 * share, AfterGap: afterGap},
			chart.Point{Step: spans[k].last, Value: 100 * share})
	}
	return series
}
