package samplers

import (
	"context"
	"slices"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/bysize"
	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/registry"
)

// SortagradV1Params are the parameters of [SortagradV1].
type SortagradV1Params struct {
	BatchSize     int    `toml:"batch_size" validate:"gte=1,lte=2147483647" doc:"Samples in a batch of one rank."`
	Shuffle       bool   `toml:"shuffle" default:"true" doc:"Without it, every epoch runs from the shortest sample to the longest."`
	Sortagrad     bool   `toml:"sortagrad" default:"true" doc:"Leave epoch 0 sorted."`
	ShuffleMethod string `toml:"shuffle_method" default:"batch_shuffle" validate:"oneof=batch_shuffle instance_shuffle" doc:"Shuffle whole steps of like sizes, or single samples."`
	DropLast      bool   `toml:"drop_last" default:"false" doc:"Drop a last batch that is short."`
	Seed          int64  `toml:"seed" default:"0" validate:"gte=0,lte=4294967295" doc:"Added to the epoch to seed its shuffle."`
}

// SortagradV1 is PaddleSpeech's SortagradBatchSampler and SortagradDistributedBatchSampler.
// They expect a sorted manifest; this sorts, stably, by the first size.
var SortagradV1 = registry.Register(Registry, "sortagrad.v1", "Batches of like sizes: sorted in the first epoch, shuffled after it.",
	newSortagrad, registry.Pure(),
	registry.Example("batch_size = 32"))

type sortagrad struct{ p SortagradV1Params }

func newSortagrad(p SortagradV1Params) (Sampler, error) { return &sortagrad{p}, nil }

func (s *sortagrad) Params() any { return s.p }

func (s *sortagrad) FixedBatchSize() (int, bool) { return s.p.BatchSize, s.p.DropLast }

func (s *sortagrad) Prepare(_ context.Context, sizes *Sizes) (Planner, error) {
	return &sortagradPlanner{SortagradV1Params: s.p, sorted: bysize.Ascending(sizes.Len(), sizes.first)}, nil
}

type sortagradPlanner struct {
	SortagradV1Params
	sorted []int32
}

func (p *sortagradPlanner) Layout(epoch Epoch) (Layout, error) {
	seed, err := epochSeed(p.Seed, epoch)
	if err != nil {
		return Layout{}, err
	}
	samples := padded{order: p.sorted, worldSize: epoch.WorldSize}
	global := p.BatchSize * epoch.WorldSize // the samples of one step, over all ranks
	positions := p.shuffle(epoch, seed, samples.total(), global)
	layout := Layout{Steps: stepsFor(samples.perRank(), p.BatchSize, p.DropLast)}
	layout.Batch = func(dst []int, step, rank int) []int {
		size := min(p.BatchSize, samples.perRank()-step*p.BatchSize)
		dst = positions(slices.Grow(dst, size), step*global+rank*size, size)
		batch := dst[len(dst)-size:]
		for i, position := range batch {
			batch[i] = samples.at(position)
		}
		return dst
	}
	used := min(layout.Steps*global, samples.total())
	samples.account(&layout, positions(nil, used, samples.total()-used))
	return layout, nil
}

// permutation is an epoch's order, given as positions in the sorted order. It appends count
// of them to dst, starting with number from. The caller never asks across the end of a step.
type permutation func(dst []int, from, count int) []int

func (p *sortagradPlanner) shuffle(epoch Epoch, seed uint32, total, global int) permutation {
	if !p.Shuffle || (p.Sortagrad && epoch.Number == 0) {
		return appendRange
	}
	random := rng.NewNumPy(seed)
	if p.ShuffleMethod == "instance_shuffle" {
		shuffled := rng.Identity(total)
		random.Shuffle(shuffled)
		return func(dst []int, from, count int) []int { return appendSamples(dst, shuffled[from:from+count]) }
	}
	shift := random.Draw(max(0, global-2))
	if shift >= total {
		return appendRange
	}
	// The sorted order is cut into whole steps, starting at the shift, and these steps are shuffled.
	// After them come the samples left over at the end, and then those before the shift.
	steps := rng.Identity((total - shift) / global)
	random.Shuffle(steps)
	return func(dst []int, from, count int) []int {
		if step := from / global; step < len(steps) {
			return appendRange(dst, shift+int(steps[step])*global+from%global, count)
		}
		for i := range count {
			dst = append(dst, (shift+from+i)%total)
		}
		return dst
	}
}

func appendRange(dst []int, from, count int) []int {
	dst = memory.Grow(dst, count)
	for i := range count {
		dst = append(dst, from+i)
	}
	return dst
}

func (s *sortagrad) Lint(pass *registry.Pass) {
	if s.p.Shuffle {
		return
	}
	const because = "shuffle is false"
	if s.p.ShuffleMethod != "batch_shuffle" {
		overruled(pass, "shuffle_method", s.p.ShuffleMethod, because)
	}
	if !s.p.Sortagrad {
		overruled(pass, "sortagrad", s.p.Sortagrad, because+" and every epoch is sorted")
	}
	if s.p.Seed != 0 {
		overruled(pass, "seed", s.p.Seed, because)
	}
}
