package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/lsp"
	"github.com/regimen/regimen/cli/internal/stdio"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/editor"
	"github.com/regimen/regimen/internal/syntax/diag"
)

func newLSP() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Check and explain configs in an editor, as a language server",
		Long: "Serve an editor, which starts this command itself, by the Language Server Protocol on the standard streams.\n" +
			"It shows what lint would, while you type. The flags mean what they do for lint.",
		Example: "  regimen lsp\n  regimen lsp --steps training.steps",
		Args:    cobra.NoArgs,
	}
	flags := &configFlags{command: command}
	command.Flags().Bool("stdio", true, "talk on the standard streams, which is the only way; some editors pass this")
	command.Flags().Int("clientProcessId", 0, "the editor's process, which some editors pass; it has no effect")
	flags.registerComponents()
	command.Flags().Var(&flags.steps, "steps", "the run's length, for the rules that need it")
	command.RunE = func(*cobra.Command, []string) error {
		options, err := flags.editorOptions()
		if err != nil {
			return err
		}
		in, out, err := stdio.Take()
		if err != nil {
			return err
		}
		return lsp.Serve(in, out, options, version())
	}
	return command
}

// editorOptions returns the options under which an editor sees what lint does.
func (f *configFlags) editorOptions() (editor.Options, error) {
	// A mistake inside a file of declarations is shown in that file, where it can be mended without a restart.
	_, err := f.components.set()
	if _, isInside := errors.AsType[diag.List](err); err != nil && !isInside {
		return editor.Options{}, err
	}
	options := editor.Options{Configs: f.optionsWith(catalog.Default)}
	options.WorkDir, _ = os.Getwd() // The editor can do without it.
	for _, file := range f.components {
		options.Components = append(options.Components, editor.ID(file))
	}
	return options, nil
}
