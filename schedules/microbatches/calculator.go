// Package microbatches splits a global batch into microbatches as Megatron-LM does,
// for a batch size that may grow with the samples consumed.
//
// Importing it registers its calculators under "@microbatches". A [Calculator] is
// pure; a [Tracker] holds a run's position in one.
package microbatches

import (
	"fmt"

	"github.com/regimen/regimen/registry"
)

// Calculator gives the batch of a step.
type Calculator interface {
	// At returns the batch of the step that starts with so many samples consumed.
	At(consumed int64) (Batch, error)
}

// Piecewise is a [Calculator] that knows when its batch changes, which lets tools leap through a long run. The built-in ones all are.
type Piecewise interface {
	// HoldsUntil returns the least number of samples above consumed at which the batch may be another, or [math.MaxInt64].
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

// Registry holds calculators.
var Registry = registry.New[Calculator]("microbatches", "A global batch size and its microbatches, by the samples consumed.")

// splitter cuts global sizes into microbatches.
type splitter struct {
	micro, ranks int64
	decrease     bool
}

func (s splitter) unit() int64 { return s.micro * s.ranks }

func (s splitter) String() string {
	return fmt.Sprintf("micro_batch_size %d × data_parallel_size %d = %d", s.micro, s.ranks, s.unit())
}

// check returns an error if the size cannot be split.
func (s splitter) check(global int64) error {
	switch {
	case global < s.unit():
		return fmt.Errorf("the batch size %d is below %v", global, s)
	case global%s.unit() != 0 && !s.decrease:
		return fmt.Errorf("the batch size %d is not divisible by %v", global, s)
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
	return Batch{GlobalSize: global, RunningSize: count * s.unit(), NumMicrobatches: count, MicroSize: s.micro, DataParallelSize: s.ranks}, nil
}

// at lays an error, if there is one, at a parameter.
func at(param string, err error) error {
	if err == nil {
		return nil
	}
	return registry.ParamErrorf(param, "%w", err)
}

// stepsToReach returns how many steps of one size take a run from consumed to at least target samples.
func stepsToReach(target, consumed, size int64) int64 {
	if target <= consumed {
		return 0
	}
	return (target-consumed-1)/size + 1
}
