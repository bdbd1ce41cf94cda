package samplers

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"
	"sort"
	"sync"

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

type packedPlanner struct {
	seed     int64
	capacity float64
	sizes    *Sizes
	sorted   []int32 // from short to long
	// fences make searching sorted quick. Each is the first place of a size, well after the fence before it.
	fences  []fence
	dropped []Group
	// Packs that no packing can do without, and those that the one with no randomness takes.
	fewest int
	greedy func() int
}

type fence struct {
	size  float64
	place int
}

// fenceGap keeps the fences small beside the samples, where every size is another.
const fenceGap = 32

func (s *packed) Prepare(_ context.Context, sizes *Sizes) (Planner, error) {
	kept, dropped, err := withinBudget(sizes, s.p.MaxTokens, s.p.Oversize)
	if err != nil {
		return nil, err
	}
	p := &packedPlanner{seed: s.p.Seed, capacity: s.p.MaxTokens, sizes: sizes, dropped: dropped}
	p.sorted = bysize.Ascending(len(kept), func(i int) float64 { return sizes.first(int(kept[i])) })
	total, previous, exact := 0.0, 0.0, true
	for place, i := range p.sorted {
		p.sorted[place] = kept[i]
		size := p.sizeAt(place)
		total, exact = total+min(size, p.capacity), exact && 1024*size == math.Trunc(1024*size)
		if place == 0 || size != previous && place >= p.fences[len(p.fences)-1].place+fenceGap {
			p.fences = append(p.fences, fence{size, place})
		}
		previous = size
	}
	if !exact { // Sums that round must fit in whatever order someone adds them up.
		p.capacity *= 1 - 1e-12
	}
	p.fewest = int(min(math.Ceil(total/p.capacity), float64(len(kept))))
	p.greedy = sync.OnceValue(func() int { return len(p.pack(nil, disorder{}).batches) })
	return p, nil
}

func (p *packedPlanner) sizeAt(place int) float64 { return p.sizes.first(int(p.sorted[place])) }

func (p *packedPlanner) Layout(epoch Epoch) (Layout, error) {
	random := rng.NewOwn(p.seed, epoch.Number)
	// Randomness may cost one pack in 700. Where it costs more, there is less of it.
	affordable := func(packs, yardstick int) bool {
		return ceilDiv(packs, epoch.WorldSize) <= ceilDiv(yardstick+yardstick/700, epoch.WorldSize)
	}
	var g *grouping
	for _, d := range []disorder{{100, 7}, {25, 7}, {0, 3}, {0, 0}} {
		if g = p.pack(random, d); affordable(len(g.batches), p.fewest) || affordable(len(g.batches), p.greedy()) {
			break
		}
	}
	// Samples of one size take each other's places.
	shuffled := slices.Clone(p.sorted)
	for start, end := 0, 0; start < len(shuffled); start = end {
		for size := p.sizeAt(start); end < len(shuffled) && p.sizeAt(end) == size; {
			end++
		}
		random.Shuffle(shuffled[start:end])
	}
	for i, place := range g.samples {
		g.samples[i] = shuffled[place]
	}
	p.spreadLightest(g, epoch.WorldSize)
	return g.layout(epoch.WorldSize, random, p.dropped), nil
}

// disorder is how far a packing strays from first-fit decreasing.
type disorder struct {
	// mixed is the percentage of packs that take random samples, while any would fit.
	mixed int
	// passOver is the most samples that a pack passes over, if its second one is to be the longest that fits.
	passOver int
}

// pack returns packs of places in the sorted order. Each starts with the
// longest sample left, and is topped up with the longest that fit.
func (p *packedPlanner) pack(random *rng.Own, d disorder) *grouping {
	n := len(p.sorted)
	g := &grouping{samples: make([]int32, 0, n+n/16), work: p.totalSize} // with room for spreadLightest
	left := bysize.NewRemaining(n)
	var lottery []int32
	if d.mixed > 0 {
		lottery = rng.Identity(n)
		random.Shuffle(lottery)
	}
	for longest := n - 1; longest >= 0; longest = left.Floor(longest) {
		start, room, longestSize := len(g.samples), p.capacity, p.sizeAt(longest)
		mixed, passOver := d.mixed > 0 && random.Below(100) < d.mixed, 0
		if d.passOver > 0 {
			passOver = random.Below(d.passOver + 1)
		}
		for place := longest; place >= 0; passOver = 0 {
			left.Remove(place)
			g.samples, room = append(g.samples, int32(place)), room-p.sizeAt(place)
			if mixed && room >= longestSize && len(g.samples) < n {
				for !left.Has(int(lottery[0])) {
					lottery = lottery[1:]
				}
				place = int(lottery[0])
				continue
			}
			for place = left.Floor(p.lastThatFits(room)); passOver > 0 && left.Floor(place-1) >= 0; passOver-- {
				place = left.Floor(place - 1)
			}
		}
		g.batches = append(g.batches, stretch{int32(start), int32(len(g.samples))})
	}
	return g
}

// lastThatFits returns the last place in the sorted order whose size is at most room, or -1.
func (p *packedPlanner) lastThatFits(room float64) int {
	next := sort.Search(len(p.fences), func(i int) bool { return p.fences[i].size > room })
	if next == 0 {
		return -1
	}
	start, end := p.fences[next-1].place, len(p.sorted)
	if next < len(p.fences) {
		end = p.fences[next].place
	}
	if p.sizeAt(end-1) <= room {
		return end - 1
	}
	return start + sort.Search(end-start, func(i int) bool { return p.sizeAt(start+i) > room }) - 1
}

func (p *packedPlanner) totalSize(samples []int32) (total float64) {
	for _, sample := range samples {
		total += p.sizes.first(int(sample))
	}
	return total
}

// spreadLightest makes a whole step of like packs from the lightest ones, which would leave
// ranks idle. It gives each sample, the longest first, to the emptiest, and gives up if one overflows.
func (p *packedPlanner) spreadLightest(g *grouping, worldSize int) {
	var samples []int32
	lightest := g.byWork()[:(len(g.batches)-1)%worldSize+1]
	for _, i := range lightest {
		samples = append(samples, g.batches[i].of(g.samples)...)
	}
	slices.SortStableFunc(samples, func(a, b int32) int { return cmp.Compare(p.sizes.first(int(b)), p.sizes.first(int(a))) })
	if len(samples) < worldSize {
		return
	}
	packs, emptiest := make([][]int32, worldSize), make(queue, 0, worldSize)
	for i, sample := range samples {
		pack := queued{index: i}
		if i >= worldSize {
			pack = heap.Pop(&emptiest).(queued)
		}
		if pack.priority += p.sizes.first(int(sample)); pack.priority > p.capacity {
			return
		}
		packs[pack.index] = append(packs[pack.index], sample)
		heap.Push(&emptiest, pack)
	}
	for i, pack := range packs {
		batch := stretch{int32(len(g.samples)), int32(len(g.samples) + len(pack))}
		if g.samples = append(g.samples, pack...); i < len(lightest) {
			g.batches[lightest[i]] = batch
		} else {
			g.batches = append(g.batches, batch)
		}
	}
}
