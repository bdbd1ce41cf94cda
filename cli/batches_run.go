package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
)

// epochFlags are the flags of batches that only a sampler by itself takes.
var epochFlags = []string{"dataset", "epoch", "resume", "no-repeats"}

// chooseRun returns the key path of the run whose batches to print, or false if the command is about another kind of block.
// With no block named, a config's one sampled run is meant, since a job takes its batches, unless a flag is for the sampler.
func (b *batchesCommand) chooseRun(command *cobra.Command, cfg *engine.Checked, named string) (path string, ok bool) {
	if named != "" {
		block, _ := cfg.BlockAt(named)
		return block.Path, block.Registry == runs.Registry.Name()
	}
	given := command.Flags().Changed
	replacesData := (given("data") || given("count")) && len(givenBlocks(cfg)) == 0
	paths := outermost(cfg, runs.Registry.Name(), mixtures.Registry.Name())
	if len(paths) == 1 { // The sampler by itself would ignore the weights of the run's data.
		if data, _ := cfg.BlockAt(childPath(paths[0], "data")); data.Name == runs.BlendV1.Name() || data.Name == runs.WeightedV1.Name() {
			return paths[0], true
		}
	}
	if replacesData || slices.ContainsFunc(epochFlags, given) || len(paths) != 1 || len(outermost(cfg, samplers.Registry.Name())) > 1 {
		return "", false
	}
	block, _ := cfg.BlockAt(paths[0])
	return block.Path, block.Name == runs.SampledV1.Name()
}

// runSampled prints a rank's batches of a sampled run, or the summary of all ranks.
func (b *batchesCommand) runSampled(command *cobra.Command, cfg *engine.Checked, path string) error {
	if err := refuseFlags(command, epochFlags, "is for a sampler; --from-step and --steps choose a part of a run"); err != nil {
		return err
	}
	cfg, err := b.sizes.readData(cfg)
	if err != nil {
		return err
	}
	run, err := engine.Build[*runs.Run](cfg, path)
	if err != nil {
		return err
	}
	if _, err := runs.NewCursor(run, b.at.Rank, b.at.WorldSize); err != nil {
		return fmt.Errorf("%s: %w", blockName(path), err)
	}
	end, err := b.endOf(cfg, run)
	if err != nil {
		return err
	}
	dropped, err := run.Dropped(b.fromStep)
	if err != nil {
		return err
	}
	noteDropped(dropped)
	if b.stats {
		return b.printRunStats(command.OutOrStdout(), run, end)
	}
	return b.printSteps(command.OutOrStdout(), run, end)
}

// printSteps prints a line for each of the rank's batches in the steps before end.
func (b *batchesCommand) printSteps(out io.Writer, run *runs.Run, end int64) error {
	var names [][]byte
	for _, source := range run.Sources() {
		names = append(names, nameAsJSON(source.Name))
	}
	var lines []byte
	for step := b.fromStep; step < end; step++ {
		batches, err := run.Batches(step, b.at.Rank, b.at.WorldSize)
		if err != nil {
			return err
		}
		lines = lines[:0]
		for _, batch := range batches {
			if run.IsBlend() {
				lines = appendDraws(lines, drawsOf(run, batch), names)
			} else {
				lines = appendBatch(lines, batch)
			}
		}
		if _, err := out.Write(lines); err != nil {
			return err
		}
	}
	return nil
}

func drawsOf(run *runs.Run, batch []int) []mixtures.Draw {
	draws := make([]mixtures.Draw, len(batch))
	for i, position := range batch {
		source, index := run.Locate(position)
		draws[i] = mixtures.Draw{Source: source, Index: int64(index)}
	}
	return draws
}

// runStats is what all ranks together take in some steps of a sampled run.
type runStats struct {
	Steps   int64 `json:"steps"`
	Samples int64 `json:"samples"`
	Tokens  int64 `json:"tokens"`
	// Sources is only for a blend.
	Sources []sourceUse `json:"sources,omitzero"`
}

func (b *batchesCommand) printRunStats(out io.Writer, run *runs.Run, end int64) error {
	before, errBefore := countsAt(run, b.fromStep)
	after, errAfter := countsAt(run, end)
	uses, errUses := blendUses(run, b.fromStep, end)
	if err := cmp.Or(errBefore, errAfter, errUses); err != nil {
		return err
	}
	stats := runStats{Steps: end - b.fromStep, Samples: *after.samples - *before.samples, Tokens: *after.tokens - *before.tokens, Sources: uses}
	if b.format.value == "json" {
		return printJSON(out, stats)
	}
	text := layOut(
		column{cells: []string{"steps", "samples", "tokens"}, alignLeft: true},
		column{cells: []string{wording.Thousands(stats.Steps), wording.Thousands(stats.Samples), wording.Thousands(stats.Tokens)}},
	)
	if uses != nil {
		text += "\n" + sourcesTable(uses)
	}
	_, err := io.WriteString(out, text)
	return err
}
