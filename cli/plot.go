package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/regimen/regimen/cli/internal/atomicfile"
	"github.com/regimen/regimen/cli/internal/chart"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

type plotCommand struct {
	*configFlags
	block, output string
	scores        scoresFlags
	log           bool
	x             *choice
}

func newPlot() *cobra.Command {
	command := &cobra.Command{
		Use:   "plot FILE...",
		Short: "Draw schedules, batch-size ramps and the shares of sources",
		Long: "Draw schedules, batch-size ramps and the shares of sources, in the terminal or to an image.\n" +
			"The schedules and ramps of several files, or of a few trials of a sweep, are overlaid.\n" +
			"Without --steps, each curve ends where its run block does. With neither, the length is guessed.",
		Example: "  regimen plot run.toml --steps training.steps\n" +
			"  regimen plot run.toml --x tokens\n" +
			"  regimen plot small.toml large.toml --block optimizer.learn_rate --log --output rates.svg",
		Args: cobra.MinimumNArgs(1),
	}
	p := &plotCommand{configFlags: newConfigFlags(command)}
	flags := command.Flags()
	flags.Var(&p.steps, "steps", "the run's length")
	flags.StringVar(&p.block, "block", "", "draw only the block at this key `PATH`")
	flags.StringVar(&p.output, "output", "", "write a `FILE` that ends in .svg or .png")
	p.scores.register(command)
	p.x = choiceFlag(command, "x", "what the horizontal axis counts",
		string(runs.Steps), string(runs.Samples), string(runs.Tokens), string(runs.Epochs))
	flags.BoolVar(&p.log, "log", false, "use a logarithmic axis for the values")
	p.sizes.register(command)
	command.RunE = p.run
	return command
}

func (p *plotCommand) run(command *cobra.Command, files []string) error {
	extension := strings.ToLower(filepath.Ext(p.output))
	if p.output != "" && extension != ".svg" && extension != ".png" {
		return usagef("--output must end in .svg or .png")
	}
	scores, err := p.scores.read()
	if err != nil {
		return err
	}
	configs, err := p.configsToDraw(files)
	if err != nil {
		return err
	}
	var curves []curve
	var shares []chart.Panel
	oneEach := true
	for _, cfg := range configs {
		moreCurves, moreShares, err := p.contentsOf(cfg.Checked, cfg.label, scores)
		if err != nil {
			return err
		}
		curves = append(curves, moreCurves...)
		shares = append(shares, moreShares...)
		oneEach = oneEach && len(moreCurves) <= 1
	}
	panels, err := p.panelsOf(curves, oneEach)
	if err != nil {
		return err
	}
	panels = append(panels, shares...)
	if p.output == "" {
		width, _, err := term.GetSize(int(os.Stdout.Fd()))
		if err != nil {
			width = 80
		}
		return printResult(command, chart.Text(panels, min(width, 160), usesColor(os.Stdout)), nil)
	}
	image, err := chart.Image(panels, extension == ".svg")
	if err != nil {
		return err
	}
	return atomicfile.Write(p.output, image)
}

// contentsOf returns what a file has to draw: its curves, and the panels of its mixtures and blends.
func (p *plotCommand) contentsOf(cfg *engine.Checked, file string, scores []schedules.Score) (curves []curve, shares []chart.Panel, _ error) {
	if err := cfg.Err(); err != nil {
		return nil, nil, err
	}
	cfg, err := p.sizes.readData(cfg)
	if err != nil {
		return nil, nil, err
	}
	if shares, err = p.sharePanels(cfg, file); err != nil {
		return nil, nil, err
	}
	curves, err = p.curvesOf(cfg, file, scores, len(shares) > 0)
	return curves, shares, err
}

func (p *plotCommand) curvesOf(cfg *engine.Checked, file string, scores []schedules.Score, drawsMixture bool) (curves []curve, _ error) {
	steps, err := cfg.RunLength()
	if err != nil {
		return nil, err
	}
	found, err := findRuns(cfg)
	if err != nil {
		return nil, err
	}
	paths, err := p.pathsToDraw(found, drawsMixture)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for _, path := range paths {
		c, err := newCurve(found, path, scores)
		if err != nil {
			return nil, err
		}
		c.file = file
		c.path = blockName(path)
		c.steps = steps
		if c.run != nil && (steps == 0 || !p.steps.given()) {
			c.steps = c.run.Steps()
		}
		curves = append(curves, c)
	}
	return curves, nil
}

// pathsToDraw returns the path of --block, or else those of the schedules, the calculators and the runs whose batch size changes.
// A run stands for the calculator or the schedule that gives its batch size. Beside a mixture, there may be no path.
func (p *plotCommand) pathsToDraw(found fileRuns, drawsMixture bool) ([]string, error) {
	if p.block == "" {
		paths := found.withoutParameters(outermost(found.cfg, schedules.Registry.Name(), microbatches.Registry.Name()))
		hasNothingElse := len(paths) == 0 && !drawsMixture
		for _, run := range found.blocks {
			if hasNothingElse || batchSizeChanges(run.Run) {
				paths = append(paths, run.path)
			}
		}
		if len(paths) > 0 {
			return paths, nil
		}
	}
	if drawsMixture {
		return nil, nil
	}
	path, err := chooseBlock(found.cfg, p.block, found.valueRegistries()...)
	return []string{path}, err
}

// guessLength returns a length of the run that shows the last landmark of every curve, and a little more.
func guessLength(curves []curve) int64 {
	const shortest = 1000
	var last int64
	for _, c := range curves {
		for _, landmark := range c.landmarks {
			last = max(last, landmark)
		}
	}
	margin := min(last/20, math.MaxInt64-last)
	return max(shortest, last+margin)
}

// axis returns the horizontal axis that --x asks for.
func (p *plotCommand) axis() chart.Axis {
	unit := runs.Unit(p.x.value)
	if unit == runs.Steps {
		return chart.Axis{}
	}
	return chart.Axis{Counts: string(unit), HasFractions: unit == runs.Epochs}
}

// panelsOf gives each key path a panel, since a rate and a batch size cannot share an axis.
// Where each file has one curve, those of one kind share a panel whatever their paths.
func (p *plotCommand) panelsOf(curves []curve, oneEach bool) (drawn []chart.Panel, _ error) {
	guess := guessLength(curves)
	var panels []chart.Panel
	for _, c := range curves {
		if c.steps == 0 {
			c.steps = guess
		}
		series, err := c.sampleOver(runs.Unit(p.x.value))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.file, err)
		}
		i := slices.IndexFunc(panels, func(panel chart.Panel) bool {
			return panel.Unit == c.unit && (oneEach || panel.Title == c.path)
		})
		if i < 0 {
			i = len(panels)
			panels = append(panels, chart.Panel{Title: c.path, Unit: c.unit, X: p.axis(), Log: p.log})
		}
		if panels[i].Title != c.path {
			series.Label += ": " + c.path
		}
		panels[i].Series = append(panels[i].Series, series)
	}
	for _, panel := range panels {
		prepared, err := panel.Prepare()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", panel.Title, err)
		}
		drawn = append(drawn, prepared...)
	}
	return drawn, nil
}
