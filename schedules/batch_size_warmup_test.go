package schedules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/schedules"
)

func TestStages(t *testing.T) {
	for params, want := range map[string][]struct{ Step, BatchSize int64 }{
		"final_batch_size = 512": {{0, 6}, {333, 174}, {666, 343}, {1000, 512}},
		"final_batch_size = 100, min_batch_size_multiplier = 0.07, num_intervals = 2": {{0, 8}, {1000, 100}},
		"final_batch_size = 2":                         {{0, 1}, {1000, 2}},
		"final_batch_size = 512, warmup_num_steps = 0": {{0, 512}},
		"final_batch_size = 512, num_intervals = 1":    {{0, 6}},
	} {
		s := build(t, "batch_size_warmup.v1", params)
		assert.EqualValues(t, want[len(want)-1].BatchSize, valueAt(t, s, schedules.Progress{Step: 1e9}), params)
		for i, stage := range want {
			assert.EqualValues(t, stage.BatchSize, valueAt(t, s, schedules.Progress{Step: stage.Step}))
			if i > 0 {
				assert.EqualValues(t, want[i-1].BatchSize, valueAt(t, s, schedules.Progress{Step: stage.Step - 1}))
			}
		}
	}
}
