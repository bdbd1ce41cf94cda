package schedules

import (
	"math"
	"slices"

	"github.com/regimen/regimen/registry"
)

// BatchSizeWarmupV1Params are the parameters of [BatchSizeWarmupV1].
type BatchSizeWarmupV1Params struct {
	FinalBatchSize         int64   `toml:"final_batch_size" validate:"gte=1,lte=2147483647" doc:"The size from the end of the warm-up on."`
	MinBatchSizeMultiplier float64 `toml:"min_batch_size_multiplier" default:"0.01" validate:"finite,gt=0,lte=1000000" doc:"The first size as a share of the final one, rounded up."`
	WarmupNumSteps         int64   `toml:"warmup_num_steps" default:"1000" validate:"gte=0,lte=9007199254740992" doc:"The step at which the final size is reached."`
	NumIntervals           int64   `toml:"num_intervals" default:"4" validate:"gte=1,lte=1000000" doc:"How many sizes there are, the first and the final one included."`
}

// BatchSizeWarmupV1 is GPT-NeoX's BatchSizeScheduler, with its float quirks. [Stages] lists its sizes.
var BatchSizeWarmupV1 = registry.Register(Registry, "batch_size_warmup.v1", "A batch size that rises in even stages.",
	newBatchSizeWarmup, registry.Pure(),
	registry.Example("final_batch_size = 512\nwarmup_num_steps = 600"))

// warmupStage is a batch size, and the step from which it holds.
type warmupStage struct{ Step, BatchSize int64 }

type batchSizeWarmup struct {
	BatchSizeWarmupV1Params
	stages []warmupStage
	starts []int64 // the step of each stage
}

func newBatchSizeWarmup(p BatchSizeWarmupV1Params) (Schedule, error) {
	first := int64(math.Ceil(p.MinBatchSizeMultiplier * float64(p.FinalBatchSize)))
	var stages []warmupStage
	for i := range p.NumIntervals {
		stage := warmupStage{
			Step:      linspace(0, p.WarmupNumSteps, p.NumIntervals, i),
			BatchSize: linspace(first, p.FinalBatchSize, p.NumIntervals, i),
		}
		// Of the stages that start at one step, the last counts.
		if last := len(stages) - 1; last >= 0 && stages[last].Step == stage.Step {
			stages = stages[:last]
		}
		stages = append(stages, stage)
	}
	stages = slices.CompactFunc(stages, func(a, b warmupStage) bool { return a.BatchSize == b.BatchSize })
	warmup := &batchSizeWarmup{BatchSizeWarmupV1Params: p, stages: stages}
	for _, stage := range stages {
		warmup.starts = append(warmup.starts, stage.Step)
	}
	return &formula{params: p, curve: warmup}, nil
}

// linspace returns item i of numpy.linspace(start, stop, count, dtype=int).
func linspace(start, stop, count, i int64) int64 {
	if i > 0 && i == count-1 {
		return stop
	}
	return int64(math.Floor(float64(float64(i)*fraction(stop-start, count-1)) + float64(start)))
}

func (w *batchSizeWarmup) at(step int64) float64 {
	return float64(w.stages[passed(w.starts, step)-1].BatchSize)
}

func (w *batchSizeWarmup) stretchAt(step int64) stretch { return stairsAt(w.starts, step) }

func (w *batchSizeWarmup) events() []Event {
	var events []Event
	for _, stage := range w.stages[1:] {
		events = append(events, Event{Step: stage.Step, What: "the batch size changes"})
	}
	if len(events) > 0 {
		events[len(events)-1].What = warmupEnds
	}
	return events
}

func (w *batchSizeWarmup) lint(pass *registry.Pass) {
	const (
		defaultMultiplier = 0.01
		defaultSteps      = 1000
		defaultIntervals  = 4
	)
	switch {
	case w.NumIntervals == 1 && w.WarmupNumSteps != defaultSteps:
		overruled(pass, "warmup_num_steps", w.WarmupNumSteps, "num_intervals is 1, which keeps the first size for ever")
	case w.MinBatchSizeMultiplier == 1 && w.WarmupNumSteps != defaultSteps:
		overruled(pass, "warmup_num_steps", w.WarmupNumSteps, "min_batch_size_multiplier is 1")
	case w.WarmupNumSteps == 0 && w.NumIntervals != defaultIntervals && w.NumIntervals != 1:
		overruled(pass, "num_intervals", w.NumIntervals, "warmup_num_steps is 0")
	case w.WarmupNumSteps == 0 && w.MinBatchSizeMultiplier != defaultMultiplier && w.NumIntervals != 1:
		overruled(pass, "min_batch_size_multiplier", w.MinBatchSizeMultiplier, "warmup_num_steps is 0")
	case w.MinBatchSizeMultiplier == 1 && w.NumIntervals != defaultIntervals:
		overruled(pass, "num_intervals", w.NumIntervals, "min_batch_size_multiplier is 1")
	}
	if first := w.stages[0].BatchSize; first > w.FinalBatchSize {
		warnf(pass, wrongDirection, "min_batch_size_multiplier", "min_batch_size_multiplier is a share of the final size: make it less than 1",
			"the batch size starts at %d, above final_batch_size = %d", first, w.FinalBatchSize)
		return
	}
	lintWarmup(pass, landmark{param: "warmup_num_steps", step: w.stages[len(w.stages)-1].Step})
}
