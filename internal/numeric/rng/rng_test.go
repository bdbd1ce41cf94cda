package rng_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/internal/numeric/rng"
)

func shuffled(shuffle func([]int32), count int) []int32 {
	items := rng.Identity(count)
	shuffle(items)
	return items
}

func TestGoldenShufflesOfTheOriginals(t *testing.T) {
	assert.Equal(t, []int32{2, 8, 4, 9, 1, 6, 7, 3, 0, 5}, shuffled(rng.NewNumPy(0).Shuffle, 10))
	assert.Equal(t, []int32{5, 3, 0, 7, 8, 9, 6, 1, 4, 2}, shuffled(rng.NewPython(20).Shuffle, 10))
	assert.Equal(t, []int32{4, 1, 7, 5, 3, 9, 0, 8, 6, 2}, rng.TorchPermutation(10, 0))
}

func TestNumPyDrawsNothingWhereThereIsNoChoice(t *testing.T) {
	random := rng.NewNumPy(0)
	assert.Zero(t, random.Draw(0))
	random.Shuffle(nil)
	random.Shuffle([]int32{7})
	assert.Equal(t, shuffled(rng.NewNumPy(0).Shuffle, 10), shuffled(random.Shuffle, 10))
}
