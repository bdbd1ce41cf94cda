package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/workspace"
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
	options, err := flags.options()
	if err != nil {
		return nil, err
	}
	// A file that cannot be read has its errors like any other, so that those of both are reported at once.
	configA, configB := workspace.Load(first, options), workspace.Load(second, options)
	a, err := flags.choose(configA, configB.IsSweep() || !configB.IsWhole())
	if err != nil {
		return nil, err
	}
	b, err := flags.choose(configB, configA.IsSweep() || !configA.IsWhole())
	if err != nil {
		return nil, err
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
