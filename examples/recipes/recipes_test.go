package recipes_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

func TestRecipes(t *testing.T) {
	binary := testenv.Binary(t)
	recipes, err := filepath.Glob("*.toml")
	require.NoError(t, err)
	require.Len(t, recipes, 4)
	for _, recipe := range recipes {
		t.Run(recipe+" lints clean", func(t *testing.T) {
			out, err := exec.Command(binary, "lint", "--strict", recipe).CombinedOutput()
			assert.NoError(t, err)
			assert.Empty(t, string(out))
		})
	}
	t.Run("BLOOM has the steps of its training log", func(t *testing.T) {
		out, err := exec.Command(binary, "plan", "bloom-176b.toml").CombinedOutput()
		require.NoError(t, err, string(out))
		assert.Regexp(t, `^steps +115,311\n`, string(out))
	})
}
