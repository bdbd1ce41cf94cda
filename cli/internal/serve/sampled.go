package serve

import (
	"fmt"

	"github.com/regimen/regimen/runs"
)

type sampledStepsResult struct {
	Steps [][][]int `json:"steps"`
	// Notes are those of the steps' epoch.
	Notes []note `json:"notes"`
}

// sampledSteps returns a rank's batches for the next steps of one epoch: at least one, unless the run is over.
func sampledSteps(run *runs.Run, p stepParams) (*sampledStepsResult, error) {
	cursor, err := runs.NewCursor(run, p.Rank, p.WorldSize)
	if err != nil {
		return nil, withKind(kindJob, fmt.Errorf("%s: %w", p.Path, err))
	}
	if err := cursor.MoveTo(p.Step); err != nil {
		return nil, err
	}
	epochs, err := run.Epochs(p.Step)
	if err != nil {
		return nil, err
	}
	epoch := int(epochs)
	plan, err := run.Plan(epoch)
	if err != nil {
		return nil, err
	}
	end, err := run.StepAt(runs.Point{Unit: runs.Epochs, Count: float64(epoch + 1)})
	if err != nil {
		return nil, err
	}
	result := &sampledStepsResult{Steps: [][][]int{}, Notes: []note{}}
	if p.WantsNotes {
		result.Notes = droppedNotes(epoch, plan.Dropped())
	}
	for samples := 0; samples < samplesAtOnce && cursor.Step() < min(end, run.Steps()); {
		batches, err := cursor.Next()
		if err != nil {
			return nil, err
		}
		result.Steps = append(result.Steps, batches)
		for _, batch := range batches {
			samples += len(batch)
		}
	}
	return result, nil
}
