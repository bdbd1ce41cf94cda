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

func TestResumingDeliversWhatWasOwed(t *testing.T) {
	worldSizes := []int{1, 2, 3, 4, 7, 16}
	for i, s := range settings(t) {
		random := rand.New(rand.NewPCG(3, uint64(i)))
		for range 12 {
			count := 1 + random.IntN(150)
			prepared := s.prepare(t, withGaps(t, wholeSizes(count)))
			at := samplers.Position{Epoch: random.IntN(3), WorldSize: worldSizes[random.IntN(len(worldSizes))]}
			batches := batchesAt(t, prepared, at)
			for range 4 {
				// The lesser of two draws leaves something for the later legs.
				steps, before := len(batches)/at.WorldSize, planAt(t, prepared, at)
				leg := samplers.Leg{WorldSize: at.WorldSize, Batches: min(random.IntN(steps+1), random.IntN(steps+1))}
				owed := batches[leg.Batches*leg.WorldSize:]
				at.Done, at.WorldSize = append(at.Done, leg), worldSizes[random.IntN(len(worldSizes))]
				batches = batchesAt(t, prepared, at)

				where, after := fmt.Sprintf("%v, %d samples, %+v", s, count, at), planAt(t, prepared, at)
				repeats := requireRedealt(t, owed, batches, at.WorldSize, where)
				require.Equal(t, sorted(samplesOf(before.Repeated()), repeats), sorted(samplesOf(after.Repeated())), where)
				require.Equal(t, before.Dropped(), after.Dropped(), where)
			}
		}
	}
}

// requireRedealt requires that got is owed, in order, with no more splitting and repeating than the ranks need. It returns the repeats.
func requireRedealt(t *testing.T, owed, got [][]int, worldSize int, where string) (repeats []int) {
	t.Helper()
	extra := (worldSize - len(owed)%worldSize) % worldSize
	require.Len(t, got, len(owed)+extra, where)
	samples, next := slices.Concat(owed...), 0
	for i, batch := range owed {
		var joined []int
		first := next
		for ; len(joined) < len(batch); next++ {
			require.NotEmpty(t, got[next], where)
			joined = append(joined, got[next]...)
		}
		require.Equal(t, batch, joined, where)
		if later := owed[i+1:]; next-first > 1 && len(later) >= worldSize {
			require.Less(t, len(slices.Concat(later...))-len(later), extra, "batch %d is split where later ones would do: %s", i, where)
		}
	}
	repeats = slices.Concat(got[next:]...)
	require.Len(t, repeats, max(0, len(got)-len(samples)), where)
	require.Subset(t, samples, repeats, where)
	return repeats
}

func TestResumingSplitsBeforeItRepeats(t *testing.T) {
	prepared := inOrder.prepare(t, dataset(t, wholeSizes(8)))
	for worldSize, want := range map[int][][]int{
		1: {{2, 3}, {4, 5}, {6, 7}},
		2: {{2, 3}, {4, 5}, {6}, {7}},
		5: {{2, 3}, {4}, {5}, {6}, {7}},
		8: {{2}, {3}, {4}, {5}, {6}, {7}, {2}, {3}},
	} {
		assert.Equal(t, want, batchesAt(t, prepared, samplers.Position{WorldSize: worldSize, Done: []samplers.Leg{{WorldSize: 1, Batches: 1}}}))
	}
}

func TestLegsOnOneNumberOfRanksAddUp(t *testing.T) {
	prepared := inOrder.prepare(t, dataset(t, wholeSizes(101)))
	onTwo := samplers.Leg{WorldSize: 2, Batches: 1}
	onThree := samplers.Leg{WorldSize: 3, Batches: 2}
	many := samplers.Position{WorldSize: 3, Done: []samplers.Leg{onTwo, onTwo, onTwo, onThree, onThree}}
	few := samplers.Position{WorldSize: 3, Done: []samplers.Leg{{WorldSize: 2, Batches: 3}, {WorldSize: 3, Batches: 4}}}
	assert.Equal(t, batchesAt(t, prepared, few), batchesAt(t, prepared, many))

	_, err := prepared.Plan(samplers.Position{WorldSize: 2, Done: []samplers.Leg{onTwo, onTwo, {WorldSize: 2, Batches: 25}}})
	assert.ErrorContains(t, err, "leg 3 took 25 batches on each of 2 ranks, but the epoch had 24 left")
}
