//go:build !race

package samplers_test

import (
	"context"
	"math"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

func TestAnEpochThatCannotFitIsAnError(t *testing.T) {
	var before syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_DATA, &before))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: min(4<<30, before.Cur), Max: before.Max}))
	defer func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &before)) }()
	var now syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_DATA, &now))
	if now.Cur > 4<<30 {
		t.Skip("the limit has no effect here, as under an emulator")
	}

	sizes, err := samplers.EqualSizes(math.MaxInt32)
	require.NoError(t, err)
	for name, p := range map[string]params{
		"sortagrad.v1":      {"batch_size": 32},
		"random.v1":         {"batch_size": 4096},
		"length_grouped.v1": {"batch_size": 32},
		"token_budget.v1":   {"max_tokens": 2000},
		"packed.v1":         {"max_tokens": 2000},
	} {
		sampler, err := samplers.Registry.Build(registry.Default(), name, p)
		require.NoError(t, err)
		prepared, err := samplers.Prepare(context.Background(), sampler, sizes)
		if err == nil {
			_, err = prepared.Plan(samplers.Position{WorldSize: 8})
		}
		assert.ErrorContains(t, err, "not enough memory: the samples need another 8192 MiB", name)
	}
}
