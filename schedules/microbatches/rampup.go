package microbatches

import (
	"errors"
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/syntax/diag"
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

// RampupV1 is Megatron-LM's RampupBatchsizeNumMicroBatchesCalculator.
// A stage before the final one that cannot be split is an error only when it is reached.
var RampupV1 = registry.Register(Registry, "rampup.v1", "A batch size that rises in even stages.", newRampup, registry.Pure(),
	registry.Example(`global_batch_size = 512
micro_batch_size = 4
data_parallel_size = 8
start_global_batch_size = 64
batch_size_increment = 64
rampup_samples = 100_000`))

// Validate checks that the final size can be split, and that the increment leads to it.
func (p RampupV1Params) Validate() error {
	errs := []error{blame("global_batch_size", p.splitter().check(p.GlobalBatchSize))}
	rise := p.GlobalBatchSize - p.StartGlobalBatchSize
	if rise%p.BatchSizeIncrement != 0 {
		errs = append(errs, registry.ParamErrorf("batch_size_increment", "%d does not divide the rise of %d, from %d to %d",
			p.BatchSizeIncrement, rise, p.StartGlobalBatchSize, p.GlobalBatchSize))
	}
	return errors.Join(errs...)
}

func (p RampupV1Params) splitter() splitter {
	return splitter{micro: p.MicroBatchSize, ranks: p.DataParallelSize, decrease: p.DecreaseBatchSizeIfNeeded}
}

type rampup struct {
	p RampupV1Params
	// increments is how many times the size rises, and perStage is the samples between two rises.
	increments int64
	perStage   float64
}

func newRampup(p RampupV1Params) (Calculator, error) {
	increments := (p.GlobalBatchSize - p.StartGlobalBatchSize) / p.BatchSizeIncrement
	return &rampup{p: p, increments: increments, perStage: float64(p.RampupSamples) / float64(max(1, increments))}, nil
}

func (r *rampup) Params() any { return r.p }

func (r *rampup) At(consumed int64) (Batch, error) {
	size := r.p.StartGlobalBatchSize + r.stage(consumed)*r.p.BatchSizeIncrement
	return r.p.splitter().split(size, consumed)
}

// stage returns how many times the size has risen after so many samples.
func (r *rampup) stage(consumed int64) int64 {
	if consumed > r.p.RampupSamples || r.p.RampupSamples == 0 {
		return r.increments
	}
	// Megatron divides in floats, and its rounding decides the stage at a boundary.
	return min(int64(float64(consumed)/r.perStage), r.increments)
}

func (r *rampup) HoldsUntil(consumed int64) int64 {
	stage := r.stage(consumed)
	if stage == r.increments {
		return math.MaxInt64
	}
	// Rounding can put this estimate a few samples to either side of the boundary.
	next := int64(float64(stage+1) * r.perStage)
	for next > 0 && r.stage(next-1) > stage {
		next--
	}
	for r.stage(next) <= stage {
		next++
	}
	return next
}

// Lint follows the run from stage to stage. It cannot simply check every size, since one step may leap over a stage.
func (r *rampup) Lint(pass *registry.Pass) {
	const mostStages = 100_000
	ramp := NewRamp(r, 0, 0)
	for range mostStages {
		switch {
		case pass.Span.Bounded() && ramp.step > pass.Span.End:
			r.warnTooLong(pass)
			return
		case ramp.failure != nil:
			r.warnIndivisible(pass, ramp.step, ramp.failure)
			return
		case ramp.tracker.Batch().GlobalSize == r.p.GlobalBatchSize:
			return
		}
		if err := ramp.leap(ramp.holdsFor); err != nil {
			return // No run gets as far as an overflow.
		}
	}
}

func (r *rampup) warnTooLong(pass *registry.Pass) {
	pass.Report(registry.Warning{
		Code:  diag.WarmupTooLong,
		Param: "rampup_samples",
		Message: fmt.Sprintf(
			"the run's %d steps end before the ramp's %d samples are consumed, so the batch size never reaches %d",
			pass.Span.End, r.p.RampupSamples, r.p.GlobalBatchSize),
		Hint: "lower rampup_samples",
	})
}

func (r *rampup) warnIndivisible(pass *registry.Pass, step int64, cause error) {
	unit := r.p.splitter().unit()
	param := "batch_size_increment"
	if step == 0 {
		param = "start_global_batch_size"
	}
	remedy := fmt.Sprintf("make start_global_batch_size and batch_size_increment multiples of %d", unit)
	// Rounding down cannot help a size that is below one microbatch for each rank.
	if r.p.StartGlobalBatchSize >= unit {
		remedy += ", or set decrease_batch_size_if_needed = true"
	}
	warnIndivisible(pass, param, step, cause, remedy)
}
