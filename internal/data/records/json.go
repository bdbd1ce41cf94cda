package records

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

// eachJSON scans each record of JSON Lines, or of an array, and then passes it to visit.
func eachJSON(in *input, s *scanner, array bool, visit func(record []byte, line int) error) error {
	// sees reports whether c is next, and if so consumes it.
	var failure error
	sees := func(c byte) bool {
		var more bool
		if more, failure = in.skipSpace(); !more || in.data[0] != c {
			return false
		}
		in.consume(1)
		return true
	}
	if array && !sees('[') {
		return errors.Join(failure, errorAt(in.line, "the file is not a JSON array"))
	}
	for lastLine, first := 0, true; !array || !sees(']'); first = false {
		if array && !first && failure == nil && !sees(',') && len(in.data) > 0 {
			return errorAt(in.line, `bad JSON: expected "," or "]" after a record`)
		}
		switch more, err := in.skipSpace(); {
		case err != nil || !more && !array:
			return err
		case !more:
			return errorAt(max(1, lastLine), "the file is cut off: its array is never closed")
		case !array && in.line == lastLine:
			return errorAt(in.line, "bad JSON: expected the end of the line after a record")
		}
		end, err := scanRecord(in, s, array)
		if err == nil {
			err = visit(in.data[:end], in.line)
		}
		if err != nil {
			return err
		}
		in.consume(end)
		lastLine = in.line
	}
	more, err := in.skipSpace()
	if more {
		return errorAt(in.line, "bad JSON: there is more after the end of the array")
	}
	return err
}

// scanRecord reads on until the input holds a whole record, and returns its length.
func scanRecord(in *input, s *scanner, array bool) (int, error) {
	for {
		end, err := s.scan(in.data)
		if errors.Is(err, errShort) || err == nil && end == len(in.data) { // A number may go on.
			if grew, err := in.more(); err != nil {
				return 0, err
			} else if grew {
				continue
			}
		}
		bad, isSyntax := errors.AsType[*syntaxError](err)
		switch {
		case err == nil && end > maxRecord:
			return 0, longRecord(in.line)
		case err == nil:
			return end, nil
		case !isSyntax:
			return 0, errorAt(in.line, "bad JSON: %v", err)
		}
		breaks := bytes.Count(in.data[:bad.offset], []byte("\n"))
		if !array && (breaks == 1 || in.data[bad.offset] == '\n' || in.data[bad.offset] == '\r') {
			return 0, errorAt(in.line, "bad JSON: %v", errShort)
		}
		found, _, _ := bytes.Cut(in.data[bad.offset:min(len(in.data), bad.offset+20)], []byte("\n"))
		return 0, errorAt(in.line+breaks, "bad JSON: %v, but found %s", bad, wording.Brief(string(found)))
	}
}

func (r *reader) readJSON(array bool) error {
	var s scanner
	positional, lastLine := 0, 0
	return eachJSON(r.in, &s, array, func(record []byte, line int) (err error) {
		if r.columns == nil {
			if positional, err = r.chooseJSONFields(record, line, array); err != nil {
				return err
			}
			for _, c := range r.columns {
				c.strict = true
			}
		}
		if !array && line > lastLine+1 && record[0] != '{' && record[0] != '[' {
			return r.blankLine(lastLine + 1)
		}
		lastLine = line
		if !r.isAimed(&s) {
			if err := r.aim(&s, record, line, positional); err != nil {
				return err
			}
		}
		if positional > 0 && s.counts[positional] > 0 {
			return errorAt(line, "the record has more than the %d sizes of the first; say which fields to use", positional)
		}
		var latest []byte
		err = r.emit(line, nil, func(i int) []byte {
			latest = s.picked[i]
			return latest
		})
		if err != nil {
			pointAt(err, record, latest)
		}
		return err
	})
}

// pointAt moves a field's error from the first line of its record to that of its value, which is a part of record.
func pointAt(err error, record, value []byte) {
	offset := cap(record) - cap(value)
	if fault, ok := errors.AsType[*Error](err); ok && fault.Field != "" && offset >= 0 && offset < len(record) {
		fault.Line += bytes.Count(record[:offset], []byte("\n"))
	}
}

// isAimed reports whether the last scan met each column once, and nothing that [reader.aim] watches for.
func (r *reader) isAimed(s *scanner) bool {
	for i, count := range s.counts {
		if i < len(r.columns) && count != 1 || i >= len(r.columns) && count > 0 {
			return false
		}
	}
	return s.wanted != nil
}

func leavesOf(record []byte) []leaf {
	s := scanner{collect: true}
	_, _ = s.scan(record) // It has been scanned once.
	return s.leaves
}

func numericNames(leaves []leaf) (names []string) {
	for _, l := range leaves {
		if isNumeric(l.text) {
			names = append(names, l.name())
		}
	}
	return names
}

// chooseJSONFields sets the columns. If they are all the items of an array, it returns their number.
func (r *reader) chooseJSONFields(first []byte, line int, array bool) (positional int, err error) {
	if len(r.Fields) > 0 {
		r.setColumns(r.Fields...)
		return 0, nil
	}
	if first[0] != '{' && first[0] != '[' {
		r.setColumns("")
		return 0, nil
	}
	leaves := leavesOf(first)
	names := numericNames(leaves)
	if first[0] == '[' && len(names) == len(leaves) && len(names) > 0 && !bytes.ContainsAny(first[1:], "[{") {
		r.setColumns(names...)
		return len(names), nil
	}
	if len(names) <= 1 {
		names = r.addUsualFields(names, array)
	}
	if len(names) != 1 {
		return 0, noChoice(line, names)
	}
	r.setColumns(names...)
	return 0, nil
}

// addUsualFields adds those that hold a number in half of the first records, so that a gap in the very first cannot hide a choice.
func (r *reader) addUsualFields(names []string, array bool) []string {
	in := r.in.preview()
	if array {
		in.data = append([]byte("["), in.data...)
	}
	var all []string
	counts, records := map[string]int{}, 0
	_ = eachJSON(in, &scanner{}, array, func(record []byte, _ int) error { // The real pass reports any fault.
		for _, name := range numericNames(leavesOf(record)) {
			if counts[name]++; counts[name] == 1 {
				all = append(all, name)
			}
		}
		if records++; records == sampleSize {
			return errShort
		}
		return nil
	})
	first := slices.Clone(names)
	for _, name := range all {
		if 2*counts[name] >= records && !slices.Contains(first, name) {
			names = append(names, name)
		}
	}
	return names
}

// aim makes s pick the columns as record spells them, and scans it again. After them, s watches
// for an item past the positional ones, or for the exact spelling of a column that matched loosely.
func (r *reader) aim(s *scanner, record []byte, line, positional int) error {
	leaves := leavesOf(record)
	names := make([]string, len(leaves))
	for i, l := range leaves {
		names[i] = l.name()
	}
	var paths, watched [][]string
	for _, c := range r.columns {
		matches := findField(names, c.name)
		if len(matches) != 1 {
			return unmatched(line, c.name, len(matches), numericNames(leaves))
		}
		path := leaves[matches[0]].path
		if slices.ContainsFunc(paths, func(other []string) bool { return slices.Equal(other, path) }) {
			return &Error{line, c.name, "it is asked for twice"}
		}
		if paths = append(paths, path); names[matches[0]] != c.name {
			watched = append(watched, strings.Split(c.name, "."))
		}
	}
	if positional > 0 {
		watched = [][]string{{strconv.Itoa(positional)}}
	}
	s.want(append(paths, watched...))
	_, err := s.scan(record)
	return err
}
