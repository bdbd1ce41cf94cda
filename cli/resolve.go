package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/atomicfile"
	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/project"
	"github.com/regimen/regimen/internal/wording"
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
	var options config.ExportOptions
	command.Flags().BoolVar(&options.Origins, "origins", false, "say where each value came from")
	command.Flags().BoolVar(&options.KeepEnv, "keep-env", false, "leave env references as written")
	flags.sizes.register(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		cfg, err := flags.loadWithData(args[0])
		if err != nil {
			return err
		}
		if len(givenBlocks(cfg)) > 0 && lacksSizes(cfg) {
			notef("the values that need the sizes of %s stay references; give those with --data or --count",
				wording.List(givenBlocks(cfg), "or"))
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

// lacksSizes reports whether a run of the config needs sizes that were not given.
func lacksSizes(cfg *config.Config) bool {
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
		if *write && flags.trial.given {
			return usagef("--write cannot go with --trial, since the defaults of one trial may not suit the others")
		}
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
		if err := refuseIfOthersChange(args[0], filled, flags); err != nil {
			return err
		}
		return atomicfile.Write(args[0], filled)
	}
	return command
}

// refuseIfOthersChange guards the configs that combine a file with a base, whose values a default in the file would beat.
func refuseIfOthersChange(file string, filled []byte, flags *configFlags) error {
	set, err := flags.components.set()
	if err != nil {
		return err
	}
	options := engine.Options{Set: (*catalog.Set)(set), AllowUnknown: true, LookupEnv: os.LookupEnv, Projects: &project.Finder{}}
	changed := engine.ChangedBy(file, filled, options)
	if len(changed) == 0 {
		return nil
	}
	return fmt.Errorf("%s is left as it is, since its defaults would change the meaning of %s; "+
		`fill those instead, and mark it "# regimen:partial"`, file, wording.List(changed, "and"))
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
