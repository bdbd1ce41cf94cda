package serve

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/mixtures"
)

func init() {
	mixtureMethod("mixture.accumulations", listAccumulations)
}

// listAccumulations returns each number of microbatches that a rank has in some step, from a
// step to the run's end. A framework that accumulates a fixed number checks it before it trains.
func listAccumulations(m mixtures.Mixture, p mixtureParams) ([]int64, error) {
	run := m.Run()
	counts := []int64{}
	for step := p.Step; step < run.Steps(); step++ {
		batch, err := run.Split(step, p.WorldSize)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
		if !slices.Contains(counts, batch.NumMicrobatches) {
			counts = append(counts, batch.NumMicrobatches)
		}
	}
	return counts, nil
}
