package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/catalog/declare"
	"github.com/regimen/regimen/internal/catalog/manual"
	"github.com/regimen/regimen/internal/catalog/schema"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/workspace/project"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/sweeps"
)

func newList() *cobra.Command {
	command := &cobra.Command{
		Use:     "list [REGISTRY]",
		Short:   "List the registered components and functions",
		Example: "  regimen list\n  regimen list schedules --format json\n  regimen list --format components > components.toml",
		Args:    cobra.MaximumNArgs(1),
	}
	var components componentsFlag
	components.register(command)
	format := formatFlag(command, "text", "json", "markdown", "components")
	command.RunE = func(command *cobra.Command, args []string) error {
		name := strings.TrimPrefix(optionalArg(args, 0), "@")
		if format.value == "components" {
			return printDeclarations(command, name)
		}
		set, err := components.setWithProject()
		if err != nil {
			return err
		}
		entries := listed(set)
		headings := set.Registries()
		if len(set.Functions()) > 0 {
			headings[catalog.Functions.Name] = catalog.Functions.Doc
		}
		if name != "" {
			if _, known := headings[name]; !known {
				return usagef("there is no registry %q: %s", name, (*catalog.Set)(set).RegistryHint(name))
			}
			entries = slices.DeleteFunc(entries, func(e registry.Entry) bool { return e.Registry != name })
		}
		switch format.value {
		case "json":
			return printJSON(command.OutOrStdout(), entries)
		case "markdown":
			return printResult(command, manual.ListMarkdown(entries), nil)
		}
		return printResult(command, manual.ListText(entries, headings), nil)
	}
	return command
}

// printDeclarations declares what plugins have added to one registry, or to all if the name is empty.
// It reads no declarations, since those that the project names may be the very file that it is to renew.
func printDeclarations(command *cobra.Command, name string) error {
	if err := requireProjectPlugins(); err != nil {
		return err
	}
	set := catalog.Default
	if name != "" && name != catalog.Functions.Name && set.Registry(name) == nil {
		return usagef("there is no registry %q: %s", name, set.RegistryHint(name))
	}
	declarations := declare.Plugins(set, name)
	if declarations == "" {
		notef("there is nothing to declare, since all that this binary would list is built in")
	}
	return printResult(command, declarations, nil)
}

// requireProjectPlugins returns an error if the project file names a plugin that this binary lacks, and so cannot declare.
func requireProjectPlugins() error {
	plugins, err := pluginsOfProject()
	if err != nil {
		return err
	}
	var lacking []string
	for _, plugin := range plugins {
		if !self().HasPlugin(plugin.Package) {
			lacking = append(lacking, plugin.Package)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	return fmt.Errorf("this binary cannot declare the plugins of %s, since it lacks %s\n"+
		"run this command with a binary that has them, which `regimen build` makes; if you sent the output to a file, the shell has emptied that file",
		project.FileName, wording.List(lacking, "and"))
}

func newDescribe() *cobra.Command {
	command := &cobra.Command{
		Use:     "describe [REGISTRY/]NAME",
		Short:   "Print a component's parameters, with a block to paste",
		Example: "  regimen describe warmup_cosine.v1\n  regimen describe microbatches/constant.v1",
		Args:    cobra.ExactArgs(1),
	}
	var components componentsFlag
	components.register(command)
	command.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return describableNames(components), cobra.ShellCompDirectiveNoFileComp
	}
	format := formatFlag(command, "text", "json", "markdown")
	command.RunE = func(command *cobra.Command, args []string) error {
		set, err := components.setWithProject()
		if err != nil {
			return err
		}
		entry, err := findEntry(set, args[0])
		if err != nil {
			return usageError{err}
		}
		switch format.value {
		case "json":
			return printJSON(command.OutOrStdout(), entry)
		case "markdown":
			return printResult(command, manual.Markdown(entry), nil)
		default:
			return printResult(command, manual.Text(entry), nil)
		}
	}
	return command
}

// describableNames returns the names that a shell offers after describe.
func describableNames(components componentsFlag) (names []string) {
	// For a completion cobra parses the flags twice, which gives each file twice.
	var files componentsFlag
	for _, file := range components {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	set, err := files.setWithProject()
	if err != nil {
		set = registry.Default() // A completion has no place for an error. The command itself will report it.
	}
	for _, e := range listed(set) {
		names = append(names, e.Name, e.Registry+"/"+e.Name)
	}
	return names
}

// listed returns the components of a set, and then its functions.
func listed(set *registry.Set) []registry.Entry { return append(set.Entries(), set.Functions()...) }

// findEntry returns the function or the component that REGISTRY/NAME means. A bare NAME will do if only
// one registry has it. If several do, a user's component beats the built-in ones, and of those a sweep comes last.
func findEntry(set *registry.Set, name string) (registry.Entry, error) {
	for _, function := range set.Functions() {
		if name == function.Name || name == function.Registry+"/"+function.Name {
			return function, nil
		}
	}
	if registryName, bareName, qualified := strings.Cut(name, "/"); qualified {
		return set.Lookup(strings.TrimPrefix(registryName, "@"), bareName)
	}
	matches := slices.DeleteFunc(set.Entries(), func(e registry.Entry) bool { return e.Name != name })
	if len(matches) == 0 {
		return registry.Entry{}, usagef("there is no component %q: %s", name, (*catalog.Set)(set).NameHint("", name))
	}
	isBuiltIn := func(e registry.Entry) bool { return (*catalog.Set)(set).Entry(e.Registry, e.Name).Site.IsBuiltIn() }
	isBuiltInSweep := func(e registry.Entry) bool { return isBuiltIn(e) && e.Registry == sweeps.Registry.Name() }
	for _, givesWay := range []func(registry.Entry) bool{isBuiltIn, isBuiltInSweep} {
		if others := slices.DeleteFunc(slices.Clone(matches), givesWay); len(others) == 1 {
			return others[0], nil
		}
	}
	if len(matches) > 1 {
		var names []string
		for _, e := range matches {
			names = append(names, e.Registry+"/"+e.Name)
		}
		return registry.Entry{}, usagef("say which is meant: %s", wording.List(names, "or"))
	}
	return matches[0], nil
}

func newSchema() *cobra.Command {
	command := &cobra.Command{
		Use:     "schema",
		Short:   "Print a JSON Schema of configs, for editors",
		Example: "  regimen schema --components components.toml > regimen.schema.json",
		Args:    cobra.NoArgs,
	}
	var components componentsFlag
	components.register(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		set, err := components.setWithProject()
		if err != nil {
			return err
		}
		return printJSON(command.OutOrStdout(), schema.Of((*catalog.Set)(set)))
	}
	return command
}
