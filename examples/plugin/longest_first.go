package acme

import (
	"cmp"
	"context"
	"slices"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

// LongestFirstV1Params are the parameters of [LongestFirstV1].
type LongestFirstV1Params struct {
	BatchSize int `toml:"batch_size" validate:"gte=1" doc:"Samples in a batch of one rank."`
}

// LongestFirstV1 finds out at the first step whether a batch size fits in memory.
var LongestFirstV1 = registry.Register(samplers.Registry, "acme.longest_first.v1", "Batches from the longest sample to the shortest.",
	newLongestFirst, registry.Pure(), registry.Example("batch_size = 32"))

type longestFirst struct{ params LongestFirstV1Params }

func newLongestFirst(p LongestFirstV1Params) (samplers.Sampler, error) {
	return &longestFirst{params: p}, nil
}

func (s *longestFirst) Params() any { return s.params }

func (s *longestFirst) Prepare(_ context.Context, sizes *samplers.Sizes) (samplers.Planner, error) {
	order := make([]int, sizes.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes.Size(b, 0), sizes.Size(a, 0)) })
	return &planner{order: order, batchSize: s.params.BatchSize}, nil
}

type planner struct {
	order     []int // the samples, from the longest to the shortest
	batchSize int
}

func (p *planner) Layout(epoch samplers.Epoch) (samplers.Layout, error) {
	steps := len(p.order) / p.batchSize / epoch.WorldSize
	used := steps * epoch.WorldSize * p.batchSize
	return samplers.Layout{
		Steps: steps,
		Batch: func(dst []int, step, rank int) []int {
			start := (step*epoch.WorldSize + rank) * p.batchSize
			return append(dst, p.order[start:start+p.batchSize]...)
		},
		Dropped: []samplers.Group{{Reason: "too few for another step", Samples: p.order[used:]}},
	}, nil
}
