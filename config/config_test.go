package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func TestHasAsksOnlyWhetherAKeyIsThere(t *testing.T) {
	cfg, err := config.Parse("run.toml", []byte("none = '${null}'\ndangling = '${nowhere}'"))
	require.NoError(t, err)
	for path, want := range map[string]bool{"none": true, "dangling": true, "nowhere": false, "none..": false} {
		assert.Equal(t, want, cfg.Has(path), path)
	}
}

func TestRunLengthIsZeroForNoLimitAndFailsOnAnyMistake(t *testing.T) {
	endless, err := config.Parse("run.toml", []byte("steps = -1"), config.StepsAt("steps"))
	require.NoError(t, err)
	steps, err := endless.RunLength()
	require.NoError(t, err)
	assert.Zero(t, steps)

	faulty, err := config.Parse("run.toml", []byte("rate = '${nowhere}'"), config.Steps(7))
	require.NoError(t, err)
	_, err = faulty.RunLength()
	assert.ErrorContains(t, err, "nowhere")
}
