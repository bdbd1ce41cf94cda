package serve

import (
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules/microbatches"
)

func init() {
	configMethod("run.steps", runSteps)
	configMethod("run.step_at", runStepAt)
	configMethod("run.samples", runColumn((*runs.Run).Samples))
	configMethod("run.tokens", runColumn((*runs.Run).Tokens))
	configMethod("run.epochs", runColumn((*runs.Run).Epochs))
	configMethod("run.batches", runColumn(stepBatchOf))
	configMethod("run.microbatches", runMicrobatches)
	configMethod("calculator.microbatches", calculatorMicrobatches)
	configMethod("calculator.stage", calculatorStage)
}

func runSteps(c *loaded, p pathParams) (int64, error) {
	run, err := objectAt[*runs.Run](c, p.Path)
	if err != nil {
		return 0, err
	}
	return run.Steps(), nil
}

type runPointParams struct {
	pathParams
	Unit  runs.Unit `json:"unit"`
	Count float     `json:"count"`
}

func runStepAt(c *loaded, p runPointParams) (int64, error) {
	run, err := objectAt[*runs.Run](c, p.Path)
	if err != nil {
		return 0, err
	}
	return run.StepAt(runs.Point{Unit: p.Unit, Count: float64(p.Count)})
}

// runColumn returns the method that gives one fact of a run for a range of steps.
func runColumn[T any](at func(*runs.Run, int64) (T, error)) func(*loaded, stepRange) ([]T, error) {
	return func(c *loaded, p stepRange) ([]T, error) {
		run, err := objectAt[*runs.Run](c, p.Path)
		if err != nil {
			return nil, err
		}
		return fetchAhead(p, func(step int64) (T, error) { return at(run, step) })
	}
}

// stepBatch is a [runs.Batch] as it is sent.
type stepBatch struct {
	Size      int64 `json:"size"`
	SeqLength int64 `json:"seq_length"`
}

func stepBatchOf(run *runs.Run, step int64) (stepBatch, error) {
	batch, err := run.Batch(step)
	return stepBatch(batch), err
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

func runMicrobatches(c *loaded, p runSplitParams) ([]stepSplit, error) {
	column := runColumn(func(run *runs.Run, step int64) (stepSplit, error) {
		batch, err := run.Split(step, p.Ranks)
		return stepSplitOf(batch), err
	})
	return column(c, p.stepRange)
}

// rampKey is the key under which a config keeps the ramp of the calculator at a path.
type rampKey string

func calculatorMicrobatches(c *loaded, p stepRange) ([]stepSplit, error) {
	calculator, err := objectAt[microbatches.Calculator](c, p.Path)
	if err != nil {
		return nil, err
	}
	// The ramp is kept so that a long run does not go through its earlier stages again for each block.
	ramp, known := c.kept[rampKey(p.Path)].(*microbatches.Ramp)
	if !known || ramp.Step() > p.Start {
		ramp = microbatches.NewRamp(calculator, 0, 0)
		c.kept[rampKey(p.Path)] = ramp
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

func calculatorStage(c *loaded, p calculatorStageParams) (*calculatorStageResult, error) {
	calculator, err := objectAt[microbatches.Calculator](c, p.Path)
	if err != nil {
		return nil, err
	}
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
