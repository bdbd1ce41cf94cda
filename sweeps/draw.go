package sweeps

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
)

// draw is the random bits behind one value of random.v1. docs/reference/compatibility.md fixes all that this file computes.
type draw [sha256.Size]byte

func newDraw(seed, trial int64, path string) draw {
	return sha256.Sum256(fmt.Appendf(nil, "%d %d %s", seed, trial, path))
}

// floatBits is the number of bits that a float holds exactly.
const floatBits = 53

func (d draw) firstBits() uint64 { return binary.BigEndian.Uint64(d[:]) >> (64 - floatBits) }

func (d draw) integer(low, high int64) int64 {
	count := new(big.Int).Sub(big.NewInt(high), big.NewInt(low))
	count.Add(count, big.NewInt(1))
	n := new(big.Int).SetBytes(d[:])
	n.Mod(n, count)
	return n.Add(n, big.NewInt(low)).Int64()
}

func (d draw) uniform(low, high float64) float64 {
	fraction := float64(d.firstBits()) / (1 << floatBits)
	// The conversion rounds the product, which keeps a processor from fusing it with the sum.
	return min(low+float64(fraction*(high-low)), high)
}

// logUniform halves the range at its geometric mean once for each bit. It takes no logarithm, since
// math.Log and math.Exp differ in their last bit between processors, and a square root does not.
func (d draw) logUniform(low, high float64) float64 {
	bits := d.firstBits()
	for bit := floatBits - 1; bit >= 0; bit-- {
		middle := min(max(math.Sqrt(low)*math.Sqrt(high), low), high)
		if bits>>bit&1 == 1 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
