package records

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// jsonReader reads the sizes out of JSON records.
//
// Listing all the fields of a record is slow, so the reader does it once and then aims the scanner:
// it tells the scanner the paths of the wanted fields. It aims again only if a record is spelt differently.
type jsonReader struct {
	*reader
	scanner scanner
	isArray bool
	// positional is the number of sizes in a record, if records are flat arrays whose items are all read. Otherwise it is 0.
	positional int
	// duration is the position of the column "duration", or notPicked.
	duration int
	// mixed is the text of the duration of the current record if that is a mixed cut, and otherwise nil.
	mixed []byte
	// lastLine is the line on which the latest record started.
	lastLine int
	// ifAlone is the error for a file that has no record but the first, or nil.
	ifAlone error
}

// readJSON reads one array of records, or else JSON Lines.
func (r *reader) readJSON(isArray bool) error {
	j := &jsonReader{reader: r, isArray: isArray}
	records := jsonSplitter{in: r.in, scanner: &j.scanner, isArray: isArray}
	if err := records.each(j.readRecord); err != nil {
		return err
	}
	return j.ifAlone
}

// readRecord yields the sizes of a record that the scanner has just scanned.
func (r *jsonReader) readRecord(record []byte, line int) error {
	r.ifAlone = nil
	if r.columns == nil {
		r.ifAlone = r.checkNotColumns(record, line)
		if err := r.chooseColumns(record, line); err != nil {
			if r.ifAlone != nil && len(r.firstRecords()) == 1 {
				return r.ifAlone
			}
			return err
		}
	}
	// Among bare numbers, a blank line may be a sample whose size is missing.
	followsBlankLine := !r.isArray && line > r.lastLine+1
	if followsBlankLine && !opensContainer(record[0]) {
		return r.blankLine(r.lastLine + 1)
	}
	r.lastLine = line
	if err := r.deriveDuration(record, line); err != nil {
		return err
	}
	if !r.isAimed() {
		if err := r.aim(record, line); err != nil {
			return err
		}
	}
	if r.positional > 0 && r.scanner.counts[r.positional] > 0 {
		return errorAt(line, "the record has more than the %d sizes of the first; say which fields to use", r.positional)
	}
	var lastParsed []byte
	err := r.emit(line, nil, func(i int) []byte {
		if r.isDerived(i) {
			lastParsed = record
			return r.mixed
		}
		lastParsed = r.scanner.picked[i]
		return lastParsed
	})
	if err != nil {
		pointAt(err, record, lastParsed)
	}
	return err
}

// deriveDuration sets mixed for the current record.
func (r *jsonReader) deriveDuration(record []byte, line int) error {
	r.mixed = nil
	if r.duration == notPicked {
		return nil
	}
	if r.scanner.wanted != nil && r.scanner.counts[r.duration] > 0 {
		return nil // The record states its duration.
	}
	tracks := mixedTracks(record)
	if tracks == nil {
		return nil
	}
	seconds, err := r.mixedDuration(tracks, "tracks", line, 0)
	r.mixed = strconv.AppendFloat(nil, seconds, 'g', -1, 64)
	return err
}

// isDerived reports whether the current record has no text of its own for a column.
func (r *jsonReader) isDerived(column int) bool { return r.mixed != nil && column == r.duration }

// pointAt moves a field's error from the first line of its record to the line of its value.
func pointAt(err error, record, value []byte) {
	fault, ok := errors.AsType[*Error](err)
	if !ok || fault.Field == "" {
		return
	}
	// Both are slices of one buffer, so their capacities differ by the distance between their starts.
	offset := cap(record) - cap(value)
	if offset >= 0 && offset < len(record) {
		fault.Line += bytes.Count(record[:offset], []byte("\n"))
	}
}

// isAimed reports whether the last scan met each column once, and nothing that [jsonReader.aim] watches for.
func (r *jsonReader) isAimed() bool {
	for i, count := range r.scanner.counts {
		expected := 0
		if i < len(r.columns) && !r.isDerived(i) {
			expected = 1
		}
		if count != expected {
			return false
		}
	}
	return r.scanner.wanted != nil
}

// aim makes the scanner pick the columns as record spells them, and scans the record again.
//
// After the columns' paths come the paths to watch for, which a record should not have. One is the
// item after the positional ones. Another is the exact spelling of a column that matched only loosely.
func (r *jsonReader) aim(record []byte, line int) error {
	leaves, arrays := partsOf(record)
	var paths, watched [][]string
	for i, c := range r.columns {
		if r.isDerived(i) {
			paths = append(paths, []string{durationField})
			continue
		}
		matches := findLeaves(leaves, c.name)
		if matches == nil {
			matches = findLeaves(arrays, c.name)
		}
		if len(matches) != 1 {
			return unmatched(line, c.name, len(matches), numericNames(leaves))
		}
		path := matches[0].path
		if slices.ContainsFunc(paths, func(other []string) bool { return slices.Equal(other, path) }) {
			return fieldError(line, c.name, "it is asked for twice")
		}
		paths = append(paths, path)
		if matches[0].name() != c.name {
			watched = append(watched, strings.Split(c.name, "."))
		}
	}
	if r.positional > 0 {
		watched = [][]string{{strconv.Itoa(r.positional)}}
	}
	r.scanner.want(append(paths, watched...))
	_, err := r.scanner.scan(record)
	return err
}
