package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/bridge"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/project"
	"github.com/regimen/regimen/registry"
)

// overlaid has the commands that see a plain file with its overlay. The others tell what the file's own program gets.
var overlaid = []string{"lint", "eval", "plot", "plan"}

// projectOptions returns the options by which a command follows the project file of each config.
func projectOptions(command *cobra.Command) []config.Option {
	options := []config.Option{config.Project()}
	if slices.Contains(overlaid, command.Name()) {
		options = append(options, config.Overlays())
	}
	if refusesUnknown(command) {
		options = append(options, bridge.RefuseUnknown().(config.Option))
	}
	return options
}

// refusesUnknown reports whether the command line has --allow-unknown=false, which beats the project file.
func refusesUnknown(command *cobra.Command) bool {
	flag := command.Flags().Lookup("allow-unknown")
	return flag.Changed && flag.Value.String() == "false"
}

// setWithProject is set for the commands that read no config. They follow the project of the working directory.
func (f *componentsFlag) setWithProject() (*registry.Set, error) {
	set, err := f.set()
	if err != nil {
		return nil, err
	}
	var finder project.Finder
	found := finder.Find(compose.Files{}, (*catalog.Set)(set), project.FileName)
	if found == nil {
		return set, nil
	}
	if found.Problems.HasErrors() {
		return nil, bridge.Diagnostics(found.Source, found.Problems...)
	}
	return (*registry.Set)(found.Set), nil
}
