package serve

import (
	"fmt"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/runs"
)

func init() {
	configMethod("mixture.describe", describeMixture)
	mixtureMethod("mixture.count", countMicrobatches)
	mixtureMethod("mixture.splits", listSplits)
	mixtureMethod("mixture.steps", mixtureSteps)
	mixtureMethod("mixture.save", saveMixture)
	mixtureMethod("mixture.restore", restoreMixture)
}

// stepParams name an object and a place in its steps. Each method reads the fields that it needs.
type stepParams struct {
	pathParams
	Step       int64  `json:"step"`
	Rank       int    `json:"rank"`
	WorldSize  int    `json:"world_size"`
	End        int64  `json:"end"`
	State      string `json:"state"`
	WantsNotes bool   `json:"wants_notes"`
}

func mixtureMethod[R any](name string, run func(mixtures.Mixture, stepParams) (R, error)) {
	configMethod(name, func(c *loaded, p stepParams) (result R, err error) {
		mixture, err := objectAt[mixtures.Mixture](c, p.Path)
		if err != nil {
			return result, err
		}
		return run(mixture, p)
	})
}

type mixtureDescription struct {
	Sources []mixtureSource `json:"sources"`
	// Run has no path if the mixture made its run by itself.
	Run *runFacts `json:"run"`
	batchFacts
}

type mixtureSource struct {
	Name    string `json:"name"`
	Samples int64  `json:"samples"`
}

func describeMixture(c *loaded, p pathParams) (*mixtureDescription, error) {
	m, err := objectAt[mixtures.Mixture](c, p.Path)
	if err != nil {
		return nil, err
	}
	description := &mixtureDescription{Run: c.factsOf(m.Run()), batchFacts: batchFactsOf(m)}
	for _, source := range m.Sources() {
		description.Sources = append(description.Sources, mixtureSource(source))
	}
	return description, nil
}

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

// saveMixture returns the state of a cursor at a step. It is that of any rank.
func saveMixture(m mixtures.Mixture, p stepParams) (string, error) {
	cursor, err := mixtures.NewCursor(m, 0, 1)
	if err != nil {
		return "", err
	}
	if err := cursor.MoveTo(p.Step); err != nil {
		return "", err
	}
	state, err := cursor.SaveState()
	return string(state), err
}

// restoreMixture checks a state, and returns its step.
func restoreMixture(m mixtures.Mixture, p stepParams) (int64, error) {
	cursor, err := mixtures.NewCursor(m, 0, 1)
	if err != nil {
		return 0, err
	}
	commit, err := cursor.PrepareRestore([]byte(p.State))
	if err != nil {
		return 0, withKind(kindState, err)
	}
	commit()
	return cursor.Step(), nil
}
