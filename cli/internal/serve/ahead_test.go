package serve

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABlockEndsBeforeAStepThatFails(t *testing.T) {
	at := func(step int64) (int64, error) {
		switch step {
		case 3:
			return 0, errors.New("no value")
		case 6:
			panic("a plugin's bug")
		}
		return step, nil
	}
	for start, want := range map[int64][]int64{0: {0, 1, 2}, 4: {4, 5}, 7: {7, 8, 9, 10}, math.MaxInt64: {math.MaxInt64}} {
		got, err := fetchAhead(stepRange{Start: start, Count: 4}, at)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := fetchAhead(stepRange{Start: 3, Count: 4}, at)
	require.EqualError(t, err, "no value")
	assert.Panics(t, func() { _, _ = fetchAhead(stepRange{Start: 6, Count: 4}, at) })
	_, err = fetchAhead(stepRange{Count: math.MaxInt64}, at)
	assert.ErrorContains(t, err, "a block must have 1 to 65536 steps")
}
