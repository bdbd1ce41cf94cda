package cli

import (
	"errors"
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
)

// mixtureBlock is a mixture, with the key path that defines it.
type mixtureBlock struct {
	path string
	mixtures.Mixture
}

// mixtureAt builds the mixture that a key path defines or refers to, in a config that has passed its checks.
// A user's own registry or declaration may be named "mixtures" too, and its blocks do not resolve to a mixture.
// So ok is false for those, and err is only for a real mixture whose constructor fails.
func mixtureAt(cfg *engine.Checked, path string) (_ mixtureBlock, ok bool, err error) {
	block, isBlock := cfg.BlockAt(path)
	if !isBlock || block.Registry != mixtures.Registry.Name() {
		return mixtureBlock{}, false, nil
	}
	mixture, err := engine.Build[mixtures.Mixture](cfg, block.Path)
	if err != nil && !hasCause(err) {
		return mixtureBlock{}, false, nil
	}
	return mixtureBlock{path: block.Path, Mixture: mixture}, err == nil, err
}

// hasCause reports whether a block could not be built because its constructor failed or its data is lacking.
// The error of a block that has no code, or that builds something else than was asked for, wraps no cause.
func hasCause(err error) bool {
	diagnostics, _ := errors.AsType[diag.List](err)
	return len(diagnostics.Unwrap()) > 0
}

// findMixtures builds the outermost mixtures of a config, in the order in which they are written.
func findMixtures(cfg *engine.Checked) (found []mixtureBlock, _ error) {
	for _, path := range outermost(cfg, mixtures.Registry.Name()) {
		mixture, ok, err := mixtureAt(cfg, path)
		if err != nil {
			return nil, err
		}
		if ok {
			found = append(found, mixture)
		}
	}
	return found, nil
}

// events returns the steps at which the mixture says that something happens, such as a stage's beginning.
func (m mixtureBlock) events() []schedules.Event {
	if eventful, ok := m.Mixture.(schedules.Eventful); ok {
		return eventful.Events()
	}
	return nil
}

// tally is how far a mixture's stream has come at the start of a step.
type tally struct {
	step, position int64
	// counts has the draws so far from each source.
	counts []int64
}

func (m mixtureBlock) tallyAt(step int64) (tally, error) {
	position, err := m.Run().Samples(step)
	if err != nil {
		return tally{}, fmt.Errorf("%s: %w", blockName(m.path), err)
	}
	counts, err := m.Counts(position)
	if err != nil {
		return tally{}, fmt.Errorf("%s: %w", blockName(m.path), err)
	}
	return tally{step: step, position: position, counts: counts}, nil
}

// shareUntil returns the fraction of the samples between two tallies that come from one source.
func (t tally) shareUntil(later tally, source int) float64 {
	return float64(later.counts[source]-t.counts[source]) / float64(later.position-t.position)
}

// sourceUse is what some steps of a run take from one source of data.
type sourceUse struct {
	Name    string  `json:"name"`
	Samples int64   `json:"samples"`
	Share   float64 `json:"share"`
	Epochs  float64 `json:"epochs"`
}

// useBetween returns what the steps from first up to end take from each source. There must be at least one such step.
func (m mixtureBlock) useBetween(first, end int64) ([]sourceUse, error) {
	before, err := m.tallyAt(first)
	if err != nil {
		return nil, err
	}
	after, err := m.tallyAt(end)
	if err != nil {
		return nil, err
	}
	var uses []sourceUse
	for i, source := range m.Sources() {
		drawn := after.counts[i] - before.counts[i]
		uses = append(uses, sourceUse{
			Name:    source.Name,
			Samples: drawn,
			Share:   before.shareUntil(after, i),
			Epochs:  float64(drawn) / float64(source.Samples),
		})
	}
	return uses, nil
}

// blendUses is [mixtureBlock.useBetween] for a run over a blend. A share is in the unit of the blend's weights.
func blendUses(run *runs.Run, first, end int64) (uses []sourceUse, _ error) {
	if run == nil || !run.IsBlend() {
		return nil, nil
	}
	drawn, err := run.Drawn(first, end)
	if err != nil {
		return nil, err
	}
	total := math.SmallestNonzeroFloat64 // Samples of size 0 have no share of the sizes.
	for _, own := range drawn {
		total += own.Amount
	}
	for i, source := range run.Sources() {
		uses = append(uses, sourceUse{
			Name:    source.Name,
			Samples: drawn[i].Samples,
			Share:   drawn[i].Amount / total,
			Epochs:  drawn[i].Passes,
		})
	}
	return uses, nil
}

// sourcesTable returns a table for people, with a row for each source.
func sourcesTable(uses []sourceUse) string {
	names := column{cells: []string{"source"}, alignLeft: true}
	samples := column{cells: []string{"samples"}}
	shares := column{cells: []string{"share"}}
	epochs := column{cells: []string{"epochs"}}
	for _, use := range uses {
		names.cells = append(names.cells, wording.Printable(use.Name))
		samples.cells = append(samples.cells, wording.Thousands(use.Samples))
		shares.cells = append(shares.cells, percentage(use.Share))
		epochs.cells = append(epochs.cells, shortValue(use.Epochs))
	}
	return layOut(names, samples, shares, epochs)
}

// percentage writes a share with four digits, so that a tiny share does not read as none.
func percentage(share float64) string { return shortValue(withoutNoise(100*share)) + "%" }
