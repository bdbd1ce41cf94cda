package cli

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/annotate"
	"github.com/regimen/regimen/config"
)

func newLint() *cobra.Command {
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check configs, and folders of them",
		Long: "Check configs for errors, and for settings that build and still waste the run.\n" +
			"It opens no data. With no PATH it checks the current folder.",
		Example: "  regimen lint configs --steps training.steps --strict\n  regimen lint run.toml --format sarif",
	}
	flags, format := newConfigFlags(command), formatFlag(command, "text", "json", "sarif", "github")
	strict := command.Flags().Bool("strict", false, "fail on warnings too")
	var steps stepsFlag
	command.Flags().Var(&steps, "steps", "the run's length, for the rules that need it")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			paths = []string{"."}
		}
		options, err := flags.options()
		diagnostics, badComponents := errors.AsType[config.Diagnostics](err)
		switch {
		case badComponents:
		case err != nil:
			return err
		case steps.path != "":
			diagnostics = config.Lint(paths, append(options, config.StepsAt(steps.path))...)
		default:
			diagnostics = config.Lint(paths, append(options, config.Steps(steps.number))...)
		}
		if err := printDiagnostics(command, diagnostics, format.value); err != nil && !errors.Is(err, syscall.EPIPE) {
			return err
		}
		if diagnostics.HasErrors() || *strict && len(diagnostics) > 0 {
			return exit{status: statusFault}
		}
		return nil
	}
	return command
}

func printDiagnostics(command *cobra.Command, diagnostics config.Diagnostics, format string) error {
	out := command.OutOrStdout()
	switch format {
	case "json":
		return printJSON(out, diagnostics)
	case "sarif":
		return printJSON(out, annotate.SARIF(diagnostics, version()))
	case "github":
		_, err := fmt.Fprint(out, annotate.GitHub(diagnostics))
		return err
	}
	return diagnostics.Render(out, config.RenderOptions{Color: usesColor(os.Stdout)})
}
