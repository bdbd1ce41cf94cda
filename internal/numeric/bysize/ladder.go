package bysize

import (
	"math"
	"math/bits"
	"sort"

	"github.com/regimen/regimen/internal/data/memory"
)

// Ladder holds sizes in ascending order, and goes from a place in that order to its size and back.
// It stores each distinct size once, so that it usually fits in the processor's cache when the dataset does not.
type Ladder struct {
	places int
	blocks []block
	// distinct is nil if it would take too much memory. Sizes then come from size, which is slower.
	distinct []float64
	size     func(place int) float64
	// The sizes from 0 to top are cut into bands of equal width. Larger ones go into the last band.
	top, lastBand float64
	// bandStarts has the first place of each band, and then the number of places.
	bandStarts []int32
}

// block describes blockPlaces places in a row.
type block struct {
	rises       uint32 // a bit for each place whose size is larger than the one before
	risesBefore uint32 // how many such places the earlier blocks have
}

const (
	blockPlaces = 32
	// smallTable is a number of distinct sizes that is worth storing however few places share each.
	smallTable = 1 << 20
)

// NewLadder takes n sizes that ascend and are not negative. n is at least 1.
// [Ladder.LastAtMost] is quickest for limits up to usualLimit.
func NewLadder(n int, size func(place int) float64, usualLimit float64) *Ladder {
	l := &Ladder{places: n, size: size, blocks: memory.Make[block]((n + blockPlaces - 1) / blockPlaces)}
	rises := 0
	previous := size(0)
	for place := range n {
		b := &l.blocks[place/blockPlaces]
		if place%blockPlaces == 0 {
			b.risesBefore = uint32(rises)
		}
		if next := size(place); next != previous {
			b.rises |= 1 << (place % blockPlaces)
			rises++
			previous = next
		}
	}
	// Spare bands let whole sizes have one each. The cap keeps the bands small even if all sizes differ.
	bands := min(4*rises, n/8) + 1
	l.top = max(min(previous, usualLimit), math.SmallestNonzeroFloat64)
	l.lastBand = float64(bands - 1)
	l.bandStarts = memory.Make[int32](bands + 1)[:0]
	if rises < max(smallTable, n/4) {
		l.distinct = memory.Make[float64](rises + 1)[:0]
	}
	for place := range l.Runs {
		next := size(place)
		if l.distinct != nil {
			l.distinct = append(l.distinct, next)
		}
		for band := l.band(next); len(l.bandStarts) <= band; {
			l.bandStarts = append(l.bandStarts, int32(place))
		}
	}
	for len(l.bandStarts) <= bands {
		l.bandStarts = append(l.bandStarts, int32(n))
	}
	return l
}

// Runs yields the start and the end of each run of places that have the same size, in order.
func (l *Ladder) Runs(yield func(start, end int) bool) {
	start := 0
	for i, b := range l.blocks {
		for rises := b.rises; rises != 0; rises &= rises - 1 {
			end := i*blockPlaces + bits.TrailingZeros32(rises)
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
	yield(start, l.places)
}

// band never falls as size grows, however it rounds. That is all that a search relies on.
func (l *Ladder) band(size float64) int { return int(min(size, l.top) / l.top * l.lastBand) }

// At returns the size at a place.
func (l *Ladder) At(place int) float64 {
	if l.distinct == nil {
		return l.size(place)
	}
	b := l.blocks[uint(place)/blockPlaces]
	risesSoFar := b.rises << (blockPlaces - 1 - uint(place)%blockPlaces)
	return l.distinct[int(b.risesBefore)+bits.OnesCount32(risesSoFar)]
}

// LastAtMost returns the last place whose size is at most limit, or -1.
func (l *Ladder) LastAtMost(limit float64) int {
	if limit < 0 {
		return -1
	}
	band := l.band(limit)
	start, end := int(l.bandStarts[band]), int(l.bandStarts[band+1])
	if start == end || l.At(end-1) <= limit {
		return end - 1
	}
	return start + sort.Search(end-start, func(i int) bool { return l.At(start+i) > limit }) - 1
}
