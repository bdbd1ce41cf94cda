//go:build linux || darwin

package atomicfile

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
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

func TestWriteLeavesOnlyTheNewText(t *testing.T) {
	for _, text := range []string{"", "a", "abc", "abcdef"} {
		file := filepath.Join(t.TempDir(), "run.toml")
		require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
		require.NoError(t, Write(file, []byte(text)))
		written, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, text, string(written))
	}
}

// oldFile returns a file that holds "old", alone in its folder.
func oldFile(t *testing.T, mode os.FileMode) string {
	file := filepath.Join(t.TempDir(), "run.toml")
	require.NoError(t, os.WriteFile(file, []byte("old"), mode))
	require.NoError(t, os.Chmod(file, mode))
	return file
}

func textOf(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(text)
}

func draftsBeside(file string) []string {
	drafts, _ := filepath.Glob(filepath.Join(filepath.Dir(file), ".regimen-*"))
	return drafts
}

func TestWriteKeepsLinksAndTheMode(t *testing.T) {
	for name, link := range map[string]func(old, name string) error{"hard": os.Link, "symbolic": os.Symlink} {
		t.Run(name, func(t *testing.T) {
			file := oldFile(t, 0o764)
			other := filepath.Join(t.TempDir(), "other.toml")
			require.NoError(t, link(file, other))
			before, err := os.Lstat(other)
			require.NoError(t, err)

			require.NoError(t, Write(other, []byte("newer")))

			after, err := os.Lstat(other)
			require.NoError(t, err)
			assert.Equal(t, before.Mode(), after.Mode())
			assert.Equal(t, "newer", textOf(t, file))
			assert.Equal(t, "newer", textOf(t, other))
			assert.Empty(t, draftsBeside(file))
		})
	}
}

func TestWriteKeepsExtendedAttributes(t *testing.T) {
	// This is how Linux stores user::rw-, user:1234:rw-, group::r--, mask::rw- and other::---.
	const acl = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x06\x00\xd2\x04\x00\x00" +
		"\x04\x00\x04\x00\xff\xff\xff\xff" + "\x10\x00\x06\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"
	for name, value := range map[string]string{"user.origin": "sweep 7", "system.posix_acl_access": acl} {
		t.Run(name, func(t *testing.T) {
			file := oldFile(t, 0o640)
			if err := unix.Setxattr(file, name, []byte(value), 0); err != nil {
				t.Skip("the file system does not take the attribute: ", err)
			}

			require.NoError(t, Write(file, []byte("new")))

			kept := make([]byte, 100)
			size, err := unix.Getxattr(file, name, kept)
			require.NoError(t, err)
			assert.Equal(t, value, string(kept[:size]))
		})
	}
}

func TestWriteRefusesAReadOnlyFile(t *testing.T) {
	file := oldFile(t, 0o444)
	assert.EqualError(t, Write(file, []byte("new")), "cannot write "+file+": it is read-only")
	assert.Equal(t, "old", textOf(t, file))
	assert.Empty(t, draftsBeside(file))
}

func TestWriteKeepsALinkToNothing(t *testing.T) {
	link := filepath.Join(t.TempDir(), "run.toml")
	require.NoError(t, os.Symlink("absent.toml", link))
	assert.ErrorIs(t, Write(link, []byte("new")), os.ErrNotExist)
	_, err := os.Readlink(link)
	assert.NoError(t, err)
}

func TestANewFileFollowsTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	file := filepath.Join(t.TempDir(), "run.toml")
	require.NoError(t, Write(file, []byte("new")))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.EqualValues(t, 0o640, info.Mode())
}

func TestALackOfRoomLeavesTheOldText(t *testing.T) {
	// The test runs itself as a child, in which a limit on the size of files stands for a full disk.
	if file := os.Getenv("ATOMICFILE_WRITE"); file != "" {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
		require.ErrorIs(t, Write(file, make([]byte, 2<<20)), syscall.EFBIG)
		isTouched, err := overwrite(file, make([]byte, 2<<20), 3) // Here the draft has taken the last room.
		require.ErrorIs(t, err, syscall.EFBIG)
		require.False(t, isTouched)
		return
	}
	file := oldFile(t, 0o600)
	child := exec.Command(os.Args[0], "-test.run=^TestALackOfRoomLeavesTheOldText$")
	child.Env = append(os.Environ(), "ATOMICFILE_WRITE="+file)
	out, err := child.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Equal(t, "old", textOf(t, file))
	assert.Empty(t, draftsBeside(file))
}

func TestACrashLeavesAWholeText(t *testing.T) {
	text := strings.Repeat("n", 32<<20)
	if file := os.Getenv("ATOMICFILE_WRITE"); file != "" {
		require.NoError(t, Write(file, []byte(text)))
		return
	}
	file := oldFile(t, 0o600)
	child := exec.Command(os.Args[0], "-test.run=^TestACrashLeavesAWholeText$")
	child.Env = append(os.Environ(), "ATOMICFILE_WRITE="+file)
	require.NoError(t, child.Start())
	assert.Eventually(t, func() bool {
		info, err := os.Stat(file)
		return err == nil && info.Size() != int64(len("old"))
	}, time.Minute, 100*time.Microsecond)

	_, _ = child.Process.Kill(), child.Wait()

	isWhole := func(name string) bool { return textOf(t, name) == text }
	assert.True(t, slices.ContainsFunc(append(draftsBeside(file), file), isWhole))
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
