package rng

import "math/bits"

// Own is the stream of the samplers that have no original: Steele, Lea and Flood's SplitMix64.
// Word i is a hash of the seed and i, so [Own.Noise] can give any word without those before it.
type Own struct{ state uint64 }

// golden is the generator's increment: 2⁶⁴ divided by the golden ratio.
const golden = 0x9E3779B97F4A7C15

// Word returns word i of the SplitMix64 stream that starts at key.
func Word(key, i uint64) uint64 {
	z := key + i*golden
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// NewOwn hashes seed and epoch together, so that seed 1 does not replay seed 0 an epoch early.
func NewOwn(seed int64, epoch int) *Own {
	return &Own{state: Word(Word(uint64(seed), 1)+uint64(epoch), 0)}
}

func (r *Own) word() uint64 {
	r.state += golden
	return Word(r.state, 0)
}

// Below returns a number from 0 to n-1.
func (r *Own) Below(n int) int {
	high, _ := bits.Mul64(r.word(), uint64(n))
	return int(high)
}

// Shuffle puts items in a random order.
func (r *Own) Shuffle(items []int32) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// Noise returns a function that gives each i its own fixed number from -1 to 1.
func (r *Own) Noise() func(i int) float64 {
	base := r.word()
	return func(i int) float64 {
		// The top 53 bits, with their sign, are as many as a float holds exactly.
		top := int64(Word(base, uint64(i))) >> 11
		return float64(top) / (1 << 52)
	}
}
