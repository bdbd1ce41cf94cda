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

// rowWriter prints rows of numbers in one format.
type rowWriter struct {
	write func(row []string) error
	close func() error
}

// newRowWriter starts the output in a format, which is "table", "csv" or "json".
func newRowWriter(out io.Writer, format string, header []string) rowWriter {
	switch format {
	case "csv":
		return csvRows(out, header)
	case "json":
		return jsonRows(out, header)
	default:
		return tableRows(out, header)
	}
}

// printRows prints rows up to the first error, and returns that error.
func printRows(out io.Writer, format string, header []string, rows iter.Seq2[[]string, error]) error {
	w := newRowWriter(out, format, header)
	for row, err := range rows {
		if err == nil {
			err = w.write(row)
		}
		if err != nil {
			_ = w.close() // The first error is the one to report.
			return err
		}
	}
	return w.close()
}

func tableRows(out io.Writer, header []string) rowWriter {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(header, "\t"))
	return rowWriter{
		write: func(row []string) error {
			_, err := fmt.Fprintln(table, strings.Join(row, "\t"))
			return err
		},
		close: table.Flush,
	}
}

func csvRows(out io.Writer, header []string) rowWriter {
	w := csv.NewWriter(out)
	_ = w.Write(header) // The writer keeps its error, and close returns it.
	return rowWriter{
		write: w.Write,
		close: func() error {
			w.Flush()
			return w.Error()
		},
	}
}

// jsonRows prints an array with an object for each row. An empty cell is null.
func jsonRows(out io.Writer, header []string) rowWriter {
	keys := make([][]byte, len(header))
	for i, name := range header {
		key, _ := json.Marshal(name) // Marshalling a string cannot fail.
		keys[i] = wording.EscapeJSON(key)
	}
	fmt.Fprint(out, "[")
	separator := "\n"
	return rowWriter{
		write: func(row []string) error {
			members := make([]string, len(row))
			for i, number := range row {
				members[i] = string(keys[i]) + ": " + cmp.Or(number, "null")
			}
			_, err := fmt.Fprint(out, separator, "  {", strings.Join(members, ", "), "}")
			separator = ",\n"
			return err
		},
		close: func() error {
			_, err := fmt.Fprint(out, "\n]\n")
			return err
		},
	}
}
