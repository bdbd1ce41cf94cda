package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/catalog/declare"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/internal/workspace/project"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
)

// This file is the commands' one way from their flags to a checked config.

// overlaid has the commands that see a plain file with its overlay. The others tell what the file's own program gets.
var overlaid = []string{"lint", "eval", "plot", "plan", "lsp"}

// optionsWith returns the options that the flags ask for, with a set of components.
func (f *configFlags) optionsWith(set *catalog.Set) workspace.Options {
	return workspace.Options{
		Options: engine.Options{
			Set: set, Uses: f.uses, Overrides: compose.Typed(f.overrides...), AllowUnknown: f.allowUnknown,
			LookupEnv: os.LookupEnv, Steps: f.steps.number, StepsPath: f.steps.path, Sample: f.sample,
		},
		Projects: &project.Finder{},
		Overlays: slices.Contains(overlaid, f.command.Name()),
		// Only a flag that is given, as --allow-unknown=false, beats the project file.
		RefuseUnknown: f.command.Flags().Changed("allow-unknown") && !f.allowUnknown,
	}
}

func (f *configFlags) options() (workspace.Options, error) {
	for _, override := range f.overrides {
		if _, err := compose.ParseOverride(override); err != nil {
			return workspace.Options{}, usagef("--set: %w", err)
		}
	}
	set, err := f.components.set()
	return f.optionsWith(set), err
}

// read returns the config in a file, which may be a whole sweep.
func (f *configFlags) read(file string) (*engine.Config, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	return ifWhole(workspace.Load(file, options))
}

// ifWhole returns the errors of a config whose files could not all be read, since nothing else can be asked of it.
func ifWhole(config *engine.Config) (*engine.Config, error) {
	if !config.IsWhole() {
		return nil, config.Err()
	}
	return config, nil
}

// load returns the one config that a command works on, or else its errors. For a sweep, that is the trial of --trial.
func (f *configFlags) load(file string) (*engine.Checked, error) {
	config, err := f.read(file)
	if err != nil {
		return nil, err
	}
	cfg, err := f.choose(config, false)
	if err != nil {
		return nil, err
	}
	return cfg, cfg.Err()
}

// loadWithData is [configFlags.load] for commands that need the values which the data gives.
func (f *configFlags) loadWithData(file string) (*engine.Checked, error) {
	cfg, err := f.load(file)
	if err != nil {
		return nil, err
	}
	return f.sizes.readData(cfg)
}

// check checks a config that is no sweep. It prints the one warning that every command gives,
// since that is about the command line itself.
func (f *configFlags) check(config *engine.Config) *engine.Checked {
	cfg := config.Check()
	if len(f.overrides) == 0 {
		return cfg
	}
	for _, d := range cfg.Lint() {
		if d.Code == diag.TypeChanged && !slices.Contains(f.warned, d.String()) {
			f.warned = append(f.warned, d.String())
			notef("%v", d)
		}
	}
	return cfg
}

// lengthOf returns the steps that a command covers: those of --steps, or else those of a run, which may be nil,
// or else those at a key that the project file names. It is 0 if nothing tells them.
func (f *configFlags) lengthOf(cfg *engine.Checked, run *runs.Run) (int64, error) {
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

// componentsFlag names the files that declare components of other languages.
type componentsFlag []string

func (f *componentsFlag) register(command *cobra.Command) {
	command.Flags().StringArrayVar((*[]string)(f), "components", nil, "`FILE` that declares components of another language or of a plugin (repeatable)")
}

// set returns the binary's components with those of the files.
func (f *componentsFlag) set() (*catalog.Set, error) {
	set := catalog.Default.Clone()
	for _, file := range *f {
		text, err := readFile(file)
		if err != nil {
			return nil, err
		}
		source := &tree.Source{Name: file}
		if err := diag.Error(source, declare.File(set, source, text)...); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// setWithProject is set for the commands that read no config. They follow the project of the working directory.
func (f *componentsFlag) setWithProject() (*registry.Set, error) {
	set, err := f.set()
	if err != nil {
		return nil, err
	}
	found, err := projectHere(&project.Finder{}, set)
	if found != nil {
		set = found.Set
	}
	return (*registry.Set)(set), err
}

// projectHere returns the project of the working directory, or nil if there is none or it has errors.
func projectHere(finder *project.Finder, set *catalog.Set) (*project.Project, error) {
	found := finder.Find(compose.Files{}, set, project.FileName)
	if found != nil && found.Problems.HasErrors() {
		return nil, diag.Error(found.Source, found.Problems...)
	}
	return found, nil
}

func readFile(name string) ([]byte, error) {
	text, err := compose.ReadFile(nil, name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return text, nil
}
