package schedules

import (
	"math"
	"slices"
	"sort"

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

// Stage is a batch size, and the step from which it holds.
type Stage struct{ Step, BatchSize int64 }

// Stages returns the stages of a schedule that [BatchSizeWarmupV1] built, in order. For any other it returns nil.
func Stages(s Schedule) []Stage {
	if f, ok := s.(*formula); ok {
		if warmup, ok := f.curve.(*batchSizeWarmup); ok {
			return slices.Clone(warmup.stages)
		}
	}
	return nil
}

type batchSizeWarmup struct {
	BatchSizeWarmupV1Params
	stages []Stage
}

func newBatchSizeWarmup(p BatchSizeWarmupV1Params) (Schedule, error) {
	first := int64(math.Ceil(p.MinBatchSizeMultiplier * float64(p.FinalBatchSize)))
	var stages []Stage
	for i := range p.NumIntervals {
		stage := Stage{linspace(0, p.WarmupNumSteps, p.NumIntervals, i), linspace(first, p.FinalBatchSize, p.NumIntervals, i)}
		if last := len(stages) - 1; last >= 0 && stages[last].Step == stage.Step {
			stages = stages[:last]
		}
		stages = append(stages, stage)
	}
	stages = slices.CompactFunc(stages, func(a, b Stage) bool { return a.BatchSize == b.BatchSize })
	return &formula{p, &batchSizeWarmup{p, stages}}, nil
}

// linspace returns item i of numpy.linspace(start, stop, count, dtype=int).
func linspace(start, stop, count, i int64) int64 {
	if i > 0 && i == count-1 {
		return stop
	}
	return int64(math.Floor(float64(float64(i)*fraction(stop-start, count-1)) + float64(start)))
}

func (w *batchSizeWarmup) at(step int64) float64 {
	next := sort.Search(len(w.stages), func(i int) bool { return w.stages[i].Step > step })
	return float64(w.stages[next-1].BatchSize)
}

func (w *batchSizeWarmup) lint(pass *registry.Pass) {
	const defaultMultiplier, defaultSteps, defaultIntervals = 0.01, 1000, 4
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
	lintWarmup(pass, landmark{"warmup_num_steps", w.stages[len(w.stages)-1].Step})
}
