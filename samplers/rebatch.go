package samplers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/data/memory"
)

// This file batches the rest of an epoch by other parameters. Saved states
// hold a digest of the result, so the batches that it makes are frozen.

// SizeLimited is a [Planner] that leaves out samples because of their size. After
// [Cursor.AllowRebatch], a cursor delivers every sample that the epoch owes, except for these.
type SizeLimited interface {
	// TooLarge returns the samples that no batch may hold.
	TooLarge() []int
}

// Continuer is a [Planner] whose batches depend on how far the run has come, as with a batch-size schedule.
type Continuer interface {
	// Continue returns the sampler for the rest of an epoch, of which each rank has taken so many batches.
	// That sampler is prepared for the samples that are owed, and lays them out once.
	Continue(epoch Epoch, taken int) (Sampler, error)
}

// handover is what the earlier samplers of an epoch leave to the next one.
type handover struct {
	// owed tells for each sample whether the epoch has yet to deliver it.
	owed []bool
	// taken is how many batches each rank has taken.
	taken int
}

// among returns the handover for some sizes. An earlier sampler that had none also knew the samples that these leave out.
func (h *handover) among(sizes *Sizes) *handover {
	if h == nil || len(h.owed) <= sizes.Len() {
		return h
	}
	kept := &handover{owed: memory.Make[bool](sizes.Len()), taken: h.taken}
	for sample := range kept.owed {
		kept.owed[sample] = h.owed[sizes.Index(sample)]
	}
	return kept
}

// layoutRest lays out the owed samples, by running the sampler on them as if they were the whole dataset.
// The epoch has already decided which samples it uses, so what the sampler drops or repeats this time is undone.
func (p *Prepared) layoutRest(epoch Epoch, from *handover) (Layout, error) {
	samples := p.deliverable(from.owed)
	if len(samples) == 0 {
		return resume(Layout{}, Leg{WorldSize: 1}, epoch.WorldSize), nil
	}
	sizes := p.sizes.subset(samples)
	layout, err := p.layoutSubset(epoch, from.taken, sizes)
	if err != nil {
		return Layout{}, fmt.Errorf("the rest of the epoch cannot be batched: %w", err)
	}
	rest := grouping{samples: memory.Make[int32](len(samples))[:0]}
	used := memory.Make[bool](len(samples))
	var most load
	for batch := range layout.batches(layout.Steps, epoch.WorldSize) {
		most = most.atLeast(loadOf(sizes, batch))
		rest.add(firstUses(batch, used), samples)
	}
	var leftOver []int
	for sample := range used {
		if !used[sample] {
			leftOver = memory.Append(leftOver, sample)
		}
	}
	if layout.Steps == 0 {
		// So few samples are owed that the sampler made no batch. A whole epoch shows what a batch may hold.
		whole, err := p.planner.Layout(Epoch{Number: epoch.Number, WorldSize: 1})
		if err != nil {
			return Layout{}, err
		}
		for batch := range whole.batches(whole.Steps, 1) {
			most = most.atLeast(loadOf(p.sizes, batch))
		}
	}
	for _, batch := range cutWithin(most, sizes, leftOver) {
		rest.add(batch, samples)
	}
	// The batches are dealt to the ranks as if they were what a single rank had left.
	inOrder := Layout{Steps: len(rest.batches), Batch: func(dst []int, step, _ int) []int {
		return appendSamples(dst, rest.batches[step].of(rest.samples))
	}}
	return resume(inOrder, Leg{WorldSize: 1}, epoch.WorldSize), nil
}

// deliverable returns the owed samples that are not too large for the sampler.
func (p *Prepared) deliverable(owed []bool) (samples []int32) {
	if limited, ok := p.planner.(SizeLimited); ok {
		owed = memory.Append(nil, owed...)
		for _, sample := range limited.TooLarge() {
			owed[sample] = false
		}
	}
	for sample := range owed {
		if owed[sample] {
			samples = memory.Append(samples, int32(sample))
		}
	}
	return samples
}

func (p *Prepared) layoutSubset(epoch Epoch, taken int, sizes *Sizes) (Layout, error) {
	sampler := p.sampler
	if continuer, ok := p.planner.(Continuer); ok {
		var err error
		sampler, err = continuer.Continue(epoch, taken)
		if err != nil {
			return Layout{}, err
		}
	}
	planner, err := sampler.Prepare(context.Background(), sizes)
	if err != nil {
		return Layout{}, err
	}
	return planner.Layout(epoch)
}

// add appends a batch of a subset, unless it is empty. InWhole gives each sample's number in the whole dataset.
func (g *grouping) add(batch []int, inWhole []int32) {
	if len(batch) == 0 {
		return
	}
	start := len(g.samples)
	for _, sample := range batch {
		g.samples = append(g.samples, inWhole[sample])
	}
	g.batches = memory.Append(g.batches, newStretch(start, len(g.samples)))
}

// load is what a batch takes, by each measure that a sampler may limit. Only the
// sampler knows its limits, but a batch that takes no more than its own batches is safe.
type load struct {
	count, total float64
	// padded is the count times the longest first size, and area is that times the longest second size.
	padded, area float64
}

// loadMeter adds up the load of a batch, one sample at a time.
type loadMeter struct{ count, total, width, height float64 }

func (m loadMeter) with(sizes *Sizes, sample int) loadMeter {
	m.count++
	m.total += sizes.first(sample)
	m.width = max(m.width, sizes.first(sample))
	if sizes.Dims() > 1 {
		m.height = max(m.height, sizes.Size(sample, 1))
	}
	return m
}

func (m loadMeter) load() load {
	return load{count: m.count, total: m.total, padded: m.count * m.width, area: m.count * m.width * m.height}
}

func loadOf(sizes *Sizes, batch []int) load {
	var meter loadMeter
	for _, sample := range batch {
		meter = meter.with(sizes, sample)
	}
	return meter.load()
}

func (l load) atLeast(other load) load {
	return load{
		count:  max(l.count, other.count),
		total:  max(l.total, other.total),
		padded: max(l.padded, other.padded),
		area:   max(l.area, other.area),
	}
}

func (l load) isWithin(most load) bool { return most.atLeast(l) == most }

// cutWithin sorts samples by size, and cuts them into batches that are within a load or have a single sample.
func cutWithin(most load, sizes *Sizes, samples []int) (batches [][]int) {
	slices.SortStableFunc(samples, func(a, b int) int { return cmp.Compare(sizes.first(a), sizes.first(b)) })
	for len(samples) > 0 {
		meter := loadMeter{}.with(sizes, samples[0])
		count := 1
		for ; count < len(samples); count++ {
			meter = meter.with(sizes, samples[count])
			if !meter.load().isWithin(most) {
				break
			}
		}
		batches = memory.Append(batches, samples[:count])
		samples = samples[count:]
	}
	return batches
}
