package bysize_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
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
