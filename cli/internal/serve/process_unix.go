//go:build unix

package serve

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

var stopSignals = []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2}

// waitForEnd returns true once the parent has ended, which gives this process another parent. Linux could send a
// signal instead, but does so when the thread that started this process ends, and macOS has no such signal.
func waitForEnd(parent int) bool {
	for os.Getppid() == parent {
		time.Sleep(200 * time.Millisecond)
	}
	return true
}

// takeStreams returns the standard streams for the protocol alone. Whatever
// a plugin prints afterwards, even from C, goes to the standard error.
func takeStreams() (in, out *os.File, err error) {
	const firstFree = 3
	private, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, firstFree)
	if err != nil {
		return nil, nil, err
	}
	return os.Stdin, os.NewFile(uintptr(private), "replies"), unix.Dup2(unix.Stderr, unix.Stdout)
}

// envName returns the name of a variable as Python's os.environ has it.
func envName(name string) string { return name }
