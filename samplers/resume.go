package samplers

import (
	"slices"
	"sort"
)

const reasonEvenOut = "to give every rank as many batches"

// resume lays out for worldSize ranks what a leg left of old.
//
// It lines up the batches that are owed, step by step, and deals them out again.
// Splitting some of the last makes their number a multiple of the new ranks.
func resume(old Layout, leg Leg, worldSize int) Layout {
	owed := (old.Steps - leg.Batches) * leg.WorldSize
	owedBatch := func(dst []int, i int) []int { return old.Batch(dst, leg.Batches+i/leg.WorldSize, i%leg.WorldSize) }
	steps := ceilDiv(owed, worldSize)
	splits, short := planSplits(owed, owed%worldSize, steps*worldSize-owed, owedBatch)
	pieces := steps*worldSize - short
	piece := func(dst []int, i int) []int {
		next := sort.Search(len(splits), func(k int) bool { return splits[k].first > i })
		if next == 0 {
			return owedBatch(dst, i)
		}
		s := splits[next-1]
		if i -= s.first; i >= s.pieces {
			return owedBatch(dst, s.batch+1+i-s.pieces)
		}
		start := len(dst)
		dst = owedBatch(dst, s.batch)
		whole := dst[start:]
		return append(dst[:start], whole[i*len(whole)/s.pieces:(i+1)*len(whole)/s.pieces]...)
	}
	// If batches are still short, every piece is one sample, and the first ones come again.
	var repeats []int
	for i := range short {
		repeats = piece(repeats, i%pieces)
	}
	return Layout{
		Steps:    steps,
		Batch:    func(dst []int, step, rank int) []int { return piece(dst, (step*worldSize+rank)%pieces) },
		Dropped:  old.Dropped,
		Repeated: slices.Concat(old.Repeated, addToGroup(nil, reasonEvenOut+" after resuming", repeats...)),
	}
}

// split says into how many pieces an owed batch is cut.
type split struct {
	batch, size, pieces int
	first               int // the number of its first piece among all
}

// planSplits finds extra more batches. It cuts those of the last step, and earlier ones
// only if these have too few samples. It also returns how many it could not find.
func planSplits(owed, inLastStep, extra int, owedBatch func([]int, int) []int) (splits []split, short int) {
	var batch []int
	room := 0
	for i := owed - 1; extra > 0 && i >= 0 && (room < extra || i >= owed-inLastStep); i-- {
		if batch = owedBatch(batch[:0], i); len(batch) > 1 {
			splits, room = append(splits, split{batch: i, size: len(batch), pieces: 1}), room+len(batch)-1
		}
	}
	short = max(0, extra-room)
	for left := extra - short; left > 0; {
		for i := 0; i < len(splits) && left > 0; i++ {
			if splits[i].pieces < splits[i].size {
				splits[i].pieces++
				left--
			}
		}
	}
	slices.Reverse(splits)
	added := 0
	for i := range splits {
		splits[i].first, added = splits[i].batch+added, added+splits[i].pieces-1
	}
	return splits, short
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
