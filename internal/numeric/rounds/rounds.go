// Package rounds draws weighted samples for ever, in rounds of one size. No round has a sample twice, so any
// sampler can cut one into batches. Each round is worked out alone. Users' runs depend on every draw, so all of this is frozen.
//
// A stratum is some samples of equal weight. The strata lie end to end on a line, each as long as the draws that it is due
// in a round. A round lays a comb with one tooth for each unit over the line, and a stratum gives a sample for each tooth
// that meets it. That is Madow's systematic sampling: a stratum gets its due, rounded up or down. The comb's offsets are
// van der Corput's sequence, which fills a unit so evenly that the roundings of many rounds cancel to within a few draws.
//
// A stratum gives its samples in passes, each of which has every sample once.
package rounds

import (
	"math"
	"math/bits"
	"slices"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/rng"
)

// unitBits is the number of bits after the point in a place on the line. There are as many offsets of the comb.
const unitBits = 32

// Most is the number of rounds that a stream has.
const Most = 1 << unitBits

// Strata collects the samples to draw. Its zero value is ready.
type Strata struct {
	samples []int32
	// ends and weights have, for each stratum, where its samples end and what each of them weighs.
	ends    []int32
	weights []float64
}

// Add adds a stratum, whose samples each have a finite weight. One with no weight is never drawn.
func (s *Strata) Add(samples []int32, weight float64) {
	if weight > 0 && len(samples) > 0 {
		s.samples = memory.Append(s.samples, samples...)
		s.ends = memory.Append(s.ends, int32(len(s.samples)))
		s.weights = memory.Append(s.weights, weight)
	}
}

// Samples returns all the samples that can be drawn. The caller must not change the result.
func (s *Strata) Samples() []int32 { return s.samples }

func (s *Strata) samplesOf(stratum int) []int32 {
	if stratum == 0 {
		return s.samples[:s.ends[0]]
	}
	return s.samples[s.ends[stratum-1]:s.ends[stratum]]
}

// Heaviest returns a sample of the greatest weight, and the number of draws in which it is due once.
func (s *Strata) Heaviest() (sample int32, period float64) {
	most := slices.Max(s.weights)
	for i, weight := range s.weights {
		period += float64(weight / most * float64(len(s.samplesOf(i))))
	}
	return s.samplesOf(slices.Index(s.weights, most))[0], period
}

// LargestRound returns the most draws among which no sample is due more than once.
func (s *Strata) LargestRound() int {
	const roundingError = 1e-9
	_, period := s.Heaviest()
	return min(int(period*(1+roundingError)), len(s.samples))
}

// Shuffle gives each stratum the random order that its passes start from. Call it once, after the last [Strata.Add].
func (s *Strata) Shuffle(seed int64) {
	random := rng.NewOwn(seed, -1)
	for i := range s.ends {
		random.Shuffle(s.samplesOf(i))
	}
}

// Stream is the rounds of some strata. It is safe for concurrent use.
type Stream struct {
	strata *Strata
	seed   int64
	key    uint64
	// bounds has the place on the line at which each stratum starts, and then the line's end.
	bounds []uint64
}

// Stream returns the stream whose rounds have a size from 1 to [Strata.LargestRound].
func (s *Strata) Stream(size int, seed int64) *Stream {
	_, period := s.Heaviest()
	most := slices.Max(s.weights)
	bounds := memory.Make[uint64](len(s.ends) + 1)
	lengths := bounds[1:]
	longest := func(stratum int) uint64 { return uint64(len(s.samplesOf(stratum))) << unitBits }
	lacking := int64(size) << unitBits
	for i, weight := range s.weights {
		due := weight / most * float64(len(s.samplesOf(i))) * float64(size) / period
		lengths[i] = min(uint64(math.Ldexp(due, unitBits)), longest(i))
		lacking -= int64(lengths[i])
	}
	// Rounding must neither change the line's length nor make a stratum due more samples than it has.
	for i := range lengths {
		change := max(min(lacking, int64(longest(i)-lengths[i])), -int64(lengths[i]))
		lacking -= change
		lengths[i] += bounds[i] + uint64(change)
	}
	return &Stream{strata: s, seed: seed, key: rng.Word(uint64(seed), 2), bounds: bounds}
}

// Size returns the number of samples in each round.
func (s *Stream) Size() int { return int(s.bounds[len(s.bounds)-1] >> unitBits) }

// Bounds returns numbers that, with the strata's samples and the seed, decide every draw. The caller must not change them.
func (s *Stream) Bounds() []uint64 { return s.bounds }

func (s *Stream) offset(round uint64) uint64 {
	return uint64(bits.Reverse32(uint32(round)) ^ uint32(s.key))
}

// Round returns the samples of a round, in random order.
func (s *Stream) Round(round int) []int32 {
	samples := memory.Make[int32](s.Size())[:0]
	stratum := 0
	for len(samples) < s.Size() {
		tooth := uint64(len(samples))<<unitBits + s.offset(uint64(round))
		passed, _ := slices.BinarySearch(s.bounds[stratum+1:], tooth+1)
		stratum += passed
		if members := s.strata.samplesOf(stratum); len(members) == 1 {
			samples = append(samples, members[0])
			continue
		}
		teeth := (s.bounds[stratum+1]-tooth-1)>>unitBits + 1
		samples = s.appendDraws(samples, stratum, s.drawsBefore(stratum, round), teeth)
	}
	rng.NewOwn(s.seed, round).Shuffle(samples)
	return samples
}

// Drawn tells what the rounds before one have drawn: some samples of one stratum at a time, each of which was drawn so many times.
func (s *Stream) Drawn(round int, tell func(samples []int32, times int64)) {
	for stratum := range s.strata.ends {
		members, draws := s.strata.samplesOf(stratum), s.drawsBefore(stratum, round)
		begun := draws % uint64(len(members))
		tell(members, int64(draws)/int64(len(members)))
		if begun > 0 {
			tell(s.appendDraws(nil, stratum, draws-begun, begun), 1)
		}
	}
}

func (s *Stream) drawsBefore(stratum, round int) uint64 {
	return s.teethBelow(s.bounds[stratum+1], uint64(round)) - s.teethBelow(s.bounds[stratum], uint64(round))
}

// teethBelow counts the teeth that have met the line below a place, in the first rounds.
func (s *Stream) teethBelow(place, rounds uint64) uint64 {
	teeth, fraction := rounds*(place>>unitBits), place%Most
	// Each bit of the number of rounds stands for a block of them, whose offsets are evenly spaced.
	for rounds > 0 {
		spacing := uint64(Most) >> bits.TrailingZeros64(rounds)
		rounds &= rounds - 1
		teeth += (fraction + spacing - 1 - s.offset(rounds)%spacing) / spacing
	}
	return teeth
}

// appendDraws appends some draws of a stratum, from the one with the number first.
//
// A round may hold the end of one pass and the start of the next, and those must have no sample in common. So a
// pass moves each sample only within a block of the stratum's order, and the blocks are as large as that allows.
func (s *Stream) appendDraws(dst []int32, stratum int, first, count uint64) []int32 {
	members := s.strata.samplesOf(stratum)
	size := uint64(len(members))
	mostInRound := (s.bounds[stratum+1] - s.bounds[stratum] + Most - 1) >> unitBits
	blockSize := (size-mostInRound)/2 + 1
	for end := first + count; first < end; {
		passKey := rng.Word(rng.Word(s.key, uint64(stratum)), first/size)
		place := first % size
		// Each pass has its own cuts, so that samples wander from block to block.
		inBlock := (place + passKey%blockSize) % blockSize
		start := place - min(place, inBlock)
		block := members[start:min(place+blockSize-inBlock, size)]
		taken := min(end-first, uint64(len(block))-(place-start))
		dst = appendStrided(dst, block, rng.Word(passKey, start), place-start, taken)
		first += taken
	}
	return dst
}

// appendStrided appends a part of the order that goes round a block at a random stride.
// The block's own order is random, so that is as good as a shuffle, and needs no memory.
func appendStrided(dst, block []int32, key, first, count uint64) []int32 {
	size := uint64(len(block))
	stride := key % size
	for try := uint64(1); greatestDivisor(stride, size) != 1; try++ {
		stride = rng.Word(key, try) % size
	}
	place := (key>>unitBits + first*stride) % size
	for range count {
		dst = append(dst, block[place])
		if place += stride; place >= size {
			place -= size
		}
	}
	return dst
}

func greatestDivisor(a, b uint64) uint64 {
	for a > 0 {
		a, b = b%a, a
	}
	return b
}
