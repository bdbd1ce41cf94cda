package acme_test

import (
	"slices"
	"testing"

	"example.com/acme"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
	"github.com/regimen/regimen/schedules/scheduletest"
)

// These tests show that the library treats a plugin's components as it does its own.

func slowWave() (schedules.Schedule, error) {
	wave, err := acme.AlternateV1.New(acme.AlternateV1Params{High: 1, Steps: 10})
	if err != nil {
		return nil, err
	}
	return acme.SlowV1.New(acme.SlowV1Params{Schedule: wave, Times: 4})
}

func backoffOfSlowWave(t *testing.T) schedules.Schedule {
	t.Helper()
	inner, err := slowWave()
	require.NoError(t, err)
	backoff, err := acme.BackoffV1.New(acme.BackoffV1Params{Schedule: inner, Spike: 2, Factor: 0.5})
	require.NoError(t, err)
	return backoff
}

func TestASlowWaveKeepsThePromises(t *testing.T) {
	require.NoError(t, scheduletest.Check(slowWave))
}

func TestEventsAndWavesShowThroughWrappers(t *testing.T) {
	backoff := backoffOfSlowWave(t)
	assert.Len(t, slices.Collect(registry.Walk(backoff)), 3)
	assert.True(t, schedules.HasWave(backoff))
	assert.Equal(t, []schedules.Event{{Step: 40, What: "the first low phase begins"}}, schedules.Events(backoff))
}

func TestStateIsFoundAcrossPluginsAndBuiltIns(t *testing.T) {
	clamp, err := schedules.ClampV1.New(schedules.ClampV1Params{Schedule: backoffOfSlowWave(t), Min: new(1.0)})
	require.NoError(t, err)
	_, err = acme.SlowV1.New(acme.SlowV1Params{Schedule: clamp, Times: 2})
	assert.ErrorContains(t, err, "it gets no scores")
	_, err = samplers.RandomV1.New(samplers.RandomV1Params{BatchSize: clamp})
	assert.ErrorContains(t, err, "must be stateless")
}

func TestAReplayHandsThePluginEveryScore(t *testing.T) {
	losses := []schedules.Score{{Step: 100, Value: 1}, {Step: 200, Value: 5}, {Step: 300, Value: 20}}
	replay, err := schedules.NewReplay(backoffOfSlowWave(t), losses)
	require.NoError(t, err)
	rate, err := replay.AdvanceTo(800)
	require.NoError(t, err)
	assert.Equal(t, 0.25, rate)
}

func TestARampLeapsThroughThePluginsCalculator(t *testing.T) {
	calculator, err := acme.TwoSizesV1.New(acme.TwoSizesV1Params{MicroBatchSize: 8, DoubleAt: 8e12})
	require.NoError(t, err)
	ramp := microbatches.NewRamp(calculator, 0, 0)
	require.Equal(t, int64(1e12), ramp.NextChange())
	batch, err := ramp.AdvanceTo(2e12)
	require.NoError(t, err)
	assert.Equal(t, int64(16), batch.RunningSize)
	assert.Equal(t, int64(24e12), ramp.Consumed())
}
