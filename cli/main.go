package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/syntax/diag"
)

// The exit statuses, beside 0.
const (
	statusFault = 1
	statusUsage = 2
)

// Main runs the command that [os.Args] names, with every component of the default set, and exits.
func Main() {
	signal.Ignore(syscall.SIGPIPE) // A closed pipe then shows as an error, and ends the command quietly.
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	root := newRoot(out)
	command, err := execute(root)
	// The buffer keeps the first error of any write, so no command can lose its output unnoticed.
	writeErr := out.Flush()
	status := finish(command, err)
	if writeErr != nil && !errors.Is(writeErr, syscall.EPIPE) {
		if !errors.Is(err, writeErr) {
			notef("%v", writeErr)
		}
		status = failureStatus(command)
	}
	os.Exit(status)
}

// failureStatus returns the exit status with which a command says that it could not do its work.
func failureStatus(command *cobra.Command) int {
	if command.Name() == "diff" {
		return diffFailed
	}
	return statusFault
}

func newRoot(out io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   self().Name(),
		Short: "Check, print and run the TOML configs of training runs",
		Example: "  regimen lint configs\n" +
			"  regimen plan run.toml\n" +
			"  regimen eval run.toml --steps 1000\n" +
			"  regimen describe warmup_cosine.v1",
		Version:       self().FullVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(out)
	cobra.EnableCommandSorting = false
	root.AddCommand(newLint(), newResolve(), newFill(), newSweep(), newPlan(), newEval(), newBatches(), newPlot(),
		newList(), newDescribe(), newSchema(), newDiff(), newFingerprint(), newConvert(), newBuild(), newProbe(), newLSP(), newServe())
	for _, command := range root.Commands() {
		guardRepeatedFlags(command)
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(regimen completion bash)"
		// Cobra checks the arguments only of a command that can run, and would let an unknown shell pass.
		completion.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	}
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = namesACommand
	}
	goByOwnName(root)
	return root
}

// namesACommand refuses a topic of help that is no command.
func namesACommand(help *cobra.Command, topic []string) error {
	command, rest, err := help.Root().Find(topic)
	if err != nil {
		return err
	}
	return cobra.NoArgs(command, rest)
}

// execute runs the command that the command line names, and returns that command with its error.
func execute(root *cobra.Command) (command *cobra.Command, err error) {
	var started *cobra.Command
	defer func() {
		if cause := recover(); cause != nil {
			command = cmp.Or(started, root)
			err = exit{status: failureStatus(command), err: fmt.Errorf("a component, or regimen itself, panicked: %v", cause)}
		}
	}()
	for _, command := range root.Commands() {
		command.PreRun = func(*cobra.Command, []string) { started = command }
	}
	command, err = root.ExecuteC()
	// Whatever cobra refuses before a command starts is wrong usage.
	if err != nil && started == nil {
		err = usageError{err}
	}
	return command, err
}

// usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exit ends a command with a status, and with an error to print if there is one.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprintf("exit status %d", e.status) }

// finish prints what ended a command, and returns the exit status.
func finish(command *cobra.Command, err error) int {
	status := statusFault
	if chosen, ok := errors.AsType[exit](err); ok {
		status = chosen.status
		err = chosen.err
	} else if err == nil || errors.Is(err, syscall.EPIPE) {
		return 0
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		notef("%v", err)
		fmt.Fprintf(os.Stderr, "Usage: %s\nSee '%s --help'.\n", command.UseLine(), command.CommandPath())
		return statusUsage
	}
	if diagnostics, ok := errors.AsType[diag.List](err); ok {
		// If standard error cannot be written, there is nowhere left to report that.
		_ = diagnostics.Render(os.Stderr, usesColor(os.Stderr))
	} else if err != nil {
		notef("%v", err)
	}
	return status
}
