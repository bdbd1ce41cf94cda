package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/builder"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/workspace/project"
)

func newBuild() *cobra.Command {
	command := &cobra.Command{
		Use:   "build --output FILE",
		Short: "Build a binary with Go plugins",
		Example: "  regimen build --with example.com/acme@v1.2.0 --output acme\n" +
			"  regimen build --with example.com/acme=plugins/acme --output acme\n" +
			"  regimen build --output acme",
		Args: cobra.NoArgs,
	}
	var with []string
	var request builder.Request
	flags := command.Flags()
	flags.StringArrayVar(&with, "with", nil, "a plugin, as `MODULE[@VERSION][=FOLDER]` (repeatable), in place of those of the project file")
	flags.StringVar(&request.Output, "output", "", "write the binary to `FILE`")
	flags.StringVar(&request.RegimenFolder, "regimen", "", "take regimen from the checkout in `FOLDER`, and not at this binary's version")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		switch {
		case request.Output == "":
			return usagef("--output must name the file to write")
		case flags.Changed("regimen") && request.RegimenFolder == "":
			return usagef("--regimen must name a folder")
		case len(with) > 0:
			request.Plugins, err = pluginsOfFlags(with)
		default:
			request.Plugins, err = pluginsOfProject()
		}
		if err != nil {
			return err
		}
		if len(request.Plugins) == 0 {
			return usagef("there is nothing to build: name a plugin with --with, or under plugins in %s", project.FileName)
		}
		request.Running = self()
		request.Note = notef
		return buildUntilInterrupted(command.Context(), request)
	}
	return command
}

func pluginsOfFlags(texts []string) (plugins []builder.Plugin, err error) {
	for _, text := range texts {
		plugin, err := builder.ParsePlugin(text, ".")
		if err != nil {
			return nil, usagef("--with %w", err)
		}
		plugins = append(plugins, plugin)
	}
	return plugins, nil
}

// pluginsOfProject returns the plugins of the working directory's project, if there is one.
func pluginsOfProject() (plugins []builder.Plugin, err error) {
	// The declarations come from the binary that has these plugins, so they may be stale, or not there yet.
	found, err := projectHere(&project.Finder{SkipDeclarations: true}, catalog.Default)
	if found == nil {
		return nil, err
	}
	for _, n := range found.Plugins {
		plugin, err := builder.ParsePlugin(n.Text(), found.Source.Dir())
		if err != nil {
			return nil, diag.Error(found.Source, diag.AtValue(n, diag.BadValue, "%v", err).Under(n.Path()))
		}
		plugins = append(plugins, plugin)
	}
	return plugins, nil
}

// buildUntilInterrupted lets the build remove its temporary folders, if a signal asks the process to end.
func buildUntilInterrupted(ctx context.Context, request builder.Request) error {
	for _, interrupt := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(interrupt) { // Under nohup, for example, a signal must stay ignored.
			var stop context.CancelFunc
			ctx, stop = signal.NotifyContext(ctx, interrupt)
			defer stop()
		}
	}
	return builder.Build(ctx, request)
}

// newProbe returns the hidden command by which a build asks the new binary what its plugins have registered.
func newProbe() *cobra.Command {
	return &cobra.Command{
		Use:    builder.ProbeCommand + " FILE",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(_ *cobra.Command, args []string) error { return builder.AnswerProbe(args[0], self().Plugins) },
	}
}
