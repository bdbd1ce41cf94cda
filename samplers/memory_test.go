package samplers_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/samplers"
)

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func TestLimitOfMemoryForTenMillionSamples(t *testing.T) {
	if testing.Short() {
		t.Skip("plans ten million samples")
	}
	const count = 10_000_000
	empty := liveHeap()
	data := dataset(t, fractionalSizes(count))
	for _, s := range []setting{
		{"sortagrad.v1", params{"batch_size": 32}},
		{"bucket.v1", params{"max_pixel_nums": 2000, "oversize": "skip", "seps": []int{10}}},
		{"random.v1", params{"batch_size": 32}},
		{"length_grouped.v1", params{"batch_size": 32}},
		{"token_budget.v1", params{"max_tokens": 2000}},
		{"packed.v1", params{"max_tokens": 2000}},
	} {
		t.Run(s.name, func(t *testing.T) {
			prepared := s.prepare(t, data)
			var perSample []float64
			for _, worldSize := range []int{8, 4096} {
				plan := planAt(t, prepared, samplers.Position{Epoch: 1, WorldSize: worldSize})
				perSample = append(perSample, (liveHeap()-empty)/count)
				assert.NotEmpty(t, plan.Batch(plan.Len()-1))
			}
			runtime.KeepAlive(prepared)
			t.Logf("bytes a sample, with the sizes, on 8 and 4,096 ranks: %.1f", perSample)
			assert.LessOrEqual(t, max(perSample[0], perSample[1]), 40.0)
			assert.Less(t, perSample[1], perSample[0]+2, "memory grows with the ranks")
		})
	}
}
