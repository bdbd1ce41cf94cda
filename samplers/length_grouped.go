package samplers

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/registry"
)

// LengthGroupedV1Params are the parameters of [LengthGroupedV1].
type LengthGroupedV1Params struct {
	BatchSize int   `toml:"batch_size" validate:"gte=1,lte=2147483647" doc:"Samples in a batch of one rank."`
	DropLast  bool  `toml:"drop_last" default:"false" doc:"Drop a last batch that is short."`
	Seed      int64 `toml:"seed" default:"0" validate:"gte=0,lte=4294967295" doc:"Added to the epoch to seed its shuffle."`
}

// LengthGroupedV1 is transformers' DistributedLengthGroupedSampler under torch's BatchSampler.
// DropLast is that of the BatchSampler.
var LengthGroupedV1 = registry.Register(Registry, "length_grouped.v1", "Random groups of up to 50 batches, each sorted by size.",
	newLengthGrouped, registry.Pure(),
	registry.Example("batch_size = 32"))

type lengthGrouped struct{ p LengthGroupedV1Params }

func newLengthGrouped(p LengthGroupedV1Params) (Sampler, error) { return &lengthGrouped{p}, nil }

func (s *lengthGrouped) Params() any { return s.p }

func (s *lengthGrouped) FixedBatchSize() (int, bool) { return s.p.BatchSize, s.p.DropLast }

func (s *lengthGrouped) Prepare(_ context.Context, sizes *Sizes) (Planner, error) {
	return &lengthGroupedPlanner{LengthGroupedV1Params: s.p, sizes: sizes}, nil
}

type lengthGroupedPlanner struct {
	LengthGroupedV1Params
	sizes *Sizes
}

func (p *lengthGroupedPlanner) Layout(epoch Epoch) (Layout, error) {
	seed, err := epochSeed(p.Seed, epoch)
	if err != nil {
		return Layout{}, err
	}
	shuffled := rng.TorchPermutation(p.sizes.Len(), seed)
	// As in the original, a group is a quarter of the epoch's batches, but at least 1 and at most 50 of them.
	batchesInGroup := min(max(len(shuffled)/(4*p.BatchSize), 1), 50)
	groupSize := batchesInGroup * p.BatchSize
	longest := p.sortGroups(shuffled, groupSize)
	// The longest sample of all goes first, so that a run that will lack memory fails at once.
	first := torchArgmax(longest) * groupSize
	shuffled[0], shuffled[first] = shuffled[first], shuffled[0]

	samples := padded{order: shuffled, worldSize: epoch.WorldSize}
	steps := stepsFor(samples.perRank(), p.BatchSize, p.DropLast)
	return samples.strided(steps, func(step int) int { return step * p.BatchSize }), nil
}

// sortGroups sorts each group of samples stably from long to short, and returns the longest size of each.
func (p *lengthGroupedPlanner) sortGroups(samples []int32, groupSize int) (longest []float64) {
	type sized struct {
		size          float64
		place, sample int32
	}
	var sorted []sized
	for group := range slices.Chunk(samples, groupSize) {
		sorted = sorted[:0]
		for place, sample := range group {
			sorted = memory.Append(sorted, sized{size: p.sizes.first(int(sample)), place: int32(place), sample: sample})
		}
		slices.SortFunc(sorted, func(a, b sized) int {
			return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.place, b.place))
		})
		for i := range group {
			group[i] = sorted[i].sample
		}
		longest = memory.Append(longest, sorted[0].size)
	}
	return longest
}

// torchArgmax returns the position of the first greatest value, and may round the values in place.
// It compares as a tensor made from a Python list does: in 32 bits, unless all values are integers.
func torchArgmax(values []float64) int {
	if slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
		for i, v := range values {
			values[i] = float64(float32(v))
		}
	}
	return slices.Index(values, slices.Max(values))
}
