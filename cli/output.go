package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
)

// printResult writes a command's whole result, unless there is an error in its place.
func printResult[T string | []byte](command *cobra.Command, result T, err error) error {
	if err != nil {
		return err
	}
	_, err = command.OutOrStdout().Write([]byte(result))
	return err
}

func printJSON(w io.Writer, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(wording.EscapeJSON(text.Bytes()))
	return err
}

// notef writes to standard error. Users' text in the message cannot steer the terminal.
func notef(format string, args ...any) {
	lines := strings.Split(strings.TrimSpace(fmt.Sprintf(format, args...)), "\n")
	for i, line := range lines {
		lines[i] = wording.Printable(strings.TrimPrefix(line, "\t"))
	}
	fmt.Fprintln(os.Stderr, self().Name()+":", strings.Join(lines, "\n  "))
}

func printWarnings(warnings diag.List) {
	// If standard error cannot be written, there is nowhere left to report that.
	_ = warnings.Render(os.Stderr, usesColor(os.Stderr))
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func usesColor(file *os.File) bool { return isTerminal(file) && os.Getenv("NO_COLOR") == "" }
