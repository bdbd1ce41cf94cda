package samplers_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

func TestNoRepeatsKeepsEachFirstUse(t *testing.T) {
	emptied := 0
	for i, s := range settings(t) {
		random := rand.New(rand.NewPCG(6, uint64(i)))
		for range 25 {
			prepared := s.prepare(t, withGaps(t, wholeSizes(1+random.IntN(60))))
			at := samplers.Position{Epoch: random.IntN(3), WorldSize: 1 + random.IntN(9)}
			used := map[int]bool{}
			for range random.IntN(3) {
				batches := batchesAt(t, prepared, at)
				leg := samplers.Leg{WorldSize: at.WorldSize, Batches: random.IntN(len(batches)/at.WorldSize + 1)}
				for _, sample := range sorted(batches[:leg.Batches*leg.WorldSize]...) {
					used[sample] = true
				}
				at.Done = append(at.Done, leg)
				at.WorldSize = 1 + random.IntN(9)
			}
			want := make([][][]int, at.WorldSize)
			var batchCount, sampleCount, most int
			for number, batch := range batchesAt(t, prepared, at) {
				var kept []int
				for _, sample := range batch {
					if !used[sample] {
						kept = append(kept, sample)
					}
					used[sample] = true
				}
				if kept == nil {
					emptied++
					continue
				}
				rank := number % at.WorldSize
				want[rank] = append(want[rank], kept)
				batchCount++
				sampleCount += len(kept)
				most = max(most, len(want[rank]))
			}
			dropped := planAt(t, prepared, at).Dropped()
			at.NoRepeats = true
			for at.Rank = range at.WorldSize {
				where := fmt.Sprintf("%v at %+v", s, at)
				plan := planAt(t, prepared, at)
				var got [][]int
				for _, batch := range plan.All() {
					got = append(got, batch)
				}
				require.Equal(t, want[at.Rank], got, where)
				cursor, err := prepared.Cursor(at)
				require.NoError(t, err)
				require.Equal(t, got, drain(cursor), where)
				stats := plan.Stats()
				require.Equal(t, []int{batchCount, sampleCount, most, 0}, []int{stats.Batches, stats.Samples, stats.BatchesPerRank, stats.Repeated}, where)
				require.Equal(t, dropped, plan.Dropped(), where)
			}
		}
	}
	assert.Positive(t, emptied)
}

func TestACursorWithoutRepeats(t *testing.T) {
	prepared := inOrderBy(2).prepare(t, dataset(t, wholeSizes(5)))
	cursor, err := prepared.Cursor(samplers.Position{Rank: 1, WorldSize: 2, NoRepeats: true})
	require.NoError(t, err)
	require.NoError(t, cursor.NextEpoch())
	assert.Equal(t, [][]int{{1, 3}}, drain(cursor))
	_, err = cursor.SaveState()
	assert.ErrorContains(t, err, "cannot be saved")

	commit, err := cursor.PrepareRestore([]byte(stateAfter(t, prepared, 2, 1)))
	require.NoError(t, err)
	commit()
	assert.Empty(t, drain(cursor), "the rank's last batch repeats a sample of the earlier leg")
}
