package bysize

import "math/bits"

// Remaining is a set of positions that only shrinks, and finds the nearest member below a position at once.
// It is a tree of bit sets. Level 0 has a bit for each position. Each higher level
// has a bit for each word of the level below, which is set while that word is not empty.
type Remaining [][]uint64

// NewRemaining returns the positions from 0 to n-1. n is at least 1.
func NewRemaining(n int) Remaining {
	var levels Remaining
	for {
		words := make([]uint64, (n+63)/64)
		for i := range words {
			words[i] = ^uint64(0) >> max(0, 64*(i+1)-n)
		}
		levels = append(levels, words)
		if len(words) == 1 {
			return levels
		}
		n = len(words)
	}
}

// Has reports whether position is in the set.
func (r Remaining) Has(position int) bool { return r[0][position/64]>>(position%64)&1 == 1 }

// Remove takes position out of the set.
func (r Remaining) Remove(position int) {
	for _, words := range r {
		words[position/64] &^= 1 << (position % 64)
		if words[position/64] != 0 {
			return
		}
		position /= 64
	}
}

// Floor returns the greatest member that is at most position, or -1.
func (r Remaining) Floor(position int) int {
	// Climb until a word has a member at or below the position.
	for level := 0; level < len(r) && position >= 0; level++ {
		below := r[level][position/64] << (63 - position%64)
		if below == 0 {
			position = position/64 - 1
			continue
		}
		position -= bits.LeadingZeros64(below)
		// Climb down again, through the highest bit of each word.
		for lower := level - 1; lower >= 0; lower-- {
			position = position*64 + bits.Len64(r[lower][position]) - 1
		}
		return position
	}
	return -1
}
