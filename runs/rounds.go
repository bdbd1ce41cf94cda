package runs

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/numeric/rounds"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/samplers"
)

// This file has the sampler cut weighted data into batches. The data comes in rounds, none of which has a sample
// twice, and the sampler lays each round out as it would an epoch. The choices here decide the batches, so they are frozen.

// batcher lays out the rounds of a pool. It is safe for concurrent use.
type batcher struct {
	*pool
	ctx context.Context
	// planner is that of some data, and tells what kind of sampler this is.
	planner samplers.Planner
	stream  *rounds.Stream
	// width is the number of ranks for which a round is laid out: 1, or all the planned ones.
	width  int
	digest func() string
}

const (
	// A round is large enough to give the sampler a good choice, and beyond that a small part
	// of the data, so that a run which ends within a round has nearly the right shares.
	usualRound, roundsInData = 1 << 14, 10
	// enoughBatches is the number of a rank's batches in a round from which a larger one pads little less.
	enoughBatches = 256
)

func newBatcher(ctx context.Context, p *pool, ranks int) (*batcher, error) {
	b := &batcher{pool: p, ctx: ctx, width: 1}
	b.planner, b.digest = p.firstDrawn().planner, sync.OnceValue(b.computeDigest)
	largest := p.strata.LargestRound()
	size := min(largest, max(usualRound, len(p.strata.Samples())/roundsInData))

	// A round is a multiple of unit, so that the sampler has no reason to drop or to repeat a sample.
	batchSize, _ := fixedBatchSize(p.sampler)
	unit := max(batchSize, 1)
	// Laid out for all ranks, a step has batches of like sizes. But if a round has few steps, that pads much more.
	countsSteps := b.countsSteps()
	if countsSteps || batchSize > 0 && largest/enoughBatches/batchSize >= ranks {
		b.width, unit = ranks, unit*ranks
	}
	size = min(largest, max(size, enoughBatches*unit))
	if largest < unit {
		return nil, b.tooUneven(fmt.Sprintf("%d are needed", unit))
	}
	b.stream = p.strata.Stream(max(size-size%unit, unit), p.seed)
	for batchSize == 0 && size < largest {
		first, err := b.cut(0)
		if err != nil {
			return nil, err
		}
		if first.Len() >= enoughBatches {
			break
		}
		size = min(2*size, largest)
		b.stream = p.strata.Stream(max(size-size%unit, unit), p.seed)
	}
	if !countsSteps {
		return b, nil
	}
	// To count the steps of the earlier rounds, the planner must have the size of a round.
	sizes, err := p.subset(b.stream.Round(0))
	if err == nil {
		b.planner, err = p.sampler.Prepare(ctx, sizes)
	}
	return b, err
}

// countsSteps reports whether the batches depend on the number of steps before them, as with a schedule of their size.
func (b *batcher) countsSteps() bool {
	counter, ok := b.planner.(samplers.BatchCounter)
	if ok {
		_, ok, _ = counter.BatchesBefore(samplers.Epoch{WorldSize: 1}) // An error comes again with the first round.
	}
	return ok
}

// layOut returns a round's batches, or says why they would break a promise.
func (b *batcher) layOut(round int) (layout, error) {
	if int64(round) >= rounds.Most {
		return layout{}, overflow(Samples)
	}
	own, err := b.cut(round)
	if err != nil {
		return layout{}, err
	}
	if faults := slices.Concat(own.Dropped(), own.Repeated()); len(faults) > 0 {
		return layout{}, fmt.Errorf("weighted data needs a sampler that uses each sample once, or some would be drawn more "+
			"often than others, but this one drops or repeats samples (%s)", faults[0].Reason)
	}
	if size, _ := fixedBatchSize(b.sampler); size > 0 || own.Len() > 1 {
		return own, nil
	}
	whole, err := b.cutSamples(b.strata.Samples(), round)
	if err == nil && whole.Len() > 1 {
		err = b.tooUneven("those do not fill a batch")
	}
	return own, err
}

func (b *batcher) cut(round int) (layout, error) { return b.cutSamples(b.stream.Round(round), round) }

func (b *batcher) cutSamples(positions []int32, round int) (_ layout, err error) {
	sampler := b.sampler
	if continuer, ok := b.planner.(samplers.Continuer); ok {
		if sampler, err = continuer.Continue(samplers.Epoch{Number: round, WorldSize: b.width}, 0); err != nil {
			return layout{}, err
		}
	}
	sizes, err := b.subset(positions)
	if err != nil {
		return layout{}, err
	}
	prepared, err := samplers.Prepare(b.ctx, sampler, sizes)
	if err != nil {
		return layout{}, err
	}
	plan, err := prepared.Plan(samplers.Position{Epoch: round, WorldSize: b.width})
	return layout{Plan: plan, positions: positions}, err
}

func (b *batcher) tooUneven(lack string) error {
	largest := b.strata.LargestRound()
	if largest == len(b.strata.Samples()) {
		return fmt.Errorf("no batch may hold a sample twice, but only %d samples can be drawn, and %s; make the batches smaller", largest, lack)
	}
	position, _ := b.strata.Heaviest()
	s := b.sources[b.sourceOf(int(position))]
	culprit := fmt.Sprint("sample ", int(position)-s.start)
	if s.name != "" {
		culprit += " of the source " + wording.Brief(s.name)
	}
	return fmt.Errorf("the weights are too uneven for batches that hold no sample twice: %s is due once in every %s, "+
		"and %s; lower its weight, or make the batches smaller", culprit, wording.Count(largest, "draw"), lack)
}

// computeDigest hashes all that decides the rounds. Users store it.
func (b *batcher) computeDigest() string {
	hash := sha256.New()
	for _, part := range []any{b.seed, b.stream.Bounds(), b.strata.Samples(), b.sizes} {
		_ = binary.Write(hash, binary.LittleEndian, part) // These types have a fixed size, and a hash takes any bytes.
	}
	for _, s := range b.sources {
		_, _ = fmt.Fprintf(hash, "%q %d\n", s.name, s.sizes.SourceLen())
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func (p *pool) firstDrawn() *source {
	return p.sources[slices.IndexFunc(p.sources, func(s *source) bool { return s.planner != nil })]
}

func fixedBatchSize(sampler samplers.Sampler) (size int, dropsShort bool) {
	if fixed, ok := sampler.(samplers.FixedSize); ok {
		return fixed.FixedBatchSize()
	}
	return 0, false
}
