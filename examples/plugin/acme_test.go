package acme_test

import (
	"testing"

	"example.com/acme"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/samplers/samplertest"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/scheduletest"
)

func TestBackoffKeepsThePromises(t *testing.T) {
	require.NoError(t, scheduletest.Check(func() (schedules.Schedule, error) {
		params := acme.BackoffV1.Defaults()
		params.Schedule, _ = schedules.ConstantV1.New(schedules.ConstantV1Params{Rate: 0.1})
		return acme.BackoffV1.New(params)
	}))
}

func TestLongestFirstKeepsThePromises(t *testing.T) {
	sampler, err := acme.LongestFirstV1.New(acme.LongestFirstV1Params{BatchSize: 4})
	require.NoError(t, err)
	require.NoError(t, samplertest.Check(sampler))
}

func TestARunResumesWithItsBackoff(t *testing.T) {
	cfg, err := config.Load("run.toml")
	require.NoError(t, err)
	var first, second acme.Optimizer
	saved, err := cfg.ResolveAt("optimizer", &first)
	require.NoError(t, err)
	restored, err := cfg.ResolveAt("optimizer", &second)
	require.NoError(t, err)
	for step, loss := range []float64{1, 5} {
		require.NoError(t, first.Step(schedules.Progress{Step: 10}.WithScore(int64(step), loss), nil, nil))
	}
	state, err := saved.Save()
	require.NoError(t, err)
	require.NoError(t, restored.Restore(state))

	weights := []float64{0}
	require.NoError(t, second.Step(schedules.Progress{Step: 10}, weights, []float64{1}))
	assert.InDelta(t, -0.05, weights[0], 1e-12, "the spike has halved the rate")
}
