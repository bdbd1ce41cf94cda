// Package bysize sorts samples by size, in a fraction of the time of a comparison sort and in 16 bytes a sample.
package bysize

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/regimen/regimen/internal/data/memory"
)

// digitBits is how many bits of a key one pass of the radix sort takes. Wider digits need fewer
// passes, but write to more places at once than the cache holds, and cost a small dataset more to set up.
const digitBits = 8

// Ascending returns the numbers from 0 to n-1, sorted stably by key. Keys are not negative.
func Ascending(n int, key func(i int) float64) []int32 {
	// Floats that are not negative sort as their bits do. The radix sort
	// works on prefixes: the top 32 bits of each key's distance from the least.
	least := uint64(math.MaxUint64)
	var most, anyBits uint64
	for i := range n {
		b := math.Float64bits(key(i))
		least = min(least, b)
		most = max(most, b)
		anyBits |= b
	}
	// Low bits that no key has are left out too, which saves whole numbers a pass or two.
	shift := max(bits.Len64(most-least)-32, bits.TrailingZeros64(anyBits))
	prefixes := memory.Make[uint32](n)
	indices := memory.Make[int32](n)
	for i := range n {
		prefixes[i] = uint32((math.Float64bits(key(i)) - least) >> shift)
		indices[i] = int32(i)
	}
	if least >= most {
		return indices
	}
	prefixes, indices = radixSort(prefixes, indices, bits.Len64(most-least)-shift)
	bitsWereCutOff := bits.TrailingZeros64(anyBits) < shift
	if bitsWereCutOff {
		refine(prefixes, indices, key)
	}
	return indices
}

// radixSort sorts prefixes of so many bits stably, and moves each index along with its prefix. It may return other slices.
func radixSort(prefixes []uint32, indices []int32, width int) ([]uint32, []int32) {
	sparePrefixes := memory.Make[uint32](len(prefixes))
	spareIndices := memory.Make[int32](len(prefixes))
	for shift := 0; shift < width; shift += digitBits {
		// next first counts the keys that have each digit, and then says where the next such key goes.
		var next [1 << digitBits]int32
		for _, prefix := range prefixes {
			next[prefix>>shift%(1<<digitBits)]++
		}
		var total int32
		for i, count := range next {
			next[i] = total
			total += count
		}
		for i, prefix := range prefixes {
			slot := &next[prefix>>shift%(1<<digitBits)]
			sparePrefixes[*slot] = prefix
			spareIndices[*slot] = indices[i]
			*slot++
		}
		prefixes, sparePrefixes = sparePrefixes, prefixes
		indices, spareIndices = spareIndices, indices
	}
	return prefixes, indices
}

// refine sorts each run whose keys agree in the bits that the radix sort saw.
func refine(prefixes []uint32, indices []int32, key func(int) float64) {
	byKey := func(a, b int32) int { return cmp.Or(cmp.Compare(key(int(a)), key(int(b))), cmp.Compare(a, b)) }
	for start := 0; start < len(prefixes); {
		end := start + 1
		for end < len(prefixes) && prefixes[end] == prefixes[start] {
			end++
		}
		run := indices[start:end]
		start = end
		if len(run) == 1 {
			continue
		}
		first := key(int(run[0]))
		if slices.ContainsFunc(run, func(i int32) bool { return key(int(i)) != first }) {
			slices.SortFunc(run, byKey)
		}
	}
}
