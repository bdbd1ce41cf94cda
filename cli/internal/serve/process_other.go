//go:build !unix

package serve

import (
	"os"
	"strings"
)

var stopSignals = []os.Signal{os.Interrupt}

// waitForEnd returns true once the parent has ended, and false if it cannot tell. Windows lets any process wait for another.
func waitForEnd(parent int) bool {
	process, err := os.FindProcess(parent)
	if err != nil {
		return false
	}
	_, err = process.Wait()
	return err == nil
}

// envName returns the name of a variable as Python's os.environ has it. Windows ignores the case.
func envName(name string) string { return strings.ToUpper(name) }
