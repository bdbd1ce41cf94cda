package samplers_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

func TestABucketIsLeftOutOnlyOnRequest(t *testing.T) {
	data := dataset(t, []float64{1, 2, 51, 52, 95})
	for _, test := range []struct {
		params  params
		refusal string
		dropped []int
	}{
		{params{"max_pixel_nums": 70}, "sample 4 .* over max_pixel_nums.*oversize", []int{4}},
		{params{"max_pixel_nums": 70, "min_batch_size": 2}, "sample 2 .* over max_pixel_nums", []int{2, 3, 4}},
		{params{"max_pixel_nums": 70, "fix_batch_size": 2}, "sample 2 .* over max_pixel_nums", []int{2, 3, 4}},
		{params{"fix_batch_size": 2, "oversize": "error"}, "sample 4 .* than fix_batch_size.*oversize", []int{4}},
		{params{"fix_batch_size": 2, "min_batch_size": 2}, "", []int{4}},
	} {
		s := setting{"bucket.v1", maps.Clone(test.params)}
		s.params["seps"] = []int{10}
		if test.refusal != "" {
			_, err := samplers.Prepare(t.Context(), s.build(t), data)
			require.Error(t, err, s)
			assert.Regexp(t, test.refusal, err.Error())
			s.params["oversize"] = "skip"
		}
		plan := planAt(t, s.prepare(t, data), samplers.Position{WorldSize: 1})
		assert.ElementsMatch(t, test.dropped, samplesOf(plan.Dropped()), s)
	}
}

func TestTheRestOfAnEpochMayHaveASmallBucket(t *testing.T) {
	data := dataset(t, []float64{1, 1, 1, 1})
	state := stateAfter(t, inOrderBy(3).prepare(t, data), 1, 1)
	prepared := setting{"bucket.v1", params{"fix_batch_size": 2, "seps": []int{10}}}.prepare(t, data)
	assert.Equal(t, [][]int{{3}}, drain(rebatched(t, prepared, 0, 1, state, nil)))
}
