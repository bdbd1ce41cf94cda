package serve

import (
	"fmt"

	"github.com/regimen/regimen/runs"
)

func init() {
	configMethod("sampled.describe", describeSampled)
	sampledMethod("sampled.steps", sampledSteps)
	sampledMethod("sampled.save", saveSampled)
	sampledMethod("sampled.restore", restoreSampled)
}

// sampledMethod adds a method of a sampled run. It gets a cursor at the step and the rank of the parameters.
func sampledMethod[R any](name string, call func(*runs.Run, *runs.Cursor, stepParams) (R, error)) {
	configMethod(name, func(c *loaded, p stepParams) (result R, err error) {
		run, err := objectAt[*runs.Run](c, p.Path)
		if err != nil {
			return result, err
		}
		cursor, err := runs.NewCursor(run, p.Rank, max(p.WorldSize, 1))
		if err != nil {
			return result, withKind(kindJob, fmt.Errorf("%s: %w", p.Path, err))
		}
		if err := cursor.MoveTo(p.Step); err != nil {
			return result, err
		}
		return call(run, cursor, p)
	})
}

type sampledDescription struct {
	Run *runFacts `json:"run"`
	batchFacts
}

func describeSampled(c *loaded, p pathParams) (*sampledDescription, error) {
	run, err := objectAt[*runs.Run](c, p.Path)
	if err != nil {
		return nil, err
	}
	params, isSampled := run.Params().(runs.SampledV1Params)
	if !isSampled {
		return nil, fmt.Errorf("%s is a run that has no sampler; give the loader a sampler, a mixture or a run of sampled.v1", p.Path)
	}
	return &sampledDescription{Run: c.factsOf(run), batchFacts: batchFactsOf(params.Sampler)}, nil
}

type sampledStepsResult struct {
	Steps [][][]int `json:"steps"`
	// Notes are those of the steps' epoch.
	Notes []note `json:"notes"`
}

// sampledSteps returns a rank's batches for the next steps of one epoch: at least one, unless the run is over.
func sampledSteps(run *runs.Run, cursor *runs.Cursor, p stepParams) (*sampledStepsResult, error) {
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

func saveSampled(_ *runs.Run, cursor *runs.Cursor, _ stepParams) (string, error) {
	state, err := cursor.SaveState()
	return string(state), err
}

// restoreSampled checks a state, and returns its step.
func restoreSampled(_ *runs.Run, cursor *runs.Cursor, p stepParams) (int64, error) {
	commit, err := cursor.PrepareRestore([]byte(p.State))
	if err != nil {
		return 0, withKind(kindState, err)
	}
	commit()
	return cursor.Step(), nil
}
