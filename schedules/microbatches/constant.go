package microbatches

import (
	"math"

	"github.com/regimen/regimen/registry"
)

// ConstantV1Params are the parameters of [ConstantV1].
type ConstantV1Params struct {
	GlobalBatchSize           int64 `toml:"global_batch_size" validate:"gte=1" doc:"Samples in one step, over all ranks."`
	MicroBatchSize            int64 `toml:"micro_batch_size" validate:"gte=1,lte=2147483647" doc:"Samples in one forward pass of one rank."`
	DataParallelSize          int64 `toml:"data_parallel_size" validate:"gte=1,lte=2147483647" doc:"The number of data-parallel ranks."`
	DecreaseBatchSizeIfNeeded bool  `toml:"decrease_batch_size_if_needed" default:"false" doc:"Round a size down to a multiple of micro_batch_size × data_parallel_size."`
}

// ConstantV1 is Megatron-LM's ConstantNumMicroBatchesCalculator.
var ConstantV1 = registry.Register(Registry, "constant.v1", "The same batch at every step.", newConstant, registry.Pure(),
	registry.Example("global_batch_size = 512\nmicro_batch_size = 4\ndata_parallel_size = 8"))

// Validate checks that the batch can be split.
func (p ConstantV1Params) Validate() error {
	return blame("global_batch_size", p.splitter().check(p.GlobalBatchSize))
}

func (p ConstantV1Params) splitter() splitter {
	return splitter{micro: p.MicroBatchSize, ranks: p.DataParallelSize, decrease: p.DecreaseBatchSizeIfNeeded}
}

type constant struct{ p ConstantV1Params }

func newConstant(p ConstantV1Params) (Calculator, error) { return &constant{p}, nil }

func (c *constant) Params() any { return c.p }

func (c *constant) HoldsUntil(int64) int64 { return math.MaxInt64 }

func (c *constant) At(consumed int64) (Batch, error) {
	return c.p.splitter().split(c.p.GlobalBatchSize, consumed)
}
