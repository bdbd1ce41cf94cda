package samplers_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

func TestSizesRefuseWhatIsNoSize(t *testing.T) {
	for _, size := range []float64{-1, math.NaN(), math.Inf(1)} {
		_, err := samplers.NewSizes([]float64{1, size})
		assert.ErrorContains(t, err, "sample 1 has the size")
	}
	_, err := samplers.NewSizes(nil)
	assert.ErrorContains(t, err, "no samples")
	_, err = samplers.EqualSizes(0)
	assert.ErrorContains(t, err, "must be from 1")

	var builder samplers.SizesBuilder
	builder.Skip("unwanted")
	_, err = builder.Build()
	assert.ErrorContains(t, err, "all 1 are left out (unwanted)")
	assert.ErrorContains(t, builder.Add(), "sample 0 has no size")
	require.NoError(t, builder.Add(1, 2))
	assert.ErrorContains(t, builder.Add(1), "sample 1 has 1 sizes, but those before it have 2")
}

func TestSizesKeepValuesAndIndicesAcrossChunks(t *testing.T) {
	const count = 100_000
	var builder samplers.SizesBuilder
	builder.Skip("unwanted")
	for i := 1.0; i <= count; i++ {
		require.NoError(t, builder.Add(i, 2*i, 3*i))
	}
	sizes, err := builder.Build()
	require.NoError(t, err)
	require.Equal(t, []int{count, 3}, []int{sizes.Len(), sizes.Dims()})
	for sample := range count {
		if sizes.Index(sample) != sample+1 || sizes.Size(sample, sample%3) != float64((sample+1)*(sample%3+1)) {
			t.Fatalf("sample %d has another index or size than it was given", sample)
		}
	}
}

func TestSortingIsStableAndTakesNegativeZeroForZero(t *testing.T) {
	prepared := setting{"sortagrad.v1", params{"batch_size": 9}}.prepare(t, dataset(t, []float64{2, 0, 1, math.Copysign(0, -1), 2, 0}))
	assert.Equal(t, [][]int{{1, 3, 5, 2, 0, 4}}, batchesAt(t, prepared, samplers.Position{WorldSize: 1}))
}
