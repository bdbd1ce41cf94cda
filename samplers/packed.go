package samplers

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/numeric/bysize"
	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/registry"
)

// PackedV1Params are the parameters of [PackedV1].
type PackedV1Params struct {
	MaxTokens float64 `toml:"max_tokens" validate:"finite,gt=0" doc:"The most that a batch's sizes may add up to."`
	Oversize  string  `toml:"oversize" default:"error" validate:"oneof=error skip alone" doc:"What becomes of a sample that is over the budget by itself."`
	Seed      int64   `toml:"seed" default:"0" doc:"Hashed with the epoch to seed it."`
}

// PackedV1 packs sequences end to end. Every sample is used once an epoch,
// packs differ between epochs, and the ranks get like work at each step.
var PackedV1 = registry.Register(Registry, "packed.v1", "Batches of mixed sizes whose sum fills a budget, with no padding.",
	newPacked, registry.Pure(),
	registry.Example("max_tokens = 4096"))

type packed struct{ p PackedV1Params }

func newPacked(p PackedV1Params) (Sampler, error) { return &packed{p}, nil }

func (s *packed) Params() any { return s.p }

// packedPlanner fills packs, which are its batches. It works on places: positions in the order from short to long.
type packedPlanner struct {
	seed     int64
	capacity float64
	sizes    *Sizes
	sorted   []int32        // the sample at each place
	ladder   *bysize.Ladder // the size at each place
	dropped  []Group
	// fewest is the number of packs that the total size needs. No packing can do with fewer.
	fewest int
	// greedy returns the number of packs that a packing with no randomness takes.
	greedy func() int
}

func (s *packed) Prepare(_ context.Context, sizes *Sizes) (Planner, error) {
	kept, dropped, err := withinBudget(sizes, s.p.MaxTokens, s.p.Oversize)
	if err != nil {
		return nil, err
	}
	p := &packedPlanner{seed: s.p.Seed, capacity: s.p.MaxTokens, sizes: sizes, dropped: dropped}
	p.sorted = bysize.Ascending(len(kept), func(i int) float64 { return sizes.first(int(kept[i])) })
	for place, i := range p.sorted {
		p.sorted[place] = kept[i]
	}
	p.ladder = bysize.NewLadder(len(kept), func(place int) float64 { return sizes.first(int(p.sorted[place])) }, p.capacity)
	var total float64
	sumsAreExact := true
	for start, end := range p.ladder.Runs {
		size := p.ladder.At(start)
		for range end - start {
			total += min(size, p.capacity) // A product would round differently.
		}
		// Multiples of 1/1024, such as whole numbers, add up without rounding.
		sumsAreExact = sumsAreExact && 1024*size == math.Trunc(1024*size)
	}
	if !sumsAreExact {
		// A little room is kept free, so that a pack fits in whatever order someone adds its sizes up.
		p.capacity *= 1 - 1e-12
	}
	p.fewest = int(min(math.Ceil(total/p.capacity), float64(len(kept))))
	p.greedy = sync.OnceValue(func() int { return len(p.pack(nil, disorder{}).batches) })
	return p, nil
}

func (p *packedPlanner) TooLarge() []int { return samplesIn(p.dropped) }

func (p *packedPlanner) Layout(epoch Epoch) (Layout, error) {
	random := rng.NewOwn(p.seed, epoch.Number)
	g := p.packAffordably(random, epoch.WorldSize)
	// The packs hold places so far. Samples go into them here.
	sampleAt := p.shuffleEqualSizes(random)
	for i, place := range g.samples {
		g.samples[i] = sampleAt[place]
	}
	p.spreadLightest(g, epoch.WorldSize)
	return g.layout(epoch.WorldSize, random, p.dropped), nil
}

// packAffordably returns the most random packing that costs no more than one extra pack in 700.
func (p *packedPlanner) packAffordably(random *rng.Own, worldSize int) *grouping {
	affordable := func(packs, yardstick int) bool {
		return ceilDiv(packs, worldSize) <= ceilDiv(yardstick+yardstick/700, worldSize)
	}
	for _, d := range []disorder{{mixed: 100, passOver: 7}, {mixed: 25, passOver: 7}, {passOver: 3}} {
		g := p.pack(random, d)
		// The greedy count takes a packing of its own, so it is asked for only if it is needed.
		if affordable(len(g.batches), p.fewest) || affordable(len(g.batches), p.greedy()) {
			return g
		}
	}
	return p.pack(random, disorder{})
}

// shuffleEqualSizes returns the sorted order, in which samples of the same size have changed places at random.
func (p *packedPlanner) shuffleEqualSizes(random *rng.Own) []int32 {
	shuffled := memory.Append(nil, p.sorted...)
	for start, end := range p.ladder.Runs {
		random.Shuffle(shuffled[start:end])
	}
	return shuffled
}

// disorder is how far a packing strays from first-fit decreasing, which always takes the longest sample that fits.
type disorder struct {
	// mixed is the percentage of packs that take random samples for as long as any sample would fit.
	mixed int
	// passOver applies when a pack picks its second sample by size. It is the most
	// samples that fit and that the pack may skip, in favour of a shorter one.
	passOver int
}

// pack returns packs of places. Each starts with the longest sample
// that is left and, disorder aside, is topped up with the longest that fit.
func (p *packedPlanner) pack(random *rng.Own, d disorder) *grouping {
	n := len(p.sorted)
	g := &grouping{samples: memory.Make[int32](n + n/16)[:0], work: p.totalSize} // with room for spreadLightest
	g.reserve(p.fewest + p.fewest/16)
	left := bysize.NewRemaining(n)
	var lottery []int32 // the places in random order, for mixed packs
	if d.mixed > 0 {
		lottery = rng.Identity(n)
		random.Shuffle(lottery)
	}
	for longest := n - 1; longest >= 0; longest = left.Floor(longest) {
		start := len(g.samples)
		room, total := p.capacity, 0.0
		longestSize := p.ladder.At(longest)
		mixed := d.mixed > 0 && random.Below(100) < d.mixed
		passOver := 0
		if d.passOver > 0 {
			passOver = random.Below(d.passOver + 1)
		}
		place := longest
		for place >= 0 {
			left.Remove(place)
			g.samples = append(g.samples, int32(place))
			size := p.ladder.At(place)
			room -= size
			total += size // The capacity less the room would round differently.

			anyWouldFit := room >= longestSize && len(g.samples) < n
			if mixed && anyWouldFit {
				for !left.Has(int(lottery[0])) {
					lottery = lottery[1:]
				}
				place = int(lottery[0])
			} else {
				place = left.Floor(p.ladder.LastAtMost(room))
				for range passOver {
					shorter := left.Floor(place - 1)
					if shorter < 0 {
						break
					}
					place = shorter
				}
			}
			passOver = 0 // Only the pack's second sample may pass others over.
		}
		g.addBatch(newStretch(start, len(g.samples)), total)
	}
	return g
}

func (p *packedPlanner) totalSize(samples []int32) (total float64) {
	for _, sample := range samples {
		total += p.sizes.first(int(sample))
	}
	return total
}

// spreadLightest fills the last step, in which some ranks would have no pack or a very light one. It empties the
// lightest packs into one new pack for each rank: each sample, the longest first, goes to the emptiest new pack.
// If a new pack would overflow, or stay empty, it changes nothing.
func (p *packedPlanner) spreadLightest(g *grouping, worldSize int) {
	var samples []int32
	inLastStep := (len(g.batches)-1)%worldSize + 1
	lightest := g.byWork()[:inLastStep]
	for _, i := range lightest {
		samples = append(samples, g.batches[i].of(g.samples)...)
	}
	slices.SortStableFunc(samples, func(a, b int32) int {
		return cmp.Compare(p.sizes.first(int(b)), p.sizes.first(int(a)))
	})
	if len(samples) < worldSize {
		return
	}
	packs := make([][]int32, worldSize)
	emptiest := make(queue, 0, worldSize) // A pack's priority is its total size.
	for i, sample := range samples {
		pack := queued{index: i}
		if i >= worldSize {
			pack = heap.Pop(&emptiest).(queued)
		}
		pack.priority += p.sizes.first(int(sample))
		if pack.priority > p.capacity {
			return
		}
		packs[pack.index] = append(packs[pack.index], sample)
		heap.Push(&emptiest, pack)
	}
	for i, pack := range packs {
		batch := newStretch(len(g.samples), len(g.samples)+len(pack))
		g.samples = append(g.samples, pack...)
		if i < len(lightest) {
			g.batches[lightest[i]], g.works[lightest[i]] = batch, g.work(pack)
		} else {
			g.addBatch(batch, g.work(pack))
		}
	}
}
