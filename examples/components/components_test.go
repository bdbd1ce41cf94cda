package components_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/testenv"
	"github.com/regimen/regimen/registry"
	_ "github.com/regimen/regimen/schedules"
)

func TestThincsOptimizersAreChecked(t *testing.T) {
	declare := exec.Command(testenv.Tool(t, "python"), "-m", "regimen", "declare", "thinc.api:registry.optimizers")
	declare.Dir = "../../python" // Python finds the package in its working directory.
	declarations, err := declare.Output()
	require.NoError(t, err)
	set := registry.Default().Clone()
	require.NoError(t, config.Declare(set, "thinc.toml", declarations))

	assert.Empty(t, config.Lint([]string{"run.toml"}, config.Components(set), config.Steps(20_000)))

	diagnostics := config.Lint([]string{"run.toml"}, config.Components(set), config.Override("+optimizer.grad_clp=1", "optimizer.use_averages=1"))
	require.Len(t, diagnostics, 2)
	assert.Equal(t, "did you mean grad_clip?", diagnostics[0].Hint)
	assert.Contains(t, diagnostics[1].Message, "must be a boolean")
}
