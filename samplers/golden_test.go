package samplers_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

var update = flag.Bool("update", false, "rewrite testdata; a released version's batches must never change")

func assertGolden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name+".txt")
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
	}
	want, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), got)
}

// These samplers have no original, so their own first release is the contract.
func TestGoldenBatchesOfOurOwnSamplers(t *testing.T) {
	for name := range costs {
		var got strings.Builder
		for _, test := range []struct {
			data   string
			sizes  []float64
			params params
		}{
			{"whole", wholeSizes(40), params{"max_tokens": 300}},
			{"fractional", fractionalSizes(40), params{"max_tokens": 250.5, "seed": 7}},
			{"whole", wholeSizes(24), params{"max_tokens": 80, "oversize": "alone", "seed": -3}},
			{"fractional", fractionalSizes(4), params{"max_tokens": 90, "oversize": "skip"}},
		} {
			s := setting{name, test.params}
			for epoch, worldSize := range []int{1, 2, 5} {
				fmt.Fprintf(&got, "# %v, %d %s sizes, epoch %d, %d ranks; a step a line\n", s, len(test.sizes), test.data, epoch, worldSize)
				batches := batchesAt(t, s.prepare(t, dataset(t, test.sizes)), samplers.Position{Epoch: epoch, WorldSize: worldSize})
				for step := range slices.Chunk(batches, worldSize) {
					fmt.Fprintln(&got, step)
				}
			}
		}
		assertGolden(t, name, got.String())
	}
}

// A state holds a digest of its epoch's batches, so this pins larger plans too, and that old checkpoints restore.
// A release wrote the file, so it is never rewritten.
func TestGoldenCursorStates(t *testing.T) {
	file, err := os.ReadFile("testdata/cursors.txt")
	require.NoError(t, err)
	released := strings.Fields(string(file))
	for _, s := range []setting{
		{"token_budget.v1", params{"max_tokens": 1000.5, "max_batch_size": 50}},
		{"packed.v1", params{"max_tokens": 128}},
		{"packed.v1", params{"max_tokens": 2048}},
		{"random.v1", params{"batch_size": 8}},
	} {
		for _, sizes := range [][]float64{wholeSizes(5000), fractionalSizes(5000)} {
			for _, worldSize := range []int{1, 8} {
				prepared := s.prepare(t, withGaps(t, sizes))
				cursor := newCursor(t, prepared, 0, worldSize)
				cursor.Next()
				name, state := released[0], released[1]
				released = released[2:]
				assert.Equal(t, name, s.name)
				assert.Equal(t, state, asReleased(save(t, cursor)))
				assert.Equal(t, save(t, cursor), save(t, restored(t, prepared, 0, worldSize, state)))
			}
		}
	}
	assert.Empty(t, released)
}

// asReleased returns a state without the members that the first release did not write.
func asReleased(state string) string {
	before, _, _ := strings.Cut(state, `,"params":`)
	return before + "}"
}
