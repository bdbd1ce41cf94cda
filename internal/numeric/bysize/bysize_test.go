package bysize_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/numeric/bysize"
)

func TestAscendingIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, draw := range map[string]func() float64{
		"equal":     func() float64 { return 3 },
		"whole":     func() float64 { return float64(random.IntN(50)) },
		"wide":      func() float64 { return float64(random.IntN(1 << 16)) },
		"zeros":     func() float64 { return 0 },
		"fractions": random.Float64,
		"any bits":  func() float64 { return math.Float64frombits(random.Uint64N(math.Float64bits(math.Inf(1)))) },
		"apart in the last bits only": func() float64 {
			return float64(random.IntN(3)) * (1 + float64(random.IntN(9))*0x1p-52)
		},
	} {
		for _, n := range []int{0, 1, 2, 3000} {
			keys, want := make([]float64, n), make([]int32, n)
			for i := range keys {
				keys[i], want[i] = draw(), int32(i)
			}
			slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
			assert.Equal(t, want, bysize.Ascending(n, func(i int) float64 { return keys[i] }), "%d keys: %s", n, name)
		}
	}
}

func TestLadderAgreesWithASortedSlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for name, draw := range map[string]func() float64{
		"zeros":     func() float64 { return 0 },
		"whole":     func() float64 { return float64(random.IntN(50)) },
		"fractions": random.Float64,
		"tiny":      func() float64 { return float64(random.IntN(9)) * math.SmallestNonzeroFloat64 },
		"any bits":  func() float64 { return math.Float64frombits(random.Uint64N(math.Float64bits(math.Inf(1)))) },
	} {
		for _, n := range []int{1, 31, 32, 33, 1000} {
			sizes := make([]float64, n)
			for i := range sizes {
				sizes[i] = draw()
			}
			slices.Sort(sizes)
			for _, usualLimit := range []float64{sizes[n/2], math.MaxFloat64} {
				ladder := bysize.NewLadder(n, func(place int) float64 { return sizes[place] }, usualLimit)
				var rebuilt []float64
				for start, end := range ladder.Runs {
					require.True(t, start == 0 || sizes[start-1] < sizes[start], "%d sizes: %s", n, name)
					rebuilt = append(rebuilt, slices.Repeat(sizes[start:start+1], end-start)...)
				}
				require.Equal(t, sizes, rebuilt)
				for place, size := range sizes {
					require.Equal(t, math.Float64bits(size), math.Float64bits(ladder.At(place)), "%d sizes: %s", n, name)
					for _, limit := range []float64{size, math.Nextafter(size, -1), draw(), math.MaxFloat64} {
						want := sort.Search(n, func(i int) bool { return sizes[i] > limit }) - 1
						require.Equal(t, want, ladder.LastAtMost(limit), "%d sizes: %s", n, name)
					}
				}
			}
		}
	}
}

func TestLadderDoesNotCopyMillionsOfDistinctSizes(t *testing.T) {
	const n = 2_000_000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	ladder := bysize.NewLadder(n, func(place int) float64 { return float64(place) }, n)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(n))
	for _, place := range []int{0, 1, 12345, n - 1} {
		assert.Equal(t, place, int(ladder.At(place)))
		assert.Equal(t, place, ladder.LastAtMost(float64(place)+0.5))
	}
}

func TestRemainingFindsTheNearestMemberBelow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 63, 64, 65, 4097} {
		set, removed := bysize.NewRemaining(n), make([]bool, n)
		for _, position := range random.Perm(n) {
			require.True(t, set.Has(position))
			set.Remove(position)
			removed[position] = true
			from := random.IntN(n+1) - 1
			want := from
			for want >= 0 && removed[want] {
				want--
			}
			require.Equal(t, want, set.Floor(from))
			require.False(t, set.Has(position))
		}
	}
}
