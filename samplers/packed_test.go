package samplers_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

func packs(t *testing.T, sizes []float64, budget float64, epoch int) (all []string) {
	t.Helper()
	data, err := samplers.NewSizes(sizes)
	require.NoError(t, err)
	plan, err := setting{"packed.v1", params{"max_tokens": budget}}.prepare(t, data).Plan(samplers.Position{Epoch: epoch, WorldSize: 1})
	require.NoError(t, err)
	for _, batch := range plan.All() {
		all = append(all, fmt.Sprint(slices.Sorted(slices.Values(batch))))
	}
	return all
}

func TestPackedTakesAnExactFitOfFractions(t *testing.T) {
	assert.Len(t, packs(t, slices.Repeat([]float64{12.5}, 800), 100, 0), 100)
}

func TestPackedVariesWhereSizesAreDistinctAndTheBudgetTight(t *testing.T) {
	random, sizes := rand.New(rand.NewPCG(1, 2)), make([]float64, 3000)
	for i := range sizes {
		sizes[i] = 1 + 99*random.Float64()
	}
	first, second := packs(t, sizes, 128, 0), packs(t, sizes, 128, 1)
	recurring := slices.DeleteFunc(second, func(pack string) bool { return !slices.Contains(first, pack) })
	assert.Less(t, len(recurring), len(first)/3)
}
