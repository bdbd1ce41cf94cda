package mixtures_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/mixtures"
)

func single(t *testing.T, size int64) mixtures.Mixture {
	t.Helper()
	return build(t, plainRun, fmt.Sprintf("sources.a.samples = %d", size))
}

func indices(t *testing.T, m mixtures.Mixture, start, count int64) []int64 {
	t.Helper()
	all := make([]int64, count)
	for i := range count {
		draw, err := m.At(start + i)
		if err != nil {
			t.Fatal(err)
		}
		all[i] = draw.Index
	}
	return all
}

func TestAPassIsAPermutationAtEverySize(t *testing.T) {
	var sizes []int64
	for size := range int64(70) {
		sizes = append(sizes, size+1)
	}
	for width := 7; width <= 53; width++ {
		power := int64(1) << width
		sizes = append(sizes, power-1, power, min(power+1, 1<<53))
	}
	for _, size := range sizes {
		m := single(t, size)
		count := size
		if size > 1<<16+1 { // Only the end of so long a pass is read.
			count = 2000
		}
		for _, pass := range []int64{0, 1000} {
			got := indices(t, m, (pass+1)*size-count, count)
			slices.Sort(got)
			require.Len(t, slices.Compact(slices.Clone(got)), int(count), "size %d repeats an index", size)
			require.GreaterOrEqual(t, got[0], int64(0))
			require.Less(t, got[count-1], size)
			require.Greater(t, float64(got[count-1]+1), 0.99*float64(size), "size %d leaves out its top", size)
		}
	}
}

func TestPassesDifferWhereTheyCan(t *testing.T) {
	for size, orders := range map[int64]int64{1: 1, 2: 2, 3: 6, 4: 24, 5: 120, 7: 5040, 20: 2000, 21: 2000, 33: 2000} {
		m := single(t, size)
		seen := map[string]bool{}
		for pass := range orders {
			seen[fmt.Sprint(indices(t, m, (pass+5)*size, size))] = true
		}
		assert.Len(t, seen, int(orders), "size %d", size)
	}
}

func TestAnOrderDependsOnTheSeedAndTheNameAlone(t *testing.T) {
	order := func(params string) []int64 { return indices(t, build(t, plainRun, params), 0, 100) }
	want := order("sources.a.samples = 100")
	assert.NotEqual(t, want, order("sources.b.samples = 100"))
	assert.NotEqual(t, want, order("sources.a.samples = 100\nseed = 1"))
	assert.True(t, slices.IsSorted(order("sources.a.samples = 100\nshuffle = false")))

	var among []int64
	for _, s := range samples(t, build(t, plainRun, "sources = { A.samples = 300, a.samples = 100 }"), 0, 400) {
		if s.source == "a" {
			among = append(among, s.index)
		}
	}
	assert.Equal(t, want, among)
}

// requireUniform is a chi-squared test, at five standard deviations.
func requireUniform(t *testing.T, cells []float64, what string) {
	t.Helper()
	var total, chi float64
	for _, count := range cells {
		total += count
	}
	expected := total / float64(len(cells))
	for _, count := range cells {
		chi += (count - expected) * (count - expected) / expected
	}
	freedom := float64(len(cells) - 1)
	require.InDelta(t, freedom, chi, 5*math.Sqrt(2*freedom), what)
}

func TestPassesLookRandom(t *testing.T) {
	// Over many passes, each pair of samples is as likely as any other to come first.
	for _, size := range []int64{12, 20, 21, 32, 33} {
		m := single(t, size)
		pairs := make([]float64, size*(size-1))
		for pass := range int64(100_000) {
			first := indices(t, m, pass*size, 2)
			distance := (first[1] - first[0] + size) % size
			pairs[first[0]*(size-1)+distance-1]++
		}
		requireUniform(t, pairs, fmt.Sprint("the first pairs at size ", size))
	}
	// Within one pass, neither the top nor the bottom of an index tells anything about the next index.
	for _, size := range []int64{1<<20 + 1, 1e9, 1<<52 + 1, 1 << 53} {
		got := indices(t, single(t, size), 0, 50_000)
		tops, bottoms := make([]float64, 256), make([]float64, 256)
		for i := 0; i < len(got); i += 2 {
			tops[got[i]*16/size*16+got[i+1]*16/size]++
			bottoms[got[i]%16*16+got[i+1]%16]++
		}
		requireUniform(t, tops, fmt.Sprint("the tops at size ", size))
		requireUniform(t, bottoms, fmt.Sprint("the bottoms at size ", size))
	}
}
