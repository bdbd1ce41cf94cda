package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers"
)

func TestGraphRebatchesAllOrNothing(t *testing.T) {
	old := startResumable(t, loadResumable(t))
	old.train(t, 1, 2)
	state := old.save(t)
	changed := loadResumable(t, "sampler.batch_size=1")
	run := startResumable(t, changed)
	fresh := run.save(t)
	require.ErrorIs(t, run.graph.Restore([]byte(state)), samplers.ErrOtherSampler)

	run.cursor.AllowRebatch(nil)
	require.Error(t, run.graph.Restore([]byte(strings.Replace(state, `"samples"`, `"other"`, 1))))
	assert.Equal(t, fresh, run.save(t), "a fault elsewhere leaves the cursor where it was")

	require.NoError(t, run.graph.Restore([]byte(state)))
	assert.Equal(t, 2, run.cursor.Taken())
	assert.Len(t, run.step(t).Batch, 1)
	again := startResumable(t, changed)
	require.NoError(t, again.graph.Restore([]byte(run.save(t))))
	assert.Equal(t, run.train(t, 3, 4, 5), again.train(t, 3, 4, 5))
}
