//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// unfilledConfig writes a config that lacks a default into a new folder, and returns its path.
func unfilledConfig(t *testing.T) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "run.toml")
	require.NoError(t, os.WriteFile(file, []byte("'@schedules' = 'decaying.v1'\nbase_rate = 1\ndecay = 1\n"), 0o644))
	return file
}

// fillInPlace has the command rewrite a file from [unfilledConfig], and requires that the default arrives.
func fillInPlace(t *testing.T, file string) {
	t.Helper()
	out, err := exec.Command("regimen", "fill", "--write", file).CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, read(t, file), "\nt = 0")
}

func TestWritingFollowsASymlink(t *testing.T) {
	target := unfilledConfig(t)
	link := filepath.Join(t.TempDir(), "link.toml")
	require.NoError(t, os.Symlink(target, link))

	fillInPlace(t, link)

	destination, err := os.Readlink(link)
	require.NoError(t, err, "the link must stay a link")
	assert.Equal(t, target, destination)
	entries, err := os.ReadDir(filepath.Dir(target))
	require.NoError(t, err)
	assert.Len(t, entries, 1, "no temporary file may stay behind")
}

func TestWritingKeepsPermissions(t *testing.T) {
	// No umask gives a new file both of these.
	for _, permissions := range []fs.FileMode{0o600, 0o775} {
		t.Run(permissions.String(), func(t *testing.T) {
			file := unfilledConfig(t)
			require.NoError(t, os.Chmod(file, permissions))

			fillInPlace(t, file)

			info, err := os.Stat(file)
			require.NoError(t, err)
			assert.Equal(t, permissions, info.Mode().Perm())
		})
	}
}
