package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func TestAKeyPathLeadsToEveryDefault(t *testing.T) {
	cfg := mainOnly("h = { \"@parts\" = \"holder.v1\", limits = {} }\nalias = \"${h}\"").mustLoad(t)
	for path, want := range map[string]bool{
		"": true, "h.wait": true, "h.limits.low": true, "alias.limits.low": true, "h.rate.scale": true,
		"h.note": false, "h.limits.high": false, "h.wait.x": false, "h..": false,
	} {
		assert.Equal(t, want, cfg.Has(path), path)
	}
	assert.Equal(t, 2, valueAt[int](t, cfg, "h.limits.low"))
}

func TestRunLength(t *testing.T) {
	files := mainOnly("steps = 2e3\nname = \"x\"")
	for want, option := range map[int64]config.Option{0: {}, 50: config.Steps(50), 2000: config.StepsAt("steps")} {
		steps, err := files.mustLoad(t, option).RunLength()
		require.NoError(t, err)
		assert.Equal(t, want, steps)
	}
	for path, code := range map[string]string{"name": "wrong-type", "step": "dangling-reference"} {
		_, err := files.mustLoad(t, config.StepsAt(path)).RunLength()
		oneFault(t, faultsIn(t, err), code)
	}
}
