package samplers

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/data/memory"
)

// Prepared is a sampler that is ready for one dataset. It is safe for concurrent use.
type Prepared struct {
	sampler Sampler
	sizes   *Sizes
	planner Planner
	// dataDigest is computed when a cursor first needs it.
	dataDigest func() string
	// recipe is recorded when a cursor first needs it.
	recipe func() recipe
}

// Prepare reads the dataset's sizes, and does the work that all epochs share.
func Prepare(ctx context.Context, sampler Sampler, dataset Dataset) (_ *Prepared, err error) {
	defer memory.Catch(&err)
	if sampler == nil || dataset == nil {
		return nil, errors.New("both a sampler and a dataset are needed")
	}
	sizes, err := dataset.Sizes(ctx)
	if err != nil {
		return nil, err
	}
	if sizes == nil || sizes.Len() == 0 {
		return nil, errNoSamples
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	planner, err := sampler.Prepare(ctx, sizes)
	if err != nil {
		return nil, err
	}
	return &Prepared{
		sampler:    sampler,
		sizes:      sizes,
		planner:    planner,
		dataDigest: sync.OnceValue(sizes.digest),
		recipe:     sync.OnceValue(func() recipe { return recipeOf(sampler) }),
	}, nil
}

// Position says whose batches are wanted, and from where.
type Position struct {
	// Epoch counts from 0.
	Epoch int
	// Rank, from 0, and WorldSize are those of the data-parallel group.
	Rank, WorldSize int
	// Done are the legs of this epoch that have been run, in order. The plan holds what they left.
	Done []Leg
	// NoRepeats keeps only the first use of each sample, by step and then by rank, as evaluation needs.
	// A batch that becomes empty is left out, so the ranks may get unequal numbers of batches.
	// The legs of Done still count batches with their repeats, and what they took does not come again.
	NoRepeats bool
	// BatchesBefore is as in [Epoch]. [Cursor.NextPosition] gives it.
	BatchesBefore int64
}

// Leg is a stretch of an epoch that was run on one number of ranks.
type Leg struct {
	// WorldSize is the number of ranks.
	WorldSize int `json:"world_size"`
	// Batches is how many each of them took.
	Batches int `json:"batches"`
}

const maxWorldSize = 1 << 24

func checkWorldSize(worldSize int) error {
	if worldSize < 1 || worldSize > maxWorldSize {
		return fmt.Errorf("the world size must be from 1 to %d, but is %d", maxWorldSize, worldSize)
	}
	return nil
}

func (at Position) check() error {
	if err := checkWorldSize(at.WorldSize); err != nil {
		return err
	}
	for _, leg := range at.Done {
		if err := checkWorldSize(leg.WorldSize); err != nil {
			return fmt.Errorf("in an earlier leg, %w", err)
		}
	}
	switch {
	case at.Epoch < 0:
		return fmt.Errorf("the epoch must be at least 0, but is %d", at.Epoch)
	case at.BatchesBefore < 0:
		return fmt.Errorf("the count of earlier batches must be at least 0, but is %d", at.BatchesBefore)
	case at.Rank < 0 || at.Rank >= at.WorldSize:
		return fmt.Errorf("the rank must be from 0 to %d, but is %d", at.WorldSize-1, at.Rank)
	}
	return nil
}

// Plan is one rank's batches for an epoch, or for what is left of it. Batches
// hold positions in the data as the user gave it. It is safe for concurrent use.
type Plan struct {
	sizes           *Sizes
	rank, worldSize int
	layout          Layout
	// past is what the earlier legs took.
	past []pastLeg
	// emptySteps has, for each rank, the steps at which leaving out repeats has left it no batch, in order.
	emptySteps map[int][]int
}

// pastLeg is a leg, with the layout whose first batches it took.
type pastLeg struct {
	Leg
	layout Layout
}

// Plan lays out an epoch for one rank.
//
// After legs on other numbers of ranks, it delivers once what the old plan still
// owed, and no batch grows. To give the ranks equal counts it splits the epoch's
// last batches, and repeats samples only where splitting cannot do it.
func (p *Prepared) Plan(at Position) (*Plan, error) {
	plan, _, err := p.plan(at, nil)
	return plan, err
}

// plan does the work of [Prepared.Plan], and also returns the whole epoch as its first leg laid it out.
// If other samplers began the epoch, from is what they left, and the legs and the whole epoch are only of that rest.
func (p *Prepared) plan(at Position, from *handover) (plan, whole *Plan, err error) {
	defer memory.Catch(&err)
	if err := at.check(); err != nil {
		return nil, nil, err
	}
	// The leg that starts here comes last. The epoch is always laid out for the ranks of the first.
	legs := slices.Concat(at.Done, []Leg{{WorldSize: at.WorldSize}})
	layout, err := p.layout(Epoch{Number: at.Epoch, WorldSize: legs[0].WorldSize, BatchesBefore: at.BatchesBefore}, from)
	if err != nil {
		return nil, nil, err
	}
	whole = &Plan{sizes: p.sizes, worldSize: legs[0].WorldSize, layout: layout}
	// Each resumed layout slows every batch down, so legs in a row on one number of ranks are resumed as one.
	var past []pastLeg
	taken := 0
	for i, leg := range at.Done {
		left := layout.Steps - taken
		if leg.Batches < 0 || leg.Batches > left {
			return nil, nil, fmt.Errorf("leg %d took %d batches on each of %d ranks, but the epoch had %d left",
				i+1, leg.Batches, leg.WorldSize, left)
		}
		taken += leg.Batches
		nextRanks := legs[i+1].WorldSize
		if nextRanks != leg.WorldSize || i == len(at.Done)-1 {
			joined := Leg{WorldSize: leg.WorldSize, Batches: taken}
			past = append(past, pastLeg{Leg: joined, layout: layout})
			layout = resume(layout, joined, nextRanks)
			taken = 0
		}
	}
	plan = &Plan{sizes: p.sizes, rank: at.Rank, worldSize: at.WorldSize, layout: layout, past: past}
	if at.NoRepeats {
		plan.leaveOutRepeats()
	}
	return plan, whole, nil
}

func (p *Prepared) layout(epoch Epoch, from *handover) (Layout, error) {
	if from != nil {
		return p.layoutRest(epoch, from)
	}
	return p.planner.Layout(epoch)
}

// Len returns the number of batches, which is the same for every rank unless repeats are left out.
func (p *Plan) Len() int { return p.layout.Steps - len(p.emptySteps[p.rank]) }

// Batch returns batch number i, in a slice of its own. Like indexing, it panics if there is none.
func (p *Plan) Batch(i int) []int {
	if i < 0 || i >= p.Len() {
		panic(fmt.Sprintf("samplers: batch %d of a plan that has %d", i, p.Len()))
	}
	return p.sizes.toIndices(p.layout.Batch(nil, p.stepOf(i), p.rank))
}

// OfRank returns the same plan as another of its ranks sees it. It panics if there is no such rank.
func (p *Plan) OfRank(rank int) *Plan {
	if rank < 0 || rank >= p.worldSize {
		panic(fmt.Sprintf("samplers: rank %d of a plan that has %d", rank, p.worldSize))
	}
	other := *p
	other.rank = rank
	return &other
}

// StepTotals yields what each step delivers over all ranks: its samples, and the sum of their first sizes.
func (p *Plan) StepTotals() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		var batch, samples []int
		for step := range p.layout.Steps {
			samples = samples[:0]
			for rank := range p.worldSize {
				batch = p.layout.Batch(batch[:0], step, rank)
				samples = append(samples, batch...)
			}
			// The sizes lie all over memory, and one long loop lets the processor wait for many at once.
			size := 0.0
			for _, sample := range samples {
				size += p.sizes.first(sample)
			}
			if !yield(len(samples), size) {
				return
			}
		}
	}
}

// All yields each batch with its number. The caller may keep the batches.
func (p *Plan) All() iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		const slabSize = 4096 // Batches share allocations of this many samples.
		var slab []int        // the free rest of the latest allocation
		largest := 0
		for i := range p.Len() {
			if cap(slab) < largest {
				slab = make([]int, 0, max(slabSize, largest))
			}
			batch := p.sizes.toIndices(p.layout.Batch(slab, p.stepOf(i), p.rank))
			slab = batch[len(batch):]
			largest = max(largest, len(batch))
			if !yield(i, slices.Clip(batch)) {
				return
			}
		}
	}
}

// Dropped returns the samples that no rank sees in this epoch, and why.
func (p *Plan) Dropped() []Group {
	var groups []Group
	for _, group := range p.sizes.leftOut {
		groups = addToGroup(groups, group.Reason, group.Samples...)
	}
	return append(groups, p.toIndices(p.layout.Dropped)...)
}

// Repeated returns the samples that are used again in this epoch, once for each further use, and why.
func (p *Plan) Repeated() []Group { return p.toIndices(p.layout.Repeated) }

func (p *Plan) toIndices(groups []Group) (converted []Group) {
	for _, group := range groups {
		converted = addToGroup(converted, group.Reason, p.sizes.toIndices(slices.Clone(group.Samples))...)
	}
	return converted
}

// everyBatch yields the batches of all ranks, step by step, in one reused slice.
func (p *Plan) everyBatch(yield func([]int) bool) {
	p.layout.batches(p.layout.Steps, p.worldSize)(yield)
}

// delivered yields each use of a sample in the earlier legs, on any rank.
func (p *Plan) delivered(yield func(sample int) bool) {
	for _, leg := range p.past {
		for batch := range leg.layout.batches(leg.Batches, leg.WorldSize) {
			for _, sample := range batch {
				if !yield(sample) {
					return
				}
			}
		}
	}
}

// batches yields the batches of all ranks in the first steps, in one reused slice.
func (l Layout) batches(steps, worldSize int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var batch []int
		for step := range steps {
			for rank := range worldSize {
				batch = l.Batch(batch[:0], step, rank)
				if !yield(batch) {
					return
				}
			}
		}
	}
}
