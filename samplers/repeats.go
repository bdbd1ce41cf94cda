package samplers

import (
	"slices"
	"sort"

	"github.com/regimen/regimen/internal/data/memory"
)

// leaveOutRepeats keeps only the first use of each sample, by step and then by rank.
// A use in an earlier leg counts as the first. A rank skips a step at which its batch becomes empty.
func (p *Plan) leaveOutRepeats() {
	old := p.layout
	if len(old.Repeated) == 0 {
		return
	}
	used := memory.Make[bool](p.sizes.Len())
	for sample := range p.delivered {
		used[sample] = true
	}
	// Few batches have a repeat, so only those are stored, under their number among the batches of all ranks.
	shortened := map[int][]int{}
	p.emptySteps = map[int][]int{}
	number := 0
	for batch := range old.batches(old.Steps, p.worldSize) {
		kept := firstUses(batch, used)
		if len(kept) < len(batch) {
			shortened[number] = slices.Clone(kept)
		}
		if len(kept) == 0 {
			rank := number % p.worldSize
			p.emptySteps[rank] = append(p.emptySteps[rank], number/p.worldSize)
		}
		number++
	}
	p.layout.Repeated = nil
	p.layout.Batch = func(dst []int, step, rank int) []int {
		if kept, ok := shortened[step*p.worldSize+rank]; ok {
			return append(dst, kept...)
		}
		return old.Batch(dst, step, rank)
	}
}

// firstUses removes from a batch, in place, the samples that have been used, and marks the others as used.
func firstUses(batch []int, used []bool) []int {
	kept := batch[:0]
	for _, sample := range batch {
		if !used[sample] {
			used[sample] = true
			kept = append(kept, sample)
		}
	}
	return kept
}

// stepOf returns the step of the rank's batch number i, which is later than i once the rank has skipped a step.
func (p *Plan) stepOf(i int) int {
	empty := p.emptySteps[p.rank]
	// Before its empty step number k, the rank has had empty[k] - k batches.
	return i + sort.Search(len(empty), func(k int) bool { return empty[k]-k > i })
}

// mostBatches returns the greatest number of batches that any rank has.
func (p *Plan) mostBatches() int {
	if len(p.emptySteps) < p.worldSize {
		return p.layout.Steps
	}
	most := 0
	for _, empty := range p.emptySteps {
		most = max(most, p.layout.Steps-len(empty))
	}
	return most
}
