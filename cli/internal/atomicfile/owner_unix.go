//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// takeOwner gives the draft the user and the group of the old file, and reports whether it could.
func takeOwner(draft *os.File, old fs.FileInfo) bool {
	info, err := draft.Stat()
	if err != nil {
		return false
	}
	has := info.Sys().(*syscall.Stat_t)
	wanted := old.Sys().(*syscall.Stat_t)
	// Some file systems refuse even a change of owner that changes nothing.
	if has.Uid == wanted.Uid && has.Gid == wanted.Gid {
		return true
	}
	return draft.Chown(int(wanted.Uid), int(wanted.Gid)) == nil
}
