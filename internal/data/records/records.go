// Package records streams numeric fields out of data files, as people save them.
//
// No record is ever skipped, since that would shift the index of every one after it.
package records

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/wording"
)

// Options says what to read.
type Options struct {
	// Name is the file's, whose ending helps to tell the format.
	Name string
	// Format is "jsonl", "json", "csv", "tsv", "ids" or "numbers", or "" to tell it from name and content.
	Format string
	// Fields can be left out where there is no choice to make.
	Fields []string
	// Check returns why a value will not do, in words that follow "is", or "".
	Check func(float64) string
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

// Read passes the fields of each record to yield, in a slice that it reuses. R may be gzipped.
// Some faults show only at the end, so on an error nothing that was yielded can be trusted.
func Read(r io.Reader, options Options, yield func(line int, values []float64) error) error {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1F, 0x8B}) {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return readError(1, err)
		}
	}
	r, err := textfile.NewReader(r)
	if err != nil {
		return readError(1, err)
	}
	rd := &reader{Options: options, in: newInput(r), yield: yield}
	if len(trim(rd.in.data)) == 0 && errors.Is(rd.in.err, io.EOF) {
		return nil
	}
	rd.extension = path.Ext(strings.TrimSuffix(strings.ToLower(options.Name), ".gz"))
	if err := rd.read(); err != nil {
		return err
	}
	if rd.totals.endsInSummary() {
		return rd.totalError(rd.totals.line)
	}
	return ambiguity(rd.columns)
}

type reader struct {
	Options
	extension string
	in        *input
	yield     func(int, []float64) error
	columns   []*column
	values    []float64
	totals    totals // of the first column
}

func (r *reader) setColumns(names ...string) {
	r.values = make([]float64, len(names))
	for _, name := range names {
		r.columns = append(r.columns, &column{name: name, check: r.Check})
	}
}

// emit takes the text of each column of one record, and its cells if one of them may be a label.
func (r *reader) emit(line int, cells [][]byte, text func(column int) []byte) (err error) {
	for i, c := range r.columns {
		if r.values[i], err = c.parse(text(i), line); err != nil {
			return err
		}
	}
	if cells != nil && r.totals.add(line, cells, r.values[0]) {
		return r.totalError(line)
	}
	return r.yield(line, r.values)
}

func (r *reader) totalError(line int) error {
	return &Error{line, r.columns[0].name, "the row looks like a total, not a sample; remove it"}
}
