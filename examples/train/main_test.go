package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheModelFits(t *testing.T) {
	var log strings.Builder
	fitted, err := train(&log, "", 0)
	require.NoError(t, err)
	assert.InDeltaSlice(t, trueWeights[:], fitted.Weights[:], 0.02)
	assert.Regexp(t, `(?s)batch  8 .*rate 0.10000 .*rate 0.05000 .*batch 32`, log.String(), "the batch grows and the rate is cut")
}

func TestAStoppedRunEndsAsAWholeOneDoes(t *testing.T) {
	whole, err := train(io.Discard, "", 0)
	require.NoError(t, err)
	checkpoint := filepath.Join(t.TempDir(), "state.json")
	var log strings.Builder
	var resumed *model
	for _, stopAfter := range []int64{33, 250, 0} {
		resumed, err = train(&log, checkpoint, stopAfter)
		require.NoError(t, err)
	}
	assert.Equal(t, whole, resumed)
	assert.Equal(t, 1, strings.Count(log.String(), "step   20"), "it does not start again")
}
