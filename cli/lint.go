package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/annotate"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/workspace"
)

func newLint() *cobra.Command {
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check configs, and folders of them",
		Long: "Check configs for errors, and for settings that build and still waste the run.\n" +
			"It opens no data. With no PATH it checks the current folder.",
		Example: "  regimen lint configs --steps training.steps --strict\n  regimen lint run.toml --format sarif\n  regimen lint run.toml --fix",
	}
	flags := newConfigFlags(command)
	format := formatFlag(command, "text", "json", "sarif", "github")
	strict := command.Flags().Bool("strict", false, "fail on warnings too, and if no file is checked")
	fix := command.Flags().Bool("fix", false, "first mend the errors of spelling and syntax, in the files")
	flags.addSampleFlag()
	command.Flags().Var(&flags.steps, "steps", "the run's length, for the rules that need it")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			paths = []string{"."}
		}
		result, err := lintPaths(paths, flags, *fix)
		if err != nil {
			return err
		}
		diagnostics := result.Diagnostics
		err = printDiagnostics(command, diagnostics, format.value)
		// A reader that closes the pipe early must not turn a failed check into a success.
		if err != nil && !errors.Is(err, syscall.EPIPE) {
			return err
		}
		failsStrict := *strict && len(diagnostics) > 0
		if diagnostics.HasErrors() || failsStrict {
			return exit{status: statusFault}
		}
		if *strict && len(result.Checked) == 0 {
			return errors.New("no file was checked, so --strict fails")
		}
		return nil
	}
	return command
}

// lintPaths checks the configs at paths. If a file of --components is faulty,
// it returns the diagnostics of that file instead, so that they are printed in the same format.
func lintPaths(paths []string, flags *configFlags, fixFirst bool) (workspace.Linted, error) {
	options, err := flags.options()
	if inComponents, ok := errors.AsType[diag.List](err); ok {
		return workspace.Linted{Diagnostics: inComponents}, nil
	}
	if err != nil {
		return workspace.Linted{}, err
	}
	if flags.trial.given {
		options.Trial = &flags.trial.number
	}
	if fixFirst {
		if err := fixPaths(paths, options); err != nil {
			return workspace.Linted{}, err
		}
	}
	result := workspace.Lint(paths, options)
	noteCoverage(result)
	return result, nil
}

// noteCoverage keeps silence from passing for a clean result.
func noteCoverage(result workspace.Linted) {
	for _, note := range result.Notes {
		notef("%s", note)
	}
	checked := wording.Count(len(result.Checked), "file")
	switch {
	case len(result.Skipped) > 0:
		const mostNamed = 3
		names := strings.Join(result.Skipped[:min(len(result.Skipped), mostNamed)], ", ")
		if len(result.Skipped) > mostNamed {
			names += ", …"
		}
		notef(`checked %s, and skipped %d with no block and no "@extends" (%s)`, checked, len(result.Skipped), names)
	case len(result.Checked) == 0 && len(result.Diagnostics) == 0:
		notef("checked %s, since there is no TOML file here; hidden folders, and what git ignores, are skipped", checked)
	}
}

func printDiagnostics(command *cobra.Command, diagnostics diag.List, format string) error {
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
	return diagnostics.Render(out, usesColor(os.Stdout))
}
