package serve

import (
	"fmt"

	"github.com/regimen/regimen/runs"
)

type sampledStepsResult struct {
	// Steps has the batches of each step. Only those of a blend have sources.
	Steps [][]microbatch `json:"steps"`
	// Notes are those of the steps' epoch.
	Notes []note `json:"notes"`
}

// sampledSteps returns a rank's batches for the steps from Step on, and before End: at least one, if there is one.
func sampledSteps(run *runs.Run, p stepParams) (*sampledStepsResult, error) {
	if _, err := runs.NewCursor(run, p.Rank, p.WorldSize); err != nil {
		return nil, withKind(kindJob, fmt.Errorf("%s: %w", p.Path, err))
	}
	result := &sampledStepsResult{Steps: [][]microbatch{}, Notes: []note{}}
	if p.WantsNotes {
		dropped, err := run.Dropped(p.Step)
		if err != nil {
			return nil, err
		}
		who := "the run"
		if epochs, err := run.Epochs(p.Step); err == nil {
			who = fmt.Sprint("epoch ", int(epochs))
		}
		result.Notes = droppedNotes(who, dropped)
	}
	for step, samples := p.Step, 0; samples < samplesAtOnce && step < p.End; step++ {
		batches, err := run.Batches(step, p.Rank, p.WorldSize)
		if err != nil {
			return nil, err
		}
		sent := make([]microbatch, len(batches))
		for i, batch := range batches {
			for _, position := range batch {
				source, index := run.Locate(position)
				sent[i].Indices = append(sent[i].Indices, int64(index))
				if run.IsBlend() {
					sent[i].Sources = append(sent[i].Sources, source)
				}
			}
			samples += len(batch)
		}
		result.Steps = append(result.Steps, sent)
	}
	return result, nil
}
