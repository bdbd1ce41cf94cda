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

// RampupV1 is Megatron-LM's RampupBatchsizeNumMicroBatchesCalculator.
// A stage that cannot be split is an error when it is reached.
var RampupV1 = registry.Register(Registry, "rampup.v1", "A batch size that rises in even stages.", newRampup, registry.Pure(),
	registry.Example(`global_batch_size = 512
micro_batch_size = 4
data_parallel_size = 8
start_global_batch_size = 64
batch_size_increment = 64
rampup_samples = 100_000`))

// Validate checks the first and the final size, and the increment between them.
func (p RampupV1Params) Validate() error {
	splitter := p.splitter()
	errs := []error{blame("global_batch_size", splitter.check(p.GlobalBatchSize))}
	if p.StartGlobalBatchSize < splitter.unit() && p.GlobalBatchSize >= splitter.unit() {
		errs = append(errs, blame("start_global_batch_size", splitter.check(p.StartGlobalBatchSize)))
	}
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
	stage := min(int64(float64(consumed)/perStage), stages)
	return p.StartGlobalBatchSize + stage*p.BatchSizeIncrement
}

func (r *rampup) HoldsUntil(consumed int64) int64 {
	size := r.size(consumed)
	if size == r.p.GlobalBatchSize {
		return math.MaxInt64
	}
	return int64(sort.Search(int(r.p.RampupSamples+1), func(i int) bool { return r.size(int64(i)) > size }))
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
		Code:  "warmup-too-long",
		Param: "rampup_samples",
		Message: fmt.Sprintf(
			"the run's %d steps end before the ramp's %d samples are consumed, so the batch size never reaches %d",
			pass.Span.End, r.p.RampupSamples, r.p.GlobalBatchSize),
		Hint: "lower rampup_samples",
	})
}

func (r *rampup) warnIndivisible(pass *registry.Pass, step int64, cause error) {
	pass.Report(registry.Warning{
		Code:    "indivisible-stage",
		Param:   "batch_size_increment",
		Message: fmt.Sprintf("the run will fail at step %d: %v", step, cause),
		Hint: fmt.Sprintf(
			"make start_global_batch_size and batch_size_increment multiples of %d, or set decrease_batch_size_if_needed = true",
			r.p.splitter().unit()),
	})
}
