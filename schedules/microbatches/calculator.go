// Package microbatches splits a global batch into microbatches as Megatron-LM does,
// for a batch size that may grow with the samples consumed.
//
// The global batch is the samples of one optimizer step, over all data-parallel ranks. Each rank
// works through its share in microbatches, one forward pass for each. The consumed samples at a step are
// those that the steps before it took. A stage is a stretch of the run with one batch size.
//
// Importing the package registers its calculators under "@microbatches". A [Calculator] has no state: it
// turns a count of consumed samples into a [Batch]. A training loop keeps that count in a [Tracker].
// A tool that wants the batch of a far-off step uses a [Ramp], which leaps over whole stages.
package microbatches

import (
	"fmt"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// Calculator gives the batch of a step.
type Calculator interface {
	// At returns the batch of the step that starts with so many samples consumed.
	At(consumed int64) (Batch, error)
}

// Piecewise is a [Calculator] that knows when its batch changes, which lets
// a [Ramp] leap through a long run. All built-in calculators implement it.
type Piecewise interface {
	// HoldsUntil returns the least number of samples above consumed at which
	// the batch may be another, or [math.MaxInt64] if the batch holds for ever.
	HoldsUntil(consumed int64) int64
}

// Batch is the sizes of one step.
type Batch struct {
	// GlobalSize is the size that the config asks for.
	GlobalSize int64
	// RunningSize is the size that the step consumes: GlobalSize, rounded down if the config allows that.
	RunningSize int64
	// NumMicrobatches is how many microbatches each data-parallel rank runs.
	NumMicrobatches int64
	// MicroSize is the size of one microbatch.
	MicroSize int64
	// DataParallelSize is the number of data-parallel ranks.
	DataParallelSize int64
}

// IndivisibleError is the cause of a [Calculator]'s error in a stage whose batch cannot be split into whole
// microbatches for all ranks. Other stages may be sound, so a run can resume past such a stage.
type IndivisibleError struct {
	// GlobalSize is the size that the config asks for in the stage.
	GlobalSize int64
	// MicroSize is the size of one microbatch.
	MicroSize int64
	// DataParallelSize is the number of data-parallel ranks.
	DataParallelSize int64
}

// Error says why the size cannot be split.
func (e *IndivisibleError) Error() string {
	s := splitter{micro: e.MicroSize, ranks: e.DataParallelSize}
	if e.GlobalSize < s.unit() {
		return fmt.Sprintf("the batch size %d is below %v", e.GlobalSize, s)
	}
	return fmt.Sprintf("the batch size %d is not divisible by %v", e.GlobalSize, s)
}

// Registry holds calculators.
var Registry = registry.New[Calculator]("microbatches", "A global batch size and its microbatches, by the samples consumed.")

// splitter cuts global sizes into microbatches.
type splitter struct {
	micro, ranks int64
	decrease     bool // whether a size that does not divide is rounded down
}

// unit returns the samples of one microbatch on every rank. A running size is a multiple of it.
func (s splitter) unit() int64 { return s.micro * s.ranks }

func (s splitter) String() string {
	return fmt.Sprintf("micro_batch_size %d × data_parallel_size %d = %d", s.micro, s.ranks, s.unit())
}

// check returns an [*IndivisibleError] if the size cannot be split.
func (s splitter) check(global int64) error {
	if global < s.unit() || (!s.decrease && global%s.unit() != 0) {
		return &IndivisibleError{GlobalSize: global, MicroSize: s.micro, DataParallelSize: s.ranks}
	}
	return nil
}

func (s splitter) split(global, consumed int64) (Batch, error) {
	if consumed < 0 {
		return Batch{}, fmt.Errorf("the consumed samples must be at least 0, but are %d", consumed)
	}
	if err := s.check(global); err != nil {
		return Batch{}, fmt.Errorf("after %d consumed samples %w", consumed, err)
	}
	count := global / s.unit()
	return Batch{
		GlobalSize:       global,
		RunningSize:      count * s.unit(),
		NumMicrobatches:  count,
		MicroSize:        s.micro,
		DataParallelSize: s.ranks,
	}, nil
}

// blame returns the error, if there is one, as a fault of the given parameter.
func blame(param string, err error) error {
	if err == nil {
		return nil
	}
	return registry.ParamErrorf(param, "%w", err)
}

// warnIndivisible reports a stage that cannot be split, which a run from the start enters at the given step.
func warnIndivisible(pass *registry.Pass, param string, step int64, cause error, remedy string) {
	pass.Report(registry.Warning{
		Code:    diag.IndivisibleStage,
		Param:   param,
		Message: fmt.Sprintf("the run will fail at step %d: %v", step, cause),
		Hint:    "unless the run resumes past that, " + remedy,
	})
}
