package pymath_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/numeric/pymath"
)

// precisePow multiplies in so many bits that only the last rounding shows.
func precisePow(x float64, n int) float64 {
	result, square := big.NewFloat(1).SetPrec(512), big.NewFloat(x).SetPrec(512)
	for bits := max(n, -n); bits > 0; bits >>= 1 {
		if bits&1 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if n < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	power, _ := result.Float64()
	return power
}

func TestSmallWholePowersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		x, n := 20*random.Float64()-10, random.IntN(129)-64
		require.Equal(t, precisePow(x, n), pymath.Pow(x, float64(n)), "%v ** %d", x, n)
	}
}

func TestLargePowersDoNotDrift(t *testing.T) {
	for _, x := range []float64{1.0000001, 0.9999999, 1.00001} {
		assert.InEpsilon(t, precisePow(x, 5e7), pymath.Pow(x, 5e7), 1e-12)
	}
}

func TestSpecialPowers(t *testing.T) {
	for _, c := range [][3]float64{
		{0, 0, 1}, {0, 3, 0}, {0, 0.3, 0}, {0, 100, 0}, {1, 1e300, 1}, {4, 1.5, 8}, {2, 0.5, math.Sqrt2},
		{1e200, 1, 1e200}, {1e200, 2, math.Inf(1)}, {1e200, -2, 0}, {1e-200, 2, 0}, {1e-200, -2, math.Inf(1)},
	} {
		assert.Equal(t, c[2], pymath.Pow(c[0], c[1]), "%v ** %v", c[0], c[1])
	}
	assert.True(t, math.IsNaN(pymath.Pow(-8, 0.5)))
}

func TestDivisionFloorsAsPythonDoes(t *testing.T) {
	for _, c := range [][4]float64{
		{7, 2, 3, 1}, {-7, 2, -4, 1}, {7, -2, -4, -1}, {-7, -2, 3, -1}, {6, 2, 3, 0}, {1, 0.1, 9, 0.09999999999999995},
	} {
		quotient, remainder := pymath.DivMod(c[0], c[1])
		assert.Equal(t, c[2:], []float64{quotient, remainder}, "divmod(%v, %v)", c[0], c[1])
		assert.Equal(t, c[2], pymath.FloorDiv(c[0], c[1]), "%v // %v", c[0], c[1])
	}
}
