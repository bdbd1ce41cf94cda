package records

import (
	"bytes"
	"errors"

	"github.com/regimen/regimen/internal/wording"
)

// jsonSplitter cuts JSON Lines, or one JSON array, into records.
type jsonSplitter struct {
	in      *input
	scanner *scanner
	isArray bool
	// lastLine is the line on which the latest record ended, or 0 before the first record.
	lastLine int
}

// each scans every record, and passes it to visit while the scanner still holds what it picked from that record.
func (j *jsonSplitter) each(visit func(record []byte, line int) error) error {
	if j.isArray {
		if opened, err := j.in.accept('['); !opened {
			return errors.Join(err, errorAt(j.in.line, "the file is not a JSON array"))
		}
	}
	for {
		if found, err := j.seekRecord(); !found {
			return err
		}
		end, err := j.scanRecord()
		if err != nil {
			return err
		}
		if err := visit(j.in.data[:end], j.in.line); err != nil {
			return err
		}
		j.in.consume(end)
		j.lastLine = j.in.line
	}
}

// seekRecord consumes what stands before the next record, and reports whether there is such a record.
func (j *jsonSplitter) seekRecord() (bool, error) {
	if j.isArray {
		return j.seekItem()
	}
	more, err := j.in.skipSpace()
	if more && j.in.line == j.lastLine {
		return false, errorAt(j.in.line, "bad JSON: expected the end of the line after a record")
	}
	return more, err
}

// seekItem is seekRecord for an array.
func (j *jsonSplitter) seekItem() (bool, error) {
	closed, err := j.in.accept(']')
	if err != nil {
		return false, err
	}
	if closed {
		return false, j.expectEnd()
	}
	if j.lastLine > 0 && len(j.in.data) > 0 {
		if j.in.data[0] != ',' {
			return false, errorAt(j.in.line, `bad JSON: expected "," or "]" after a record`)
		}
		j.in.consume(len(","))
	}
	more, err := j.in.skipSpace()
	if !more && err == nil {
		return false, errorAt(max(1, j.lastLine), "the file is cut off: its array is never closed")
	}
	return more, err
}

// expectEnd returns an error unless only white space follows the array.
func (j *jsonSplitter) expectEnd() error {
	more, err := j.in.skipSpace()
	if more {
		return errorAt(j.in.line, "bad JSON: there is more after the end of the array")
	}
	return err
}

// scanRecord reads on until the input holds a whole record, and returns the record's length.
func (j *jsonSplitter) scanRecord() (int, error) {
	for {
		end, scanErr := j.scanner.scan(j.in.data)
		// A number that ends where the data ends may have more digits to come.
		endsWithData := scanErr == nil && end == len(j.in.data)
		if endsWithData || errors.Is(scanErr, errShort) {
			grew, err := j.in.more()
			if err != nil {
				return 0, err
			}
			if grew {
				continue
			}
		}
		if scanErr != nil {
			return 0, j.explain(scanErr)
		}
		if end > maxRecord {
			return 0, longRecord(j.in.line)
		}
		return end, nil
	}
}

// explain gives an error of the scanner its line, and the text that was found there.
func (j *jsonSplitter) explain(err error) error {
	bad, isSyntax := errors.AsType[*syntaxError](err)
	if !isSyntax {
		return errorAt(j.in.line, "bad JSON: %v", err)
	}
	breaks := bytes.Count(j.in.data[:bad.offset], []byte("\n"))
	rest := j.in.data[bad.offset:]
	// In JSON Lines, a record that is cut off makes the scanner fail at the end of the line, or on the next one.
	ranPastLine := breaks == 1 || rest[0] == '\n' || rest[0] == '\r'
	if !j.isArray && ranPastLine {
		return errorAt(j.in.line, "bad JSON: %v", errShort)
	}
	const mostShown = 20
	found, _, _ := bytes.Cut(rest[:min(len(rest), mostShown)], []byte("\n"))
	return errorAt(j.in.line+breaks, "bad JSON: %v, but found %s", bad, wording.Brief(string(found)))
}
