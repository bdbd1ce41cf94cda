package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/syntax/diag"
)

// The exit statuses of regimen diff, which are those of the Unix diff.
const (
	diffFound  = 1
	diffFailed = 2
)

func newDiff() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff A B",
		Short: "Print what differs in meaning between two configs",
		Long: "Print what differs in meaning between two configs, key by key. --use and --set apply to both.\n" +
			"The exit status is 0 if nothing differs, 1 if something does, and 2 on any error.",
		Example: "  regimen diff small.toml large.toml",
		Args:    cobra.ExactArgs(2),
	}
	flags := newConfigFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		changes, err := diffFiles(flags, args[0], args[1])
		if err != nil {
			return exit{status: diffFailed, err: err}
		}
		for _, change := range changes {
			before, after := cmp.Or(change.Old, "(absent)"), cmp.Or(change.New, "(absent)")
			fmt.Fprintf(command.OutOrStdout(), "%s: %s → %s\n", blockName(change.Path), before, after)
		}
		if len(changes) > 0 {
			return exit{status: diffFound}
		}
		return nil
	}
	return command
}

func diffFiles(flags *configFlags, first, second string) ([]export.Change, error) {
	configA, errA := flags.read(first)
	configB, errB := flags.read(second)
	var a, b *engine.Checked
	if errA == nil && errB == nil {
		a, errA = flags.choose(configA, configB.IsSweep())
		b, errB = flags.choose(configB, configA.IsSweep())
	}
	inA, _ := errors.AsType[diag.List](errA)
	inB, _ := errors.AsType[diag.List](errB)
	// Report the faults of both configs at once, unless they are the same faults, as those of a shared base are.
	if len(inA) > 0 && len(inB) > 0 && inA.Error() != inB.Error() {
		return nil, append(inA, inB...)
	}
	if errA != nil {
		return nil, errA
	}
	if errB != nil {
		return nil, errB
	}
	return engine.Diff(a, b)
}

func newFingerprint() *cobra.Command {
	command := &cobra.Command{
		Use:     "fingerprint FILE [BLOCK]",
		Short:   "Print a hash of a config's meaning, stable across releases and checkouts",
		Example: "  regimen fingerprint run.toml\n  regimen fingerprint run.toml data.sampler",
		Args:    cobra.RangeArgs(1, 2),
	}
	flags := newConfigFlags(command)
	ignore := command.Flags().StringArray("ignore", nil, "leave out the key at `PATH`, which starts at the root (repeatable)")
	command.RunE = func(command *cobra.Command, args []string) error {
		cfg, err := flags.load(args[0])
		if err != nil {
			return err
		}
		fingerprint, err := cfg.Fingerprint(optionalArg(args, 1), *ignore...)
		return printResult(command, fingerprint+"\n", err)
	}
	return command
}
