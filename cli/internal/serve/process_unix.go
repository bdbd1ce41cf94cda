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

// envName returns the name of a variable as Python's os.environ has it.
func envName(name string) string { return name }
