package cli

import (
	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/serve"
)

func newServe() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Answer the Python package on the standard streams",
		Long: "Answer the Python package, which starts this command itself, by JSON-RPC on the standard streams.\n" +
			"It ends with its input or with its parent process, and ignores the signals that ask a job to stop.",
		Example: `  echo '{"jsonrpc":"2.0","id":1,"method":"hello","params":{"protocol":2}}' | regimen serve`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return serve.AsChild(version()) },
	}
}
