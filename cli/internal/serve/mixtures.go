package serve

import (
	"fmt"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
)

// countMicrobatches returns how many microbatches a rank gets from a step to the run's end. It
// does not walk the steps, so a later one that cannot be split is an error only when it is reached.
func countMicrobatches(m mixtures.Mixture, p stepParams) (int64, error) {
	run := m.Run()
	if p.Step >= run.Steps() {
		return 0, nil
	}
	first, err := run.Split(p.Step, p.WorldSize)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", p.Path, err)
	}
	if params, ok := run.Params().(runs.V1Params); ok && params.Batch == nil && params.MicroBatchSize == 0 {
		return run.Steps() - p.Step, nil // A rank takes its whole share of a step at once.
	}
	before, err := run.Samples(p.Step)
	if err != nil {
		return 0, err
	}
	all, err := run.Samples(run.Steps())
	return (all - before) / (first.MicroSize * first.DataParallelSize), err
}

// listSplits returns each way in which some step is split over the ranks, from Step up to
// End. A framework that accumulates a fixed number of microbatches checks them before it trains.
func listSplits(m mixtures.Mixture, p stepParams) ([]stepSplit, error) {
	splits := []stepSplit{}
	for step := p.Step; step < min(p.End, m.Run().Steps()); step++ {
		batch, err := m.Run().Split(step, p.WorldSize)
		if err != nil {
			return nil, withKind(kindJob, fmt.Errorf("%s: %w", p.Path, err))
		}
		if split := stepSplitOf(batch); len(splits) == 0 || splits[len(splits)-1] != split {
			splits = append(splits, split)
		}
	}
	return splits, nil
}

// microbatch has the source's number and the index of each draw.
type microbatch struct {
	Sources []int   `json:"sources"`
	Indices []int64 `json:"indices"`
	// SeqLength is that of the step, or 0.
	SeqLength int64 `json:"seq_length"`
}

// mixtureSteps returns a rank's microbatches for the next steps. The
// steps end before one that fails, which is an error only if it is the first.
func mixtureSteps(m mixtures.Mixture, p stepParams) ([][]microbatch, error) {
	steps := [][]microbatch{}
	samples := 0
	for step := p.Step; step < m.Run().Steps() && samples < samplesAtOnce; step++ {
		rounds, err := mixtures.Microbatches(m, step, p.Rank, p.WorldSize)
		if err != nil && step == p.Step {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
		if err != nil {
			break
		}
		microbatches := make([]microbatch, len(rounds))
		batch, _ := m.Run().Batch(step) // The step has been split.
		for i, draws := range rounds {
			microbatches[i].SeqLength = batch.SeqLength
			for _, draw := range draws {
				microbatches[i].Sources = append(microbatches[i].Sources, draw.Source)
				microbatches[i].Indices = append(microbatches[i].Indices, draw.Index)
			}
			samples += len(draws)
		}
		steps = append(steps, microbatches)
	}
	return steps, nil
}
