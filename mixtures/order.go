package mixtures

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"

	"github.com/regimen/regimen/internal/numeric/rng"
)

// order gives the shuffled passes over one source.
type order struct {
	key, size uint64
}

// mostListed is the largest size whose orders can all be numbered: 20! fits in 62 bits.
const mostListed = 20

func newOrder(seed int64, source Source) order {
	text := binary.BigEndian.AppendUint64(nil, uint64(seed))
	text = binary.BigEndian.AppendUint64(text, uint64(source.Samples))
	digest := sha256.Sum256(append(text, source.Name...))
	return order{key: binary.BigEndian.Uint64(digest[:]), size: uint64(source.Samples)}
}

// index returns the sample that the source gives after it has been drawn count times.
func (o order) index(count int64) int64 {
	pass := uint64(count) / o.size
	offset := uint64(count) % o.size
	if o.size <= mostListed {
		return o.listedIndex(pass, offset)
	}
	return int64(permute(rng.Word(o.key, pass), o.size, offset))
}

// listedIndex serves a source that is so small that passes with random orders could coincide.
// Its passes go through a shuffled list of all its orders, so none comes again before every other has come.
func (o order) listedIndex(pass, offset uint64) int64 {
	var samples [mostListed]uint8
	orders := uint64(1)
	for i := range o.size {
		samples[i] = uint8(i)
		orders *= i + 1
	}
	// The digits of the order's number, in a mixed radix, are the choices of a Fisher-Yates shuffle.
	number := permute(o.key, orders, pass%orders)
	for i := range offset + 1 {
		left := o.size - i
		chosen := i + number%left
		number /= left
		samples[i], samples[chosen] = samples[chosen], samples[i]
	}
	return int64(samples[offset])
}

// permute maps the numbers below size to themselves, one to one, in an order that the key decides.
//
// A Feistel network permutes all the numbers that have as many bits as size-1. A result that is too large goes through
// it again, which is called cycle walking. The walk ends, since it started below size, after fewer than two turns on average.
func permute(key, size, number uint64) uint64 {
	width := bits.Len64(size - 1)
	lowWidth := width / 2
	lowMask := uint64(1)<<lowWidth - 1
	highMask := uint64(1)<<(width-lowWidth) - 1
	rounds := uint64(8)
	if width <= 12 { // Narrow halves mix more slowly.
		rounds = 24
	}
	high, low := number>>lowWidth, number&lowMask
	for {
		for round := uint64(0); round < rounds; round += 2 {
			high = (high + rng.Word(key, round<<32+low)) & highMask
			low = (low + rng.Word(key, (round+1)<<32+high)) & lowMask
		}
		if result := high<<lowWidth | low; result < size {
			return result
		}
	}
}
