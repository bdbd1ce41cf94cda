package serve

import (
	"os"
	"os/signal"

	"github.com/regimen/regimen/cli/internal/stdio"
)

// AsChild serves the parent process on the standard streams.
//
// A terminal or a job scheduler signals every process of a job. The parent may want to save its state
// first, so the server ignores those signals. It ends with its input, or with its parent, since a
// process that the parent forked may hold the input open.
func AsChild(version string) error {
	signal.Ignore(stopSignals...)
	parent := os.Getppid()
	go func() {
		if waitForEnd(parent) {
			os.Exit(0)
		}
	}()
	in, out, err := stdio.Take()
	if err != nil {
		return err
	}
	return Serve(in, out, version)
}
