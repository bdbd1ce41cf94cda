// Package bysize sorts samples by size, in a fraction of the time of a comparison sort and in 16 bytes a sample.
package bysize

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const digitBits = 11

// Ascending returns the numbers from 0 to n-1, sorted stably by key. Keys are not negative.
func Ascending(n int, key func(i int) float64) []int32 {
	// The bits of such floats sort as the floats do. A radix sort takes the top 32 in which they differ.
	least, most, anyBits := uint64(math.MaxUint64), uint64(0), uint64(0)
	for i := range n {
		b := math.Float64bits(key(i))
		least, most, anyBits = min(least, b), max(most, b), anyBits|b
	}
	shift := max(0, bits.Len64(most-least)-32)
	digits, indices := make([]uint32, n), make([]int32, n)
	for i := range n {
		digits[i], indices[i] = uint32((math.Float64bits(key(i))-least)>>shift), int32(i)
	}
	if least >= most {
		return indices
	}
	digits, indices = radixSort(digits, indices)
	if bits.TrailingZeros64(anyBits) < shift {
		refine(digits, indices, key)
	}
	return indices
}

func radixSort(digits []uint32, indices []int32) ([]uint32, []int32) {
	spareDigits, spareIndices := make([]uint32, len(digits)), make([]int32, len(digits))
	for shift := 0; shift < 32; shift += digitBits {
		var next [1 << digitBits]int32
		for _, d := range digits {
			next[d>>shift%(1<<digitBits)]++
		}
		var total int32
		for i, count := range next {
			next[i], total = total, total+count
		}
		for i, d := range digits {
			slot := &next[d>>shift%(1<<digitBits)]
			spareDigits[*slot], spareIndices[*slot] = d, indices[i]
			*slot++
		}
		digits, spareDigits, indices, spareIndices = spareDigits, digits, spareIndices, indices
	}
	return digits, indices
}

// refine sorts each run whose keys agree in the bits that the radix sort saw.
func refine(digits []uint32, indices []int32, key func(int) float64) {
	for start, end := 0, 0; start < len(digits); start = end {
		for end < len(digits) && digits[end] == digits[start] {
			end++
		}
		if end-start == 1 {
			continue
		}
		run, first := indices[start:end], key(int(indices[start]))
		if slices.ContainsFunc(run, func(i int32) bool { return key(int(i)) != first }) {
			slices.SortFunc(run, func(a, b int32) int { return cmp.Or(cmp.Compare(key(int(a)), key(int(b))), cmp.Compare(a, b)) })
		}
	}
}
