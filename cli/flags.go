package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// choice is a flag that takes one of a few words. The first is its default.
type choice struct {
	value   string
	options []string
}

func formatFlag(command *cobra.Command, options ...string) *choice {
	return choiceFlag(command, "format", "output format", options...)
}

func choiceFlag(command *cobra.Command, name, usage string, options ...string) *choice {
	c := &choice{value: options[0]}
	c.register(command, name, usage, options...)
	return c
}

// register adds the flag to a command. A choice that has no value yet has no default.
func (c *choice) register(command *cobra.Command, name, usage string, options ...string) {
	c.options = options
	command.Flags().Var(c, name, usage)
	completions := cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc(name, completions) // It fails only for a flag that has completions already.
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.options, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.options, value) {
		return fmt.Errorf("it must be %s", wording.List(c.options, "or"))
	}
	c.value = value
	return nil
}

// stepsFlag is the length of a run: a number, or the key path of one.
type stepsFlag struct {
	number int64
	path   string
}

func (s *stepsFlag) Type() string { return "N|KEY" }
func (s *stepsFlag) given() bool  { return s.number > 0 || s.path != "" }

func (s *stepsFlag) String() string {
	if s.number > 0 {
		return fmt.Sprint(s.number)
	}
	return s.path
}

func (s *stepsFlag) Set(value string) error {
	if _, isCount := parseCount(strings.ReplaceAll(value, ",", "")); isCount && strings.Contains(value, ",") {
		return errors.New("it must be one number, with no thousands separator")
	}
	if _, isNumber := tree.ParseNumber(value); !isNumber && value != "" {
		*s = stepsFlag{path: value}
		_, err := tree.ParsePath(value)
		return err
	}
	number, ok := parseCount(value)
	if !ok || number < 1 {
		return errors.New("it must be a whole number of at least 1, or a key path")
	}
	*s = stepsFlag{number: number}
	return nil
}

// refuseStart returns the error for a --from-step that is not before the end.
func (s *stepsFlag) refuseStart(fromStep, end int64) error {
	if s.number == 0 {
		return usagef("--from-step %d is past the run, whose last step is %d", fromStep, end-1)
	}
	return usagef("--from-step %d is not before --steps %d, which is the step to stop at and no count", fromStep, end)
}

// parseCount reads a whole number that is not negative, spelt as a config may: 20_000 or 2e4.
func parseCount(text string) (int64, bool) {
	number, _ := tree.ParseNumber(text)
	count, whole := number.(int64)
	if f, isFloat := number.(float64); isFloat {
		count, whole = tree.WholeNumber(f)
	}
	return count, whole && count >= 0
}

// configFlags are those of every command that reads a config.
type configFlags struct {
	uses         []string
	overrides    []string
	components   componentsFlag
	sample       bool
	allowUnknown bool
	// steps is registered only by the commands that need the run's length.
	steps stepsFlag
	trial trialFlag
	// sizes is registered only by the commands that read the data.
	sizes sizesFlags
	// warned has the warnings that have been printed, which several files may share.
	warned []string
	// command is the one that has the flags.
	command *cobra.Command
}

func newConfigFlags(command *cobra.Command) *configFlags {
	f := &configFlags{command: command}
	command.Flags().StringArrayVar(&f.uses, "use", nil, "replace a table with `path=NAME` or path=FILE.toml, or lay FILE over the config (repeatable)")
	command.Flags().StringArrayVar(&f.overrides, "set", nil, "override a key with `path=value`, add one with +path=value, or remove one with ~path (repeatable)")
	f.registerComponents()
	command.Flags().Var(&f.trial, "trial", "of a sweep, take only this trial, counted from 0")
	return f
}

// registerComponents adds the flags that say which blocks are known.
func (f *configFlags) registerComponents() {
	f.command.Flags().BoolVar(&f.allowUnknown, "allow-unknown", false, "pass over blocks that this binary does not know")
	f.components.register(f.command)
}
