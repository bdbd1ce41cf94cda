package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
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
	c := &choice{value: options[0], options: options}
	command.Flags().Var(c, name, usage)
	completions := cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc(name, completions) // It fails only for a flag that has completions already.
	return c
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

// option passes the length on to the engine.
func (s *stepsFlag) option() config.Option {
	if s.path != "" {
		return config.StepsAt(s.path)
	}
	return config.Steps(s.number)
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

// componentsFlag names the files that declare components of other languages.
type componentsFlag []string

func (f *componentsFlag) register(command *cobra.Command) {
	command.Flags().StringArrayVar((*[]string)(f), "components", nil, "`FILE` that declares components of another language or of a plugin (repeatable)")
}

func (f *componentsFlag) set() (*registry.Set, error) {
	set := registry.Default().Clone()
	for _, file := range *f {
		text, err := readFile(file)
		if err != nil {
			return nil, err
		}
		if err := config.Declare(set, file, text); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func readFile(name string) ([]byte, error) {
	text, err := compose.ReadFile(nil, name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return text, nil
}

// configFlags are those of every command that reads a config.
type configFlags struct {
	uses         []string
	overrides    []string
	components   componentsFlag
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

func (f *configFlags) options() ([]config.Option, error) {
	for _, override := range f.overrides {
		if _, err := compose.ParseOverride(override); err != nil {
			return nil, usagef("--set: %w", err)
		}
	}
	set, err := f.components.set()
	options := []config.Option{config.Components(set), config.Override(f.overrides...), f.steps.option()}
	options = append(options, projectOptions(f.command)...)
	options = append(options, config.Use(f.uses...))
	if f.allowUnknown {
		options = append(options, config.AllowUnknown())
	}
	return options, err
}

// read returns the config in a file, which may be a whole sweep.
func (f *configFlags) read(file string) (*config.Config, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	return config.Load(file, options...)
}

// warnOfChangedTypes prints the one warning that every command gives, since it is about the command line itself.
func (f *configFlags) warnOfChangedTypes(cfg *config.Config) {
	for _, d := range cfg.Lint() {
		if d.Code == diag.TypeChanged && !slices.Contains(f.warned, d.Error()) {
			f.warned = append(f.warned, d.Error())
			notef("%v", d)
		}
	}
}

// lengthOf returns the steps that a command covers: those of --steps, or else those of a run, which may be nil,
// or else those at a key that the project file names. It is 0 if nothing tells them.
func (f *configFlags) lengthOf(cfg *config.Config, run *runs.Run) (int64, error) {
	if !f.steps.given() {
		if run == nil {
			return cfg.RunLength()
		}
		return run.Steps(), nil
	}
	steps, err := cfg.RunLength()
	if err == nil && steps == 0 {
		return 0, fmt.Errorf("--steps: %s is 0 or less, which means no limit; give a number of steps", f.steps.path)
	}
	return steps, err
}

// loadChecked is for commands that look at a config's blocks before they build any.
func (f *configFlags) loadChecked(file string) (*config.Config, error) {
	cfg, err := f.load(file)
	if err != nil {
		return nil, err
	}
	return cfg, cfg.Check()
}

// loadWithData is [configFlags.loadChecked] for commands that need the values which the data gives.
func (f *configFlags) loadWithData(file string) (*config.Config, error) {
	cfg, err := f.load(file)
	if err != nil {
		return nil, err
	}
	return f.sizes.readData(cfg)
}
