package cli

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/atomicfile"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/registry"
)

func newResolve() *cobra.Command {
	command := &cobra.Command{
		Use:     "resolve FILE",
		Short:   "Print a config with files merged, references resolved and defaults filled in",
		Example: "  regimen resolve run.toml --set training.steps=100 --origins\n  regimen resolve run.toml --format json",
		Args:    cobra.ExactArgs(1),
	}
	flags := newConfigFlags(command)
	format := formatFlag(command, "toml", "json")
	var options engine.ExportOptions
	command.Flags().BoolVar(&options.Origins, "origins", false, "say where each value came from")
	command.Flags().BoolVar(&options.KeepEnv, "keep-env", false, "leave env references as written, with their defaults")
	command.Flags().BoolVar(&options.ShowEnv, "show-env", false, "print the values of environment variables, which may be secrets")
	command.Flags().BoolVar(&options.KeepReferences, "keep-references", false, "leave all references in place, as the record of a job does")
	command.MarkFlagsMutuallyExclusive("keep-env", "show-env")
	command.MarkFlagsMutuallyExclusive("keep-references", "show-env")
	flags.sizes.register(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		load := flags.loadWithData
		if options.KeepReferences {
			if format.value == "json" {
				return usagef("--keep-references prints a config, which is TOML; leave out --format json")
			}
			load = flags.load
		}
		cfg, err := load(args[0])
		if err != nil {
			return err
		}
		if !options.KeepReferences && len(givenBlocks(cfg)) > 0 && lacksSizes(cfg) {
			notef("the values that need the sizes of %s stay references; give those with --data or --count",
				wording.List(givenBlocks(cfg), "or"))
		}
		write := cfg.TOML
		if format.value == "json" {
			write = cfg.JSON
		}
		text, err := write(options)
		return printResult(command, text, err)
	}
	return command
}

// lacksSizes reports whether a run of the config needs sizes that were not given.
func lacksSizes(cfg *engine.Checked) bool {
	_, err := findRuns(cfg)
	return errors.Is(err, registry.ErrNeedsData)
}

func newFill() *cobra.Command {
	command := &cobra.Command{
		Use:     "fill FILE",
		Short:   "Add the missing defaults to a config's own text",
		Example: "  regimen fill run.toml --write",
		Args:    cobra.ExactArgs(1),
	}
	flags := newConfigFlags(command)
	write := command.Flags().Bool("write", false, "change the file, and print nothing")
	command.RunE = func(command *cobra.Command, args []string) error {
		config, err := flags.read(args[0])
		if err != nil {
			return err
		}
		if *write && config.IsSweep() {
			return usagef("--write cannot fill the sweep %s, since the defaults of one trial may not suit the others; "+
				"to get each trial as a file with its defaults, run %s sweep with --output", args[0], self().Name())
		}
		cfg, err := flags.choose(config, false)
		if err != nil {
			return err
		}
		filled, err := cfg.Filled()
		if err != nil || !*write {
			return printResult(command, filled, err)
		}
		return writeFilled(args[0], filled, flags)
	}
	return command
}

// writeFilled gives a file its text with defaults, unless that would change what any config means.
func writeFilled(file string, filled []byte, flags *configFlags) error {
	before, err := readFile(file)
	if err != nil || bytes.Equal(before, filled) {
		return err // An unchanged file keeps its modification time.
	}
	options, err := flags.options()
	if err != nil {
		return err
	}
	if changed, err := workspace.ChangedBy(file, filled, options); err != nil {
		return err
	} else if len(changed) > 0 {
		return fmt.Errorf("%s is left as it is, since its defaults would change the meaning of %s; "+
			`fill those instead, and mark it "# regimen:partial"`, file, wording.List(changed, "and"))
	}
	return atomicfile.Write(file, filled)
}
