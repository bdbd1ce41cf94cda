package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
)

// The flags of batches that serve only one kind of block.
var (
	samplerFlags = []string{
		"data", "fields", "data-format", "order", "quotes", "keep-totals",
		"dataset", "count", "epoch", "resume", "no-repeats",
	}
	mixtureFlags = []string{"from-step", "steps"}
)

// chooseMixture returns the mixture whose batches to print, or false if the command is about a sampler.
func chooseMixture(cfg *engine.Checked, named string) (mixtureBlock, bool, error) {
	if named != "" && cfg.Has(named) {
		return mixtureAt(cfg, named)
	}
	found, err := findMixtures(cfg)
	if err != nil || len(found) == 0 {
		return mixtureBlock{}, false, err
	}
	candidates := outermost(cfg, samplers.Registry.Name())
	for _, mixture := range found {
		candidates = append(candidates, mixture.path)
	}
	choices := wording.List(candidates, "and")
	switch {
	case named != "":
		return mixtureBlock{}, false, usagef("the config has no key %s; its blocks of @samplers or @mixtures are %s", named, choices)
	case len(candidates) > 1:
		return mixtureBlock{}, false, usagef("say which block of @samplers or @mixtures to use; there are %s", choices)
	}
	return found[0], true, nil
}

// refuseFlags returns an error if any of the named flags was given. The reason follows the flag's name.
func refuseFlags(command *cobra.Command, names []string, reason string) error {
	for _, name := range names {
		if command.Flags().Changed(name) {
			return usagef("--%s %s", name, reason)
		}
	}
	return nil
}

// runMixture prints a rank's microbatches of a mixture, or the summary of all ranks.
func (b *batchesCommand) runMixture(command *cobra.Command, cfg *engine.Checked, mixture mixtureBlock) error {
	reason := "is for a sampler; a mixture names its own sources, and --from-step and --steps choose a part of its stream"
	if err := refuseFlags(command, samplerFlags, reason); err != nil {
		return err
	}
	switch end, err := b.endOf(cfg, mixture.Run()); {
	case err != nil:
		return err
	case b.stats:
		return b.printMixtureStats(command.OutOrStdout(), mixture, end)
	default:
		return b.printMicrobatches(command.OutOrStdout(), mixture, end)
	}
}

// endOf returns the step to stop before, and checks that --from-step comes before it.
func (b *batchesCommand) endOf(cfg *engine.Checked, run *runs.Run) (int64, error) {
	end, err := b.lengthOf(cfg, run)
	switch {
	case err != nil:
		return 0, err
	case b.fromStep < 0:
		return 0, usagef("--from-step must be at least 0")
	case b.fromStep >= end:
		return 0, b.steps.refuseStart(b.fromStep, end)
	}
	return end, nil
}

// printMicrobatches prints a line for each microbatch of the steps before end. It holds one step at a time.
func (b *batchesCommand) printMicrobatches(out io.Writer, mixture mixtureBlock, end int64) error {
	var names [][]byte
	for _, source := range mixture.Sources() {
		names = append(names, nameAsJSON(source.Name))
	}
	var line []byte
	for step := b.fromStep; step < end; step++ {
		microbatches, err := mixtures.Microbatches(mixture.Mixture, step, b.at.Rank, b.at.WorldSize)
		if err != nil {
			return fmt.Errorf("%s: %w", blockName(mixture.path), err)
		}
		for _, draws := range microbatches {
			line = appendDraws(line[:0], draws, names)
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return nil
}

func nameAsJSON(name string) []byte {
	text, _ := json.Marshal(name) // Marshalling a string cannot fail.
	return wording.EscapeJSON(text)
}

// appendDraws appends a line such as [["web",1204],["code",77]]. The names are JSON already.
func appendDraws(line []byte, draws []mixtures.Draw, names [][]byte) []byte {
	line = append(line, '[')
	for i, draw := range draws {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, '[')
		line = append(line, names[draw.Source]...)
		line = append(line, ',')
		line = strconv.AppendInt(line, draw.Index, 10)
		line = append(line, ']')
	}
	return append(line, ']', '\n')
}

// mixtureStats is what all ranks together take from a mixture in some steps.
type mixtureStats struct {
	// Steps is the number of those steps.
	Steps   int64       `json:"steps"`
	Samples int64       `json:"samples"`
	Sources []sourceUse `json:"sources"`
}

func (b *batchesCommand) printMixtureStats(out io.Writer, mixture mixtureBlock, end int64) error {
	uses, err := mixture.useBetween(b.fromStep, end)
	if err != nil {
		return err
	}
	stats := mixtureStats{Steps: end - b.fromStep, Sources: uses}
	for _, use := range uses {
		stats.Samples += use.Samples
	}
	if b.format.value == "json" {
		return printJSON(out, stats)
	}
	totals := layOut(
		column{cells: []string{"steps", "samples"}, alignLeft: true},
		column{cells: []string{wording.Thousands(stats.Steps), wording.Thousands(stats.Samples)}},
	)
	_, err = io.WriteString(out, totals+"\n"+sourcesTable(uses))
	return err
}
