package acme

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules/microbatches"
)

// TwoSizesV1Params are the parameters of [TwoSizesV1].
type TwoSizesV1Params struct {
	MicroBatchSize int64 `toml:"micro_batch_size" validate:"gte=1,lte=1000000" doc:"Samples in one forward pass."`
	DoubleAt       int64 `toml:"double_at" validate:"gte=0" doc:"The consumed samples from which a step has two passes."`
}

// TwoSizesV1 is a microbatch calculator for a run on one rank.
var TwoSizesV1 = registry.Register(microbatches.Registry, "acme.two_sizes.v1", "A batch size that doubles once.",
	newTwoSizes, registry.Pure(), registry.Example("micro_batch_size = 8\ndouble_at = 4000"))

type twoSizes struct{ params TwoSizesV1Params }

func newTwoSizes(p TwoSizesV1Params) (microbatches.Calculator, error) {
	return &twoSizes{params: p}, nil
}

func (c *twoSizes) Params() any { return c.params }

func (c *twoSizes) At(consumed int64) (microbatches.Batch, error) {
	if consumed < 0 {
		return microbatches.Batch{}, fmt.Errorf("the consumed samples must be at least 0, but are %d", consumed)
	}
	passes := int64(1)
	if consumed >= c.params.DoubleAt {
		passes = 2
	}
	size := passes * c.params.MicroBatchSize
	return microbatches.Batch{
		GlobalSize:       size,
		RunningSize:      size,
		NumMicrobatches:  passes,
		MicroSize:        c.params.MicroBatchSize,
		DataParallelSize: 1,
	}, nil
}

func (c *twoSizes) HoldsUntil(consumed int64) int64 {
	if consumed < c.params.DoubleAt {
		return c.params.DoubleAt
	}
	return math.MaxInt64
}
