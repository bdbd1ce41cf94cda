package samplers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/pymath"
	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/registry"
)

// BucketV1Params are the parameters of [BucketV1].
type BucketV1Params struct {
	MaxPixelNums *int64    `toml:"max_pixel_nums" validate:"gte=1" doc:"The budget of a batch: count × width × height, at the bucket's upper edges. Without it there is no limit."`
	FixBatchSize *int      `toml:"fix_batch_size" validate:"gte=1,lte=2147483647" doc:"One batch size for all buckets, in place of the largest that the budget allows."`
	MaxBatchSize int       `toml:"max_batch_size" default:"8" validate:"gte=1,lte=2147483647" doc:"The most samples in a batch, unless fix_batch_size is set."`
	MinBatchSize int       `toml:"min_batch_size" default:"1" validate:"gte=1" doc:"Smaller batches are dropped."`
	Oversize     *string   `toml:"oversize" validate:"oneof=error skip" doc:"What becomes of the samples of a bucket that can make no batch, as when it is over the budget. Without it they are an error."`
	Seps         []float64 `toml:"seps" default:"[100, 100, 20]" validate:"min=1,dive,finite,gt=0" doc:"The width of a bucket in each of the sizes."`
	Seed         int64     `toml:"seed" default:"20" validate:"gte=0,lte=4294967295" doc:"Added to the epoch to seed its shuffle."`
}

// BucketV1 is the BucketSampler of SEM (Split, Embed and Merge). The first two sizes
// are width and height; with one, the height is 1. What it leaves out, a plan reports.
var BucketV1 = registry.Register(Registry, "bucket.v1", "Batches from a grid of buckets of like sizes, within a budget of pixels.",
	newBucketSampler, registry.Pure(),
	registry.Example("max_pixel_nums = 4_000_000\nseps = [40, 32]"))

// Validate requires a way to size batches, and one that can reach MinBatchSize.
func (p BucketV1Params) Validate() error {
	switch {
	case p.MaxPixelNums == nil && p.FixBatchSize == nil:
		return registry.ParamErrorf("max_pixel_nums", "at least one of max_pixel_nums and fix_batch_size is needed")
	case p.FixBatchSize != nil && p.MinBatchSize > *p.FixBatchSize:
		return registry.ParamErrorf("min_batch_size",
			"%d is above fix_batch_size = %d, so every batch would be dropped", p.MinBatchSize, *p.FixBatchSize)
	case p.FixBatchSize == nil && p.MinBatchSize > p.MaxBatchSize:
		return registry.ParamErrorf("min_batch_size",
			"%d is above max_batch_size = %d, so every batch would be dropped", p.MinBatchSize, p.MaxBatchSize)
	}
	return nil
}

type bucketSampler struct {
	p BucketV1Params
	// gridStart is nil, unless several datasets are to have one grid.
	gridStart []float64
}

func newBucketSampler(p BucketV1Params) (Sampler, error) { return &bucketSampler{p: p}, nil }

// WithLeastSizes serves weighted data, whose rounds must all find the same samples too large.
func (s *bucketSampler) WithLeastSizes(least []float64) Sampler {
	return &bucketSampler{p: s.p, gridStart: least}
}

func (s *bucketSampler) Params() any { return s.p }

func (s *bucketSampler) Lint(pass *registry.Pass) {
	const defaultMaxBatchSize = 8
	if s.p.FixBatchSize != nil && s.p.MaxBatchSize != defaultMaxBatchSize {
		overruled(pass, "max_batch_size", s.p.MaxBatchSize, "fix_batch_size is set")
	}
}

// bucket is a cell of the grid of sizes, with the samples that fall into it.
type bucket struct {
	key       string  // such as "3-0-12"; the original sorts these as strings
	area      float64 // width times height, at the upper edges
	count     int
	batchSize int // 0 if the bucket is dropped
	end       int // where its samples end among the planner's, once all have been placed
}

type bucketPlanner struct {
	BucketV1Params
	gridStart []float64
	buckets   []*bucket // those that are used, in order
	samples   []int32   // bucket by bucket
	dropped   []Group
	// tooLarge are those of the dropped samples that are over the budget even alone.
	tooLarge []int
}

func (s *bucketSampler) Prepare(_ context.Context, sizes *Sizes) (Planner, error) {
	if len(s.p.Seps) != sizes.Dims() {
		return nil, fmt.Errorf("seps needs one item for each size of a sample, but its length is %d and the number of sizes %d",
			len(s.p.Seps), sizes.Dims())
	}
	buckets, bucketOf := assignBuckets(sizes, s.p.Seps, s.gridStart)
	p := &bucketPlanner{BucketV1Params: s.p, gridStart: s.gridStart}
	reasons := make([]string, len(buckets))
	for i := range buckets {
		buckets[i].batchSize, reasons[i] = s.p.batchSize(&buckets[i])
		if reasons[i] == "" {
			p.buckets = append(p.buckets, &buckets[i])
		}
	}
	slices.SortFunc(p.buckets, func(a, b *bucket) int { return strings.Compare(a.key, b.key) })
	// Each bucket starts as an empty range of p.samples, and grows as its samples are placed.
	used := 0
	for _, b := range p.buckets {
		b.end = used
		used += b.count
	}
	p.samples = memory.Make[int32](used)
	for sample, i := range bucketOf {
		b := &buckets[i]
		if b.batchSize > 0 {
			p.samples[b.end] = int32(sample)
			b.end++
		} else {
			if err := s.p.checkDrop(b, sizes.Index(sample)); err != nil {
				return nil, err
			}
			p.dropped = addToGroup(p.dropped, reasons[i], sample)
		}
		if s.p.MaxPixelNums != nil && b.area > float64(*s.p.MaxPixelNums) {
			p.tooLarge = memory.Append(p.tooLarge, sample)
		}
	}
	return p, nil
}

// batchSize returns the size of a bucket's batches, or the reason to drop the bucket.
func (p BucketV1Params) batchSize(b *bucket) (size int, reason string) {
	least := p.smallestBatch()
	fewReason := "in a bucket with fewer than min_batch_size"
	if p.FixBatchSize != nil {
		fewReason = "in a bucket with fewer than fix_batch_size"
	}
	switch {
	case b.count < least:
		return 0, fewReason
	case p.isOverBudget(b):
		return 0, "in a bucket whose smallest batch is over max_pixel_nums"
	case p.FixBatchSize != nil:
		return least, ""
	}
	fits := pymath.FloorDiv(float64(*p.MaxPixelNums), b.area)
	most := min(p.MaxBatchSize, b.count)
	return max(int(min(fits, float64(most))), least), ""
}

func (p BucketV1Params) smallestBatch() int { return *cmp.Or(p.FixBatchSize, &p.MinBatchSize) }

func (p BucketV1Params) isOverBudget(b *bucket) bool {
	return p.MaxPixelNums != nil && b.area*float64(p.smallestBatch()) > float64(*p.MaxPixelNums)
}

// checkDrop refuses to leave a sample of a bucket out of every epoch, unless the parameters ask for that.
func (p BucketV1Params) checkDrop(b *bucket, index int) error {
	const orSkip = `or set oversize to "skip", which leaves such samples out of every epoch`
	switch {
	case p.Oversize != nil && *p.Oversize == "skip":
	case p.isOverBudget(b):
		return fmt.Errorf("sample %d is in a bucket whose smallest batch is over max_pixel_nums; raise that, %s",
			index, orSkip)
	case b.count >= p.MinBatchSize:
		return fmt.Errorf("sample %d is in a bucket with fewer samples than fix_batch_size; widen seps, %s",
			index, orSkip)
	}
	return nil
}

func (p *bucketPlanner) TooLarge() []int { return p.tooLarge }

// Continue skips, since the rest of an epoch may have only a few samples of a bucket. The cursor delivers those last.
func (p *bucketPlanner) Continue(Epoch, int) (Sampler, error) {
	params := p.BucketV1Params
	params.Oversize = new("skip")
	return &bucketSampler{p: params, gridStart: p.gridStart}, nil
}

func (p *bucketPlanner) Layout(epoch Epoch) (Layout, error) {
	seed, err := epochSeed(p.Seed, epoch)
	if err != nil {
		return Layout{}, err
	}
	random := rng.NewPython(seed)
	samples := memory.Append(nil, p.samples...)
	var batches []stretch
	var dropped []Group
	for _, b := range p.buckets {
		start, end := b.end-b.count, b.end
		random.Shuffle(samples[start:end])
		for end-start >= p.MinBatchSize {
			batches = memory.Append(batches, newStretch(start, min(start+b.batchSize, end)))
			start += b.batchSize
		}
		rest := samples[min(start, end):end]
		dropped = addToGroup(dropped, "in a bucket's last batch, with fewer than min_batch_size", rest...)
	}
	shuffled := rng.Identity(len(batches))
	random.Shuffle(shuffled)
	steps := len(batches) / epoch.WorldSize
	for _, i := range shuffled[steps*epoch.WorldSize:] {
		dropped = addToGroup(dropped, "in a batch left over once every rank had as many", batches[i].of(samples)...)
	}
	return Layout{
		Steps: steps,
		Batch: func(dst []int, step, rank int) []int {
			batch := batches[shuffled[step*epoch.WorldSize+rank]]
			return appendSamples(dst, batch.of(samples))
		},
		Dropped: slices.Concat(p.dropped, dropped),
	}, nil
}
