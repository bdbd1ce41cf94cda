package samplers

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/bysize"
	"github.com/regimen/regimen/internal/numeric/rng"
)

// This file holds what token_budget.v1 and packed.v1 share. Both fill batches up to a budget,
// and then deal them out so that the ranks have about the same work at each step.

// withinBudget returns the samples to use, and those that oversize drops.
func withinBudget(sizes *Sizes, maxTokens float64, oversize string) (kept []int32, dropped []Group, err error) {
	kept = memory.Make[int32](sizes.Len())[:0]
	for sample := range sizes.Len() {
		size := sizes.first(sample)
		switch {
		case size <= maxTokens || oversize == "alone":
			kept = append(kept, int32(sample))
		case oversize == "skip":
			dropped = addToGroup(dropped, "larger than max_tokens", sample)
		default:
			return nil, nil, fmt.Errorf(
				`sample %d has the size %v, which is over max_tokens; raise that, or set oversize to "skip" or "alone"`,
				sizes.Index(sample), size)
		}
	}
	if len(kept) == 0 {
		return nil, nil, errors.New("every sample is larger than max_tokens")
	}
	return kept, dropped, nil
}

// samplesIn returns the samples of all the groups.
func samplesIn(groups []Group) (samples []int) {
	for _, group := range groups {
		samples = memory.Append(samples, group.Samples...)
	}
	return samples
}

// stretch is a batch, as a range of some order of the samples.
type stretch struct{ start, end int32 }

func newStretch(start, end int) stretch { return stretch{start: int32(start), end: int32(end)} }

func (s stretch) of(samples []int32) []int32 { return samples[s.start:s.end] }

// grouping is an epoch's batches before they are dealt to the ranks.
type grouping struct {
	samples []int32
	batches []stretch
	// works has the work of each batch. It is noted when the batch is made, since
	// looking its sizes up again would miss the processor's cache for each sample.
	works []float64
	// work returns what a batch costs a rank, in the unit of the budget.
	work func(samples []int32) float64
}

// reserve makes room for so many batches.
func (g *grouping) reserve(batches int) {
	g.batches = memory.Grow(g.batches, batches)
	g.works = memory.Grow(g.works, batches)
}

// addBatch appends a batch whose work is known.
func (g *grouping) addBatch(batch stretch, work float64) {
	if len(g.batches) == cap(g.batches) {
		g.reserve(1)
	}
	g.batches = append(g.batches, batch)
	g.works = append(g.works, work)
}

// byWork returns the numbers of the batches, the lightest first.
func (g *grouping) byWork() []int32 {
	return bysize.Ascending(len(g.works), func(i int) float64 { return g.works[i] })
}

// layout makes steps of batches of like work, and shuffles the steps.
func (g *grouping) layout(worldSize int, random *rng.Own, dropped []Group) Layout {
	steps := ceilDiv(len(g.batches), worldSize)
	g.split(steps * worldSize)
	// If splitting has not filled the last step, the first batches are used again.
	var repeated []Group
	for i := 0; len(g.batches) < steps*worldSize; i++ {
		g.addBatch(g.batches[i], g.works[i])
		repeated = addToGroup(repeated, reasonEvenOut, g.batches[i].of(g.samples)...)
	}
	ranked := g.byWork()
	g.works = nil // The layout keeps g alive, and has no use for these.
	stepOrder := rng.Identity(steps)
	random.Shuffle(stepOrder)
	for step := range steps {
		random.Shuffle(ranked[step*worldSize:][:worldSize]) // No rank always gets the heaviest.
	}
	return Layout{
		Steps: steps,
		Batch: func(dst []int, step, rank int) []int {
			batch := g.batches[ranked[int(stepOrder[step])*worldSize+rank]]
			return appendSamples(dst, batch.of(g.samples))
		},
		Dropped:  dropped,
		Repeated: repeated,
	}
}

// split halves the heaviest batch that has two samples, until there are enough batches or none is left.
func (g *grouping) split(enough int) {
	if len(g.batches) == enough {
		return
	}
	var heaviest queue
	offer := func(i int) {
		if len(g.batches[i].of(g.samples)) > 1 {
			// Unlike heap.Push, this does not allocate for each batch.
			heaviest = append(heaviest, queued{priority: -g.works[i], index: i})
			heap.Fix(&heaviest, len(heaviest)-1)
		}
	}
	for i := range g.batches {
		offer(i)
	}
	for len(g.batches) < enough && len(heaviest) > 0 {
		i := heap.Pop(&heaviest).(queued).index
		batch := g.batches[i]
		middle := batch.start + (batch.end-batch.start)/2
		front, back := stretch{start: batch.start, end: middle}, stretch{start: middle, end: batch.end}
		g.batches[i], g.works[i] = front, g.work(front.of(g.samples))
		g.addBatch(back, g.work(back.of(g.samples)))
		offer(i)
		offer(len(g.batches) - 1)
	}
}

type queued struct {
	priority float64
	index    int
}

// queue is a heap with the lowest priority on top. Ties go by index, so that results do not depend on how a heap is kept.
type queue []queued

func (q *queue) Len() int      { return len(*q) }
func (q *queue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(x any)    { *q = append(*q, x.(queued)) }

func (q *queue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.index, b.index)) < 0
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
