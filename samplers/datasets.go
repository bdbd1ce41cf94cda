package samplers

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/regimen/regimen/registry"
)

// EqualSizesV1Params are the parameters of [EqualSizesV1].
type EqualSizesV1Params struct {
	Samples int `toml:"samples" validate:"gte=1,lte=2147483647" doc:"The number of samples."`
}

// EqualSizesV1 is the dataset that a number stands for. It builds a [*Sizes].
var EqualSizesV1 = registry.Register(Datasets, "equal_sizes.v1", "So many samples of size 1. A number stands for it.",
	func(p EqualSizesV1Params) (Dataset, error) { return EqualSizes(p.Samples) },
	registry.Pure(), registry.Example("samples = 50_000"))

// GivenV1Params are the parameters of [GivenV1], which has none.
type GivenV1Params struct{}

// GivenV1 stands for sizes that the program has. It is a [registry.Receiver] of a [Dataset].
var GivenV1 = registry.Register(Datasets, "given.v1", "Sizes that the program gives, as after tokenizing.",
	func(GivenV1Params) (Dataset, error) { return &given{}, nil },
	registry.Pure())

type given struct{ dataset Dataset }

func (g *given) Params() any { return GivenV1Params{} }

func (g *given) Receive(data any) error {
	dataset, ok := data.(Dataset)
	if !ok {
		return fmt.Errorf("its sizes must be a samplers.Dataset, but are a %T", data)
	}
	g.dataset = dataset
	return nil
}

func (g *given) Sizes(ctx context.Context) (*Sizes, error) {
	if g.dataset == nil {
		return nil, registry.ErrNeedsData
	}
	return g.dataset.Sizes(ctx)
}

// LooksAtSizes reports whether a sampler's batches may depend on the sizes of the samples, and not only on their number.
// It finds out by watching the sampler begin two epochs of a small dataset, so a plugin's sampler need not say.
func LooksAtSizes(ctx context.Context, sampler Sampler) bool {
	const samples = 1000
	watched := &Sizes{count: samples, dims: 1, wasAsked: new(atomic.Bool)}
	// An error that does not come from a look at the sizes will come again with the real data.
	if prepared, err := Prepare(ctx, sampler, watched); err == nil {
		for epoch := range 2 {
			if plan, err := prepared.Plan(Position{Epoch: epoch, WorldSize: 1}); err == nil && plan.Len() > 0 {
				plan.Batch(0)
			}
		}
	}
	return watched.wasAsked.Load()
}
