package samplers

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/pymath"
)

// assignBuckets returns the cells of the grid that have samples, and which of them each sample is in.
// The grid starts at the least sizes, or at start if that is lower.
func assignBuckets(sizes *Sizes, seps, start []float64) (buckets []bucket, bucketOf []int32) {
	g := newGrid(sizes, seps, start)
	bucketOf = memory.Make[int32](sizes.Len())
	cell := make([]float64, len(seps))
	for sample := range bucketOf {
		for dim, sep := range seps {
			cell[dim] = pymath.FloorDiv(sizes.Size(sample, dim)-g.least[dim], sep)
		}
		// A slot holds its bucket's position plus 1, so that 0 can mean that the cell has no bucket yet.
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
	least  []float64 // the least size in each dimension, where the grid starts
	extent []float64 // the number of cells in each dimension
	dense  []int32
	sparse map[string]*int32
	id     []byte // a reused buffer for the keys of sparse
}

func newGrid(sizes *Sizes, seps, start []float64) *grid {
	g := &grid{least: slices.Repeat([]float64{math.Inf(1)}, len(seps)), extent: make([]float64, len(seps))}
	copy(g.least, start)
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

// slot returns where the number of a cell is kept. A cell is given by its index in each dimension.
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
	b := bucket{area: 1}
	names := make([]string, len(cell))
	for dim, index := range cell {
		names[dim] = strconv.FormatFloat(index, 'f', 0, 64)
		if dim < 2 { // Only the width and the height make up the area.
			b.area *= float64((index+1)*seps[dim]) + least[dim]
		}
	}
	b.key = strings.Join(names, "-")
	return b
}
