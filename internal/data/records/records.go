package records

import (
	"cmp"
	"fmt"
	"io"
	"path"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/wording"
)

// Options says what to read.
type Options struct {
	// Name is the name of the file. Its ending helps to tell the format.
	Name string
	// Format is "jsonl", "json", "csv", "tsv", "ids", "segments", "numbers" or "columns".
	// If it is "", the name and the content tell it.
	Format string
	// Fields names the fields to read. It can be left out where there is no choice to make.
	Fields []string
	// Check returns why a value will not do, in words that can follow "is", or "" for a good value.
	Check func(float64) string
	// Quotes is "enclose" if a table's quotes enclose cells, "text" if they are text, or "" to tell that from the rows.
	Quotes string
	// KeepTotals says that every row is a sample, even one that looks like the total of others.
	KeepTotals bool
	// Chosen, if it is not nil, is told which fields are read, before the first record is yielded.
	// A field that has no name is called by its position, or "".
	Chosen func(fields []string)
	// TakeRun is offered many samples of one size each from a binary table, to save a call for each.
	// It returns how many of the first it took. The others are checked and yielded as usual, as the table's first row is.
	TakeRun func(sizes []float64) (int, error)
	// Series says that the rows of a table are no samples: the first field is a step, and no row is a total.
	Series bool
	// SkipGaps passes over the rows of a table in which the last of the fields is empty.
	SkipGaps bool
}

// Error is a fault at one place of a file.
type Error struct {
	Line  int // from 1
	Field string
	Cause string
}

// Error returns "LINE: field "NAME": CAUSE".
func (e *Error) Error() string {
	if e.Field == "" {
		return fmt.Sprintf("%d: %s", e.Line, e.Cause)
	}
	return fmt.Sprintf("%d: field %s: %s", e.Line, wording.Brief(e.Field), e.Cause)
}

func errorAt(line int, format string, args ...any) *Error {
	return &Error{Line: line, Cause: fmt.Sprintf(format, args...)}
}

func fieldError(line int, field, format string, args ...any) *Error {
	return &Error{Line: line, Field: field, Cause: fmt.Sprintf(format, args...)}
}

// howToName ends the messages that ask for a choice of fields.
const howToName = "set fields (--fields on the command line)"

// howToFormat is the part of a message that asks for a format.
func howToFormat(format string) string {
	return fmt.Sprintf("set format to %q (--data-format %s)", format, format)
}

// Read passes the fields of each record to yield, in a slice that it reuses. The source may be compressed.
// Some faults show only at the end, so on an error nothing that was yielded can be trusted.
func Read(source io.Reader, options Options, yield func(line int, values []float64) error) error {
	text, err := openText(source)
	if err != nil {
		return readError(1, err)
	}
	in := newInput(text)
	if in.isBlank() {
		return nil
	}
	r := &reader{Options: options, extension: path.Ext(plainName(options.Name)), in: in, yield: yield}
	if err := r.read(); err != nil {
		return err
	}
	if err := cmp.Or(r.checkTotals(), r.counter.check()); err != nil {
		return err
	}
	return checkMarks(r.columns)
}

// openText returns the content of source as UTF-8, unzipped if need be.
func openText(source io.Reader) (io.Reader, error) {
	unzipped, err := decompress(source)
	if err != nil {
		return nil, err
	}
	return textfile.NewReader(unzipped)
}

// reader is the state of one call of [Read], which all formats share.
type reader struct {
	Options
	extension string // in lower case, and without that of a compressed file
	in        *input
	yield     func(int, []float64) error
	columns   []*column // one for each wanted field
	values    []float64 // of the current record, one for each column
	totals    totals    // of the first column
	counter   *counter  // of the first column, if that may hold the numbers of the rows
}

func (r *reader) setColumns(names ...string) {
	if r.Chosen != nil {
		r.Chosen(names)
	}
	r.values = make([]float64, len(names))
	for _, name := range names {
		r.columns = append(r.columns, &column{name: name, check: r.Check})
	}
}

// emit parses one record and yields it. It calls text to get the text of each column.
// A format whose rows may have a label such as "Total" also passes the row's cells.
func (r *reader) emit(line int, cells [][]byte, text func(column int) []byte) (err error) {
	for i, c := range r.columns {
		r.values[i], err = c.size(text(i), line)
		if err != nil {
			return err
		}
	}
	if cells != nil && !r.Series && !r.KeepTotals {
		r.totals.add(line, cells, r.values[0])
	}
	r.counter.add(r.values[0])
	return r.yield(line, r.values)
}
