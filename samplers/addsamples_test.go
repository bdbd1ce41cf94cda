package samplers_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/samplers"
)

func TestAddSamplesRefusesWhatAddRefuses(t *testing.T) {
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		var builder samplers.SizesBuilder
		assert.ErrorContains(t, builder.AddSamples([]float64{1, 2, bad, 3}), "sample 2 has the size")
	}
	var builder samplers.SizesBuilder
	assert.NoError(t, builder.Add(1, 2))
	assert.ErrorContains(t, builder.AddSamples([]float64{3}), "those before it have 2")
}
