package atomicfile

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// holdInterrupts puts off the signals that ask the process to end. If one arrives, release ends the process.
func holdInterrupts() (release func()) {
	held := make(chan os.Signal, 1)
	for _, interrupt := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(interrupt) { // Under nohup, for example, a signal must stay ignored.
			signal.Notify(held, interrupt)
		}
	}
	return func() {
		signal.Stop(held)
		if len(held) > 0 {
			endBy(<-held)
		}
	}
}

// endBy sends the process the signal again, because a shell stops its script only if the command died of the signal.
func endBy(interrupt os.Signal) {
	self, err := os.FindProcess(os.Getpid())
	if err == nil && self.Signal(interrupt) == nil {
		time.Sleep(time.Second) // The signal may take a moment to arrive.
	}
	os.Exit(1) // Windows cannot send these signals.
}
