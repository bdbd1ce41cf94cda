package stream_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/internal/stream"
)

func shuffled(shuffle func([]int32), count int) []int32 {
	items := stream.Identity(count)
	shuffle(items)
	return items
}

func TestGoldenShufflesOfTheOriginals(t *testing.T) {
	assert.Equal(t, []int32{2, 8, 4, 9, 1, 6, 7, 3, 0, 5}, shuffled(stream.NewNumPy(0).Shuffle, 10))
	assert.Equal(t, []int32{5, 3, 0, 7, 8, 9, 6, 1, 4, 2}, shuffled(stream.NewPython(20).Shuffle, 10))
	assert.Equal(t, []int32{4, 1, 7, 5, 3, 9, 0, 8, 6, 2}, stream.TorchPermutation(10, 0))
}

func TestNumPyDrawsNothingWhereThereIsNoChoice(t *testing.T) {
	random := stream.NewNumPy(0)
	assert.Zero(t, random.Draw(0))
	random.Shuffle(nil)
	random.Shuffle([]int32{7})
	assert.Equal(t, shuffled(stream.NewNumPy(0).Shuffle, 10), shuffled(random.Shuffle, 10))
}
