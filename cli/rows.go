package cli

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"
	"text/tabwriter"

	"github.com/regimen/regimen/internal/wording"
)

// printRows prints rows as a "table", as "csv" or as "json". It stops at the first error, and returns that.
func printRows(out io.Writer, format string, header []string, rows iter.Seq2[[]string, error]) error {
	write, finish := startRows(out, format, header)
	for row, err := range rows {
		if err == nil {
			err = write(row)
		}
		if err != nil {
			_ = finish() // The first error is the one to report.
			return err
		}
	}
	return finish()
}

// startRows prints the header. The writers of CSV and of tables keep an error in that, and finish returns it.
func startRows(out io.Writer, format string, header []string) (write func(row []string) error, finish func() error) {
	switch format {
	case "json":
		return startJSONRows(out, header)
	case "csv":
		w := csv.NewWriter(out)
		write, finish = w.Write, func() error { return w.WriteAll(nil) }
	default:
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		write = func(row []string) error {
			_, err := fmt.Fprintln(table, strings.Join(row, "\t"))
			return err
		}
		finish = table.Flush
	}
	_ = write(header)
	return write, finish
}

// startJSONRows starts an array with an object for each row. An empty cell is null.
func startJSONRows(out io.Writer, header []string) (write func(row []string) error, finish func() error) {
	keys := make([][]byte, len(header))
	for i, name := range header {
		key, _ := json.Marshal(name) // Marshalling a string cannot fail.
		keys[i] = wording.EscapeJSON(key)
	}
	fmt.Fprint(out, "[")
	separator := "\n"
	write = func(row []string) error {
		members := make([]string, len(row))
		for i, number := range row {
			members[i] = string(keys[i]) + ": " + cmp.Or(number, "null")
		}
		_, err := fmt.Fprint(out, separator, "  {", strings.Join(members, ", "), "}")
		separator = ",\n"
		return err
	}
	return write, func() error {
		_, err := fmt.Fprint(out, "\n]\n")
		return err
	}
}
