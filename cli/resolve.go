package cli

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/atomicfile"
	"github.com/regimen/regimen/config"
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
	var options config.ExportOptions
	command.Flags().BoolVar(&options.Origins, "origins", false, "say where each value came from")
	command.Flags().BoolVar(&options.KeepEnv, "keep-env", false, "leave env references as written")
	command.RunE = func(command *cobra.Command, args []string) error {
		cfg, err := flags.load(args[0])
		if err != nil {
			return err
		}
		export := cfg.TOML
		if format.value == "json" {
			export = cfg.JSON
		}
		text, err := export(options)
		return printResult(command, text, err)
	}
	return command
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
		cfg, err := flags.load(args[0])
		if err != nil {
			return err
		}
		filled, err := cfg.Fill()
		if err != nil {
			return err
		}
		if !*write {
			return printResult(command, filled, nil)
		}
		before, err := readFile(args[0])
		if err != nil {
			return err
		}
		if bytes.Equal(before, filled) {
			return nil // An unchanged file keeps its modification time.
		}
		return atomicfile.Write(args[0], filled)
	}
	return command
}

func newConvert() *cobra.Command {
	return &cobra.Command{
		Use:     "convert FILE.cfg",
		Short:   "Print a Thinc or spaCy config as TOML of the same meaning",
		Example: "  regimen convert config.cfg > config.toml",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := readFile(args[0])
			if err != nil {
				return err
			}
			converted, err := config.Convert(args[0], text)
			return printResult(command, converted, err)
		},
	}
}
