//go:build unix

package atomicfile

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriteKeepsTheOwner(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.toml")
	require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
	if err := os.Chown(file, 1234, 5678); err != nil {
		t.Skip("only root can give a file away")
	}

	require.NoError(t, Write(file, []byte("new")))

	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.EqualValues(t, 1234, info.Sys().(*syscall.Stat_t).Uid)
	assert.EqualValues(t, 5678, info.Sys().(*syscall.Stat_t).Gid)
}

func TestOverwriteLeavesOnlyTheNewText(t *testing.T) {
	for _, text := range []string{"", "a", "abc", "abcdef"} {
		file := filepath.Join(t.TempDir(), "run.toml")
		require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
		require.NoError(t, overwrite(file, []byte(text), 3))
		written, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, text, string(written))
	}
}

func TestAnInterruptLeavesNoDraft(t *testing.T) {
	// The test runs itself as a child, which writes one file until it is interrupted.
	if file := os.Getenv("ATOMICFILE_WRITE"); file != "" {
		data := make([]byte, 8<<20)
		for range 1000 {
			require.NoError(t, Write(file, data))
		}
		return
	}
	for _, interrupt := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(interrupt.String(), func(t *testing.T) {
			dir := t.TempDir()
			hasDraft := func() bool {
				drafts, _ := filepath.Glob(filepath.Join(dir, ".regimen-*"))
				return len(drafts) > 0
			}
			if signal.Ignored(interrupt) {
				t.Skip("the child would ignore the signal too")
			}
			child := exec.Command(os.Args[0], "-test.run=^TestAnInterruptLeavesNoDraft$")
			child.Env = append(os.Environ(), "ATOMICFILE_WRITE="+filepath.Join(dir, "plot.png"))
			require.NoError(t, child.Start())
			assert.Eventually(t, hasDraft, time.Minute, time.Millisecond)

			require.NoError(t, child.Process.Signal(interrupt))

			require.EqualError(t, child.Wait(), "signal: "+interrupt.String())
			assert.False(t, hasDraft())
		})
	}
}
