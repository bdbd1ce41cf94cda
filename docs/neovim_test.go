package docs_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

// neovimSetUp returns the lines that the page tells users to put in their init.lua.
func neovimSetUp(t *testing.T) string {
	t.Helper()
	var blocks []string
	for _, match := range fence.FindAllStringSubmatch(read(t, "reference/editor.md"), -1) {
		if match[1] == "lua" {
			blocks = append(blocks, match[3])
		}
	}
	require.Len(t, blocks, 1)
	return blocks[0]
}

// Each file in testdata/neovim/features tries one feature of the language server through Neovim's own client.
func TestTheLanguageServerInNeovim(t *testing.T) {
	neovim := testenv.Neovim(t)
	binary := testenv.Binary(t)
	scripts, err := filepath.Abs("testdata/neovim")
	require.NoError(t, err)
	features, err := filepath.Glob(filepath.Join(scripts, "features", "*.lua"))
	require.NoError(t, err)
	require.NotEmpty(t, features)
	initFile := filepath.Join(t.TempDir(), "init.lua")
	require.NoError(t, os.WriteFile(initFile, []byte(neovimSetUp(t)), 0o600))

	for _, feature := range features {
		for _, encoding := range []string{"utf-8", "utf-16"} {
			t.Run(strings.TrimSuffix(filepath.Base(feature), ".lua")+"/"+encoding, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
				defer cancel()
				editor := exec.CommandContext(ctx, neovim, "--headless", "-u", initFile, "-S", "run.lua")
				editor.Dir = scripts
				editor.Env = []string{
					"PATH=" + filepath.Dir(binary),
					"HOME=" + t.TempDir(),
					"TMPDIR=" + t.TempDir(),
					"FEATURE=" + feature,
					"ENCODING=" + encoding,
					"TOKEN=a7c1e9secret",
				}
				out, err := editor.CombinedOutput()
				require.NoError(t, err, "%s", out)
			})
		}
	}
}
