package serve

import (
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules/microbatches"
)

func runSteps(run *runs.Run, _ pathParams) (int64, error) { return run.Steps(), nil }

type runPointParams struct {
	pathParams
	Unit  runs.Unit `json:"unit"`
	Count float     `json:"count"`
}

func runStepAt(run *runs.Run, p runPointParams) (int64, error) {
	return run.StepAt(runs.Point{Unit: p.Unit, Count: float64(p.Count)})
}

// runColumn returns the method that gives one fact of a run for a range of steps.
func runColumn[T any](at func(*runs.Run, int64) (T, error)) method {
	return ofObject(objectAt, func(run *runs.Run, p stepRange) ([]T, error) {
		return fetchAhead(p, func(step int64) (T, error) { return at(run, step) })
	})
}

// stepSplit is a [microbatches.Batch] as it is sent.
type stepSplit struct {
	Count     int64 `json:"count"`
	Size      int64 `json:"size"`
	WorldSize int64 `json:"world_size"`
	BatchSize int64 `json:"batch_size"`
}

func stepSplitOf(batch microbatches.Batch) stepSplit {
	return stepSplit{
		Count:     batch.NumMicrobatches,
		Size:      batch.MicroSize,
		WorldSize: batch.DataParallelSize,
		BatchSize: batch.RunningSize,
	}
}

type runSplitParams struct {
	stepRange
	Ranks int `json:"ranks"`
}

func runMicrobatches(run *runs.Run, p runSplitParams) ([]stepSplit, error) {
	return fetchAhead(p.stepRange, func(step int64) (stepSplit, error) {
		batch, err := run.Split(step, p.Ranks)
		return stepSplitOf(batch), err
	})
}

func calculatorMicrobatches(c *loaded, p stepRange) ([]stepSplit, error) {
	calculator, err := objectAt[microbatches.Calculator](c, p.Path)
	if err != nil {
		return nil, err
	}
	// The ramp is kept so that a long run does not go through its earlier stages again for each block.
	ramp, known := c.ramps[p.Path]
	if !known || ramp.Step() > p.Start {
		ramp = microbatches.NewRamp(calculator, 0, 0)
		c.ramps[p.Path] = ramp
	}
	return fetchAhead(p, func(step int64) (stepSplit, error) {
		batch, err := ramp.AdvanceTo(step)
		return stepSplitOf(batch), err
	})
}

type calculatorStageParams struct {
	pathParams
	Consumed int64 `json:"consumed"`
}

type calculatorStageResult struct {
	Microbatches stepSplit `json:"microbatches"`
	// Until is the least count of consumed samples at which the client has to ask again.
	Until int64 `json:"until"`
}

func calculatorStage(calculator microbatches.Calculator, p calculatorStageParams) (*calculatorStageResult, error) {
	batch, err := calculator.At(p.Consumed)
	if err != nil {
		return nil, err
	}
	result := &calculatorStageResult{Microbatches: stepSplitOf(batch), Until: p.Consumed}
	if piecewise, ok := calculator.(microbatches.Piecewise); ok {
		result.Until = piecewise.HoldsUntil(p.Consumed)
	}
	return result, nil
}
