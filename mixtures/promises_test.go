package mixtures_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/mixtures/mixturetest"
)

// oneByOne makes steps the same as positions.
const oneByOne = "steps = 10_000_000_000_000, batch_size = 1"

// recipe is a random mixture. Stage i starts at starts[i], and has a weight for each source.
type recipe struct {
	sizes   []int64
	starts  []int64
	weights [][]float64
}

func randomRecipe(random *rand.Rand, sources, stages int, longestStage int64) recipe {
	var r recipe
	for range sources {
		r.sizes = append(r.sizes, []int64{1, 2, 3, 17, 33, 1025, 1 << 53}[random.IntN(7)])
	}
	var start int64
	for range stages {
		orders := []float64{0, 1, 12}[random.IntN(3)]
		weights := make([]float64, sources)
		for i := range weights {
			if random.IntN(5) > 0 {
				weights[i] = math.Pow(10, -orders*random.Float64())
			}
		}
		weights[random.IntN(sources)] = 1
		r.starts = append(r.starts, start)
		r.weights = append(r.weights, weights)
		start += 1 + random.Int64N(longestStage)
	}
	return r
}

func (r recipe) toml() string {
	var text strings.Builder
	for i, size := range r.sizes {
		fmt.Fprintf(&text, "sources.s%04d = { samples = %d, weight = %v }\n", i, size, r.weights[0][i])
	}
	for stage := 1; stage < len(r.starts); stage++ {
		fmt.Fprintf(&text, "[[data.stages]]\nsteps = %d\n", r.starts[stage])
		for i, weight := range r.weights[stage] {
			fmt.Fprintf(&text, "weights.s%04d = %v\n", i, weight)
		}
	}
	return text.String()
}

// requireShares compares the counts at a position with the ideal shares, which it computes with 200 bits.
func (r recipe) requireShares(t *testing.T, m mixtures.Mixture, position int64) {
	t.Helper()
	number := func() *big.Float { return new(big.Float).SetPrec(200) }
	ideal := make([]big.Float, len(r.sizes))
	allowed := make([]float64, len(r.sizes))
	for stage, start := range r.starts {
		end := position
		if stage+1 < len(r.starts) {
			end = min(position, r.starts[stage+1])
		}
		if end <= start {
			break
		}
		total := number()
		for _, weight := range r.weights[stage] {
			total.Add(total, big.NewFloat(weight))
		}
		perWeight := number().Quo(number().SetInt64(end-start), total)
		for i, weight := range r.weights[stage] {
			if weight > 0 {
				ideal[i].Add(&ideal[i], number().Mul(perWeight, big.NewFloat(weight)))
				allowed[i] += 1.68
			}
		}
	}
	for i, count := range countsAt(t, m, position) {
		if off, _ := number().Sub(number().SetInt64(count), &ideal[i]).Float64(); math.Abs(off) > allowed[i] {
			require.Failf(t, "a share is off", "source %d at position %d, by %v", i, position, off)
		}
	}
}

func TestSharesAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, sources := range []int{1, 2, 3, 5, 10, 37, 100, 1000} {
		for _, stages := range []int{1, 1, 1, 3, min(60, 8000/sources)} {
			r := randomRecipe(random, sources, stages, 1e13/int64(stages))
			m := build(t, oneByOne, r.toml())
			positions := append([]int64{1e13, math.MaxInt64}, r.starts...)
			for range 20 {
				positions = append(positions, int64(math.Pow(10, 13*random.Float64())), random.Int64N(1e13))
			}
			for _, position := range positions {
				r.requireShares(t, m, position)
			}
		}
	}
}

func TestSharesHoldInTheDeepestTree(t *testing.T) {
	fibonacci := []float64{1, 1}
	for i := range 58 {
		fibonacci = append(fibonacci, fibonacci[i]+fibonacci[i+1])
	}
	r := recipe{sizes: slices.Repeat([]int64{9}, 60), starts: []int64{0}, weights: [][]float64{fibonacci}}
	m := build(t, oneByOne, r.toml())
	for position := range int64(2000) {
		r.requireShares(t, m, position)
		r.requireShares(t, m, 1e13+position*7919)
	}
}

func TestATinyWeightIsDrawnWhenItIsDue(t *testing.T) {
	m := build(t, oneByOne, "sources = { a = { samples = 9, weight = 999_999_999_999 }, b = { samples = 1, weight = 1 } }")
	assert.Equal(t, []int64{1e13 - 10, 10}, countsAt(t, m, 1e13))
	assert.Contains(t, samples(t, m, 5e11-2, 4), sample{"b", 0})

	extreme := build(t, oneByOne, "sources = { a = { samples = 9, weight = 1.7e308 }, b = { samples = 9, weight = 1.7e308 }, c = { samples = 9, weight = 5e-324 } }")
	assert.Equal(t, []int64{5e12, 5e12, 0}, countsAt(t, extreme, 1e13))
}

// The kit checks that draws agree with the counts, and that passes are whole. Short stages put many in its first window.
func TestPassesAreWholeAcrossStages(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, shape := range [][2]int{{1, 1}, {2, 40}, {7, 40}, {40, 5}, {1000, 1}} {
		for _, shuffle := range []string{"shuffle = true\n", "shuffle = false\n"} {
			text := shuffle + randomRecipe(random, shape[0], shape[1], 200).toml()
			require.NoError(t, mixturetest.Check(func() (mixtures.Mixture, error) { return tryBuild(oneByOne, text) }), "%v", shape)
		}
	}
}

func TestOneStream(t *testing.T) {
	const a, b = "sources.a = { samples = 50, weight = 1 }\n", "sources.b = { samples = 70, weight = 1 }\n"
	const c = "sources.c = { samples = 5, weight = 0.3 }\n"
	const stage = "stages = [{ samples = 233, weights = { a = 1, c = 2 } }"
	want := samples(t, build(t, plainRun, a+b+c+stage+"]"), 0, 600)

	assert.Equal(t, want, samples(t, build(t, plainRun, c+b+a+stage+"]"), 0, 600), "the order of the keys")
	assert.Equal(t, want, samples(t, build(t, "steps = 9, batch_size = 24", a+b+c+stage+"]"), 0, 600), "the stage starts at 240 in both runs")

	later := samples(t, build(t, plainRun, a+b+c+"sources.aa = { samples = 3, weight = 0 }\n"+stage+", { steps = 50, weights = { aa = 1 } }]"), 0, 600)
	assert.Equal(t, want[:400], later[:400], "a later stage, with a new source")
	assert.Equal(t, "aa", later[400].source)
}

func TestADrawAllocatesNothing(t *testing.T) {
	m := build(t, oneByOne, randomRecipe(rand.New(rand.NewPCG(3, 3)), 100, 5, 1e9).toml())
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for position := range int64(1000) {
			_, _ = m.At(1e12 + position)
		}
	}))
}
