package samplers

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/numeric/pymath"
)

// assignBuckets returns the cells of the grid that have samples, and which of them each sample is in.
func assignBuckets(sizes *Sizes, seps []float64) (buckets []bucket, bucketOf []int32) {
	g := newGrid(sizes, seps)
	bucketOf = make([]int32, sizes.Len())
	cell := make([]float64, len(seps))
	for sample := range bucketOf {
		for dim, sep := range seps {
			cell[dim] = pymath.FloorDiv(sizes.Size(sample, dim)-g.least[dim], sep)
		}
		slot := g.slot(cell)
		if *slot == 0 {
			buckets = append(buckets, newBucket(cell, g.least, seps))
			*slot = int32(len(buckets))
		}
		bucketOf[sample] = *slot - 1
		buckets[*slot-1].count++
	}
	return buckets, bucketOf
}

// grid keeps a number for each cell: in an array, or in a map if the cells are too many for that.
type grid struct {
	least, extent []float64
	dense         []int32
	sparse        map[string]*int32
	id            []byte
}

func newGrid(sizes *Sizes, seps []float64) *grid {
	g := &grid{least: slices.Repeat([]float64{math.Inf(1)}, len(seps)), extent: make([]float64, len(seps))}
	most := make([]float64, len(seps))
	for sample := range sizes.Len() {
		for dim := range most {
			size := sizes.Size(sample, dim)
			if size < g.least[dim] {
				g.least[dim] = size
			}
			if size > most[dim] {
				most[dim] = size
			}
		}
	}
	cells := 1.0
	for dim, sep := range seps {
		g.extent[dim] = pymath.FloorDiv(most[dim]-g.least[dim], sep) + 1
		cells *= g.extent[dim]
	}
	if cells <= float64(sizes.Len()) {
		g.dense = make([]int32, int(cells))
	} else {
		g.sparse = map[string]*int32{}
	}
	return g
}

func (g *grid) slot(cell []float64) *int32 {
	if g.dense != nil {
		place := 0
		for dim, index := range cell {
			place = place*int(g.extent[dim]) + int(index)
		}
		return &g.dense[place]
	}
	g.id = g.id[:0]
	for _, index := range cell {
		g.id = binary.LittleEndian.AppendUint64(g.id, math.Float64bits(index))
	}
	if g.sparse[string(g.id)] == nil {
		g.sparse[string(g.id)] = new(int32)
	}
	return g.sparse[string(g.id)]
}

func newBucket(cell, least, seps []float64) bucket {
	b, names := bucket{area: 1}, make([]string, len(cell))
	for dim, index := range cell {
		if names[dim] = strconv.FormatFloat(index, 'f', 0, 64); dim < 2 {
			b.area *= float64((index+1)*seps[dim]) + least[dim]
		}
	}
	b.key = strings.Join(names, "-")
	return b
}
