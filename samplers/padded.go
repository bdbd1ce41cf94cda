package samplers

import (
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
)

// This file holds what the samplers that have an original share.

const reasonDropLast = "in a last, short batch, with drop_last set"

// epochSeed returns seed + epoch, as the originals seed an epoch.
func epochSeed(seed int64, epoch Epoch) (uint32, error) {
	if epoch.Number < 0 || int64(epoch.Number) > math.MaxUint32-seed {
		return 0, fmt.Errorf("seed + epoch must be from 0 to %d, but the epoch is %d", uint32(math.MaxUint32), epoch.Number)
	}
	return uint32(seed + int64(epoch.Number)), nil
}

// padded is an order of the samples that is lengthened to a multiple of the world size, so that every rank gets
// as many. The positions past its end are padding, and hold the first samples again.
type padded struct {
	order     []int32
	worldSize int
}

func (p padded) perRank() int { return ceilDiv(len(p.order), p.worldSize) }

func (p padded) total() int { return p.perRank() * p.worldSize }

func (p padded) at(position int) int {
	if position >= len(p.order) {
		position %= len(p.order)
	}
	return int(p.order[position])
}

// account sets what a layout drops and repeats, given the positions that drop_last cuts off.
func (p padded) account(layout *Layout, cut []int) {
	n := len(p.order)
	// Only the first samples, which the padding copies, can be used twice. uses counts
	// how often each of them is used beyond once, so -1 means that it is not used at all.
	uses := make([]int32, min(n, p.total()-n))
	for position := n; position < p.total(); position++ {
		uses[position%n]++
	}
	var dropped, repeated []int32
	for _, position := range cut {
		if position%n < len(uses) {
			uses[position%n]--
		} else {
			dropped = memory.Append(dropped, p.order[position])
		}
	}
	for position, extra := range uses {
		if extra < 0 {
			dropped = append(dropped, p.order[position])
		} else {
			repeated = append(repeated, slices.Repeat(p.order[position:position+1], int(extra))...)
		}
	}
	layout.Dropped = addToGroup(nil, reasonDropLast, dropped...)
	layout.Repeated = addToGroup(nil, "to give every rank as many samples", repeated...)
}

// strided deals the samples to the ranks in turn, as torch's DistributedSampler
// does. Batch i of a rank is its samples from start(i) up to start(i+1).
func (p padded) strided(steps int, start func(step int) int) Layout {
	layout := Layout{Steps: steps, Batch: func(dst []int, step, rank int) []int {
		from, to := start(step), min(start(step+1), p.perRank())
		dst = memory.Grow(dst, to-from)
		for i := from; i < to; i++ {
			dst = append(dst, p.at(i*p.worldSize+rank))
		}
		return dst
	}}
	var cut []int
	used := min(start(steps), p.perRank()) * p.worldSize
	for position := used; position < p.total(); position++ {
		cut = memory.Append(cut, position)
	}
	p.account(&layout, cut)
	return layout
}

// stepsFor returns how many batches of one size a rank's samples make.
func stepsFor(samples, batchSize int, dropLast bool) int {
	if dropLast {
		return samples / batchSize
	}
	return ceilDiv(samples, batchSize)
}

// overruled warns of a parameter that another one makes pointless.
func overruled(pass *registry.Pass, param string, value any, because string) {
	pass.Report(registry.Warning{
		Code:    diag.NoEffect,
		Param:   param,
		Hint:    "remove " + param,
		Message: fmt.Sprintf("%s = %#v has no effect, since %s", param, value, because),
	})
}
