package microbatches

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/regimen/regimen/registry"
)

// RampupV1Params are the parameters of [RampupV1].
type RampupV1Params struct {
	GlobalBatchSize           int64 `toml:"global_batch_size" validate:"gte=1" doc:"The final size: samples in one step, over all ranks."`
	MicroBatchSize            int64 `toml:"micro_batch_size" validate:"gte=1,lte=2147483647" doc:"Samples in one forward pass of one rank."`
	DataParallelSize          int64 `toml:"data_parallel_size" validate:"gte=1,lte=2147483647" doc:"The number of data-parallel ranks."`
	DecreaseBatchSizeIfNeeded bool  `toml:"decrease_batch_size_if_needed" default:"false" doc:"Round a size down to a multiple of micro_batch_size × data_parallel_size."`
	StartGlobalBatchSize      int64 `toml:"start_global_batch_size" validate:"gte=1,ltefield=GlobalBatchSize" doc:"The size at the start."`
	BatchSizeIncrement        int64 `toml:"batch_size_increment" validate:"gte=1" doc:"What each stage adds. It divides the final size less the first."`
	RampupSamples             int64 `toml:"rampup_samples" validate:"gte=0,lte=9007199254740992" doc:"The consumed samples at which the final size is reached."`
}

// RampupV1 is Megatron-LM's RampupBatchsizeNumMicroBatchesCalculator. A stage that cannot be split is an error when it is reached.
var RampupV1 = registry.Register(Registry, "rampup.v1", "A batch size that rises in even stages.", newRampup, registry.Pure(),
	registry.Example("global_batch_size = 512\nmicro_batch_size = 4\ndata_parallel_size = 8\nstart_global_batch_size = 64\nbatch_size_increment = 64\nrampup_samples = 100_000"))

// Validate checks the first and the final size, and the increment between them.
func (p RampupV1Params) Validate() error {
	errs := []error{at("global_batch_size", p.splitter().check(p.GlobalBatchSize))}
	if unit := p.splitter().unit(); p.StartGlobalBatchSize < unit && p.GlobalBatchSize >= unit {
		errs = append(errs, at("start_global_batch_size", p.splitter().check(p.StartGlobalBatchSize)))
	}
	if rise := p.GlobalBatchSize - p.StartGlobalBatchSize; rise%p.BatchSizeIncrement != 0 {
		errs = append(errs, registry.ParamErrorf("batch_size_increment", "%d does not divide the rise of %d, from %d to %d",
			p.BatchSizeIncrement, rise, p.StartGlobalBatchSize, p.GlobalBatchSize))
	}
	return errors.Join(errs...)
}

func (p RampupV1Params) splitter() splitter {
	return splitter{p.MicroBatchSize, p.DataParallelSize, p.DecreaseBatchSizeIfNeeded}
}

type rampup struct{ p RampupV1Params }

func newRampup(p RampupV1Params) (Calculator, error) { return &rampup{p}, nil }

func (r *rampup) Params() any { return r.p }

func (r *rampup) At(consumed int64) (Batch, error) {
	return r.p.splitter().split(r.size(consumed), consumed)
}

func (r *rampup) size(consumed int64) int64 {
	p := r.p
	stages := (p.GlobalBatchSize - p.StartGlobalBatchSize) / p.BatchSizeIncrement
	if consumed > p.RampupSamples || p.RampupSamples == 0 || stages == 0 {
		return p.GlobalBatchSize
	}
	// Megatron divides in floats, and its rounding decides the stage at a boundary.
	perStage := float64(p.RampupSamples) / float64(stages)
	return p.StartGlobalBatchSize + min(int64(float64(consumed)/perStage), stages)*p.BatchSizeIncrement
}

func (r *rampup) HoldsUntil(consumed int64) int64 {
	size := r.size(consumed)
	if size == r.p.GlobalBatchSize {
		return math.MaxInt64
	}
	return int64(sort.Search(int(r.p.RampupSamples+1), func(i int) bool { return r.size(int64(i)) > size }))
}

// Lint follows the run a stage at a time, since a step may leap over a stage.
func (r *rampup) Lint(pass *registry.Pass) {
	const mostStages = 100_000
	var step, consumed int64
	for range mostStages {
		size := r.size(consumed)
		if pass.Span.Bounded() && step > pass.Span.End {
			pass.Report(registry.Warning{
				Code: "warmup-too-long", Param: "rampup_samples", Hint: "lower rampup_samples",
				Message: fmt.Sprintf("the run's %d steps end before the ramp's %d samples are consumed, so the batch size never reaches %d",
					pass.Span.End, r.p.RampupSamples, r.p.GlobalBatchSize),
			})
			return
		}
		batch, err := r.At(consumed)
		if err != nil {
			pass.Report(registry.Warning{
				Code: "indivisible-stage", Param: "batch_size_increment",
				Message: fmt.Sprintf("the run will fail at step %d: %v", step, err),
				Hint: fmt.Sprintf("make start_global_batch_size and batch_size_increment multiples of %d, or set decrease_batch_size_if_needed = true",
					r.p.splitter().unit()),
			})
		}
		if err != nil || size == r.p.GlobalBatchSize {
			return
		}
		steps := stepsToReach(r.HoldsUntil(consumed), consumed, batch.RunningSize)
		step, consumed = step+steps, consumed+steps*batch.RunningSize
	}
}
