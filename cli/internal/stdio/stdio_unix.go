//go:build unix

package stdio

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Take returns the standard streams for a protocol alone. Whatever a plugin prints afterwards, even
// from C, goes to the standard error. Whatever reads the standard input, even as /dev/stdin, finds it empty.
func Take() (in, out *os.File, err error) {
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	in, inErr := replace(unix.Stdin, int(empty.Fd()), "requests")
	out, outErr := replace(unix.Stdout, unix.Stderr, "replies")
	return in, out, errors.Join(inErr, outErr, empty.Close())
}

// replace puts a substitute in the place of a standard stream, and returns the stream itself under a name.
func replace(stream, substitute int, name string) (*os.File, error) {
	const firstFree = 3
	private, err := unix.FcntlInt(uintptr(stream), unix.F_DUPFD_CLOEXEC, firstFree)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(private), name), unix.Dup2(substitute, stream)
}
