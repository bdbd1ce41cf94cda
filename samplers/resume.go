package samplers

import (
	"slices"
	"sort"
)

const reasonEvenOut = "to give every rank as many batches"

// resume lays out for worldSize ranks what a leg left of the old layout.
//
// The owed batches are those that the leg did not take. They are lined up step by step, and dealt out again.
// To make their number a multiple of the world size, some of the last are split. A piece is one batch
// of the new layout: a part of a batch that was split, or an owed batch that was left whole.
func resume(old Layout, leg Leg, worldSize int) Layout {
	owed := (old.Steps - leg.Batches) * leg.WorldSize
	owedBatch := func(dst []int, i int) []int { return old.Batch(dst, leg.Batches+i/leg.WorldSize, i%leg.WorldSize) }
	steps := ceilDiv(owed, worldSize)
	splits, short := planSplits(owed, owed%worldSize, steps*worldSize-owed, owedBatch)
	pieces := steps*worldSize - short
	piece := func(dst []int, i int) []int {
		next := sort.Search(len(splits), func(k int) bool { return splits[k].first > i })
		if next == 0 {
			return owedBatch(dst, i) // The piece comes before every split.
		}
		s := splits[next-1]
		part := i - s.first
		if part >= s.pieces {
			return owedBatch(dst, s.batch+1+part-s.pieces) // The piece is a whole batch after that split.
		}
		start := len(dst)
		dst = owedBatch(dst, s.batch)
		whole := dst[start:]
		from, to := part*len(whole)/s.pieces, (part+1)*len(whole)/s.pieces
		return append(dst[:start], whole[from:to]...)
	}
	// If splitting could not give enough batches, every piece is one sample, and the first pieces are used again.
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

// split says how one owed batch is cut.
type split struct {
	batch  int // its number among the owed batches
	size   int // its samples
	pieces int
	first  int // the number of its first piece among all pieces
}

// planSplits decides which owed batches to cut, so that there are extra more. It cuts those of the last step,
// and earlier ones only if those have too few samples. It also returns by how many batches it falls short.
func planSplits(owed, inLastStep, extra int, owedBatch func([]int, int) []int) (splits []split, short int) {
	if extra == 0 {
		return nil, 0
	}
	var batch []int
	room := 0 // how many more batches there would be if the chosen ones were cut into single samples
	for i := owed - 1; i >= 0; i-- {
		beforeLastStep := i < owed-inLastStep
		if beforeLastStep && room >= extra {
			break
		}
		batch = owedBatch(batch[:0], i)
		if len(batch) > 1 {
			splits = append(splits, split{batch: i, size: len(batch), pieces: 1})
			room += len(batch) - 1
		}
	}
	short = max(0, extra-room)
	// The chosen batches take turns to gain a piece.
	left := extra - short
	for left > 0 {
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
		splits[i].first = splits[i].batch + added
		added += splits[i].pieces - 1
	}
	return splits, short
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
