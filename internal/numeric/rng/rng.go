// Package rng reproduces the random streams of numpy, Python and torch, and has one of our own.
// Released batches depend on every bit of them.
package rng

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/regimen/regimen/internal/data/memory"
)

// NumPy is numpy.random.RandomState.
type NumPy struct{ words prng.MT19937 }

// NewNumPy returns RandomState(seed).
func NewNumPy(seed uint32) *NumPy {
	r := &NumPy{}
	r.words.Seed(uint64(seed))
	return r
}

// Draw returns a number from 0 to most.
func (r *NumPy) Draw(most int) int {
	if most <= 0 {
		return 0 // numpy uses up no word for this.
	}
	// Like numpy, draw as many bits as most has, until they give a number in range.
	mask := uint64(1)<<bits.Len64(uint64(most)) - 1
	for {
		word := uint64(r.words.Uint32())
		if mask > math.MaxUint32 {
			word = word<<32 | uint64(r.words.Uint32())
		}
		if word&mask <= uint64(most) {
			return int(word & mask)
		}
	}
}

// Shuffle is RandomState.shuffle.
func (r *NumPy) Shuffle(items []int32) {
	shuffleDown(&r.words, items, func(word, i uint32) uint32 { return word & (1<<bits.Len32(i) - 1) })
}

// Python is random.Random.
type Python struct{ words prng.MT19937 }

// NewPython returns Random(seed).
func NewPython(seed uint32) *Python {
	r := &Python{}
	r.words.SeedFromKeys([]uint32{seed})
	return r
}

// Shuffle is Random.shuffle.
func (r *Python) Shuffle(items []int32) {
	shuffleDown(&r.words, items, func(word, i uint32) uint32 { return word >> bits.LeadingZeros32(i+1) })
}

// shuffleDown is the Fisher-Yates shuffle from the last item down. For item i it turns words into
// candidates, rejects those that are above i, and swaps the item with the first that is not.
func shuffleDown(words *prng.MT19937, items []int32, candidate func(word, i uint32) uint32) {
	for i := uint32(max(len(items), 1) - 1); i > 0; {
		// A rejected candidate swaps the item with itself, which is faster than a branch that cannot be predicted.
		j := candidate(words.Uint32(), i)
		rejected := (i - j) >> 31 // 1 if j > i, and otherwise 0
		j += (i - j) & -rejected  // j = i if it is rejected
		items[i], items[j] = items[j], items[i]
		i -= 1 - rejected // Only an accepted candidate moves on to the next item.
	}
}

// TorchPermutation is torch.randperm(n) from a generator with the given seed.
func TorchPermutation(n int, seed uint32) []int32 {
	var words prng.MT19937
	words.Seed(uint64(seed))
	items := Identity(n)
	// Drawing ahead of the swaps lets their cache misses overlap.
	var ahead [256]uint32
	for start := 0; start < n-1; start += len(ahead) {
		jumps := ahead[:min(len(ahead), n-1-start)]
		for k := range jumps {
			jumps[k] = words.Uint32() % uint32(n-start-k)
		}
		for k, jump := range jumps {
			i := start + k
			items[i], items[i+int(jump)] = items[i+int(jump)], items[i]
		}
	}
	return items
}

// Identity returns the numbers from 0 to n-1.
func Identity(n int) []int32 {
	items := memory.Make[int32](n)
	for i := range items {
		items[i] = int32(i)
	}
	return items
}
