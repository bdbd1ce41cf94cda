package records

import (
	"bytes"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// sampleSize is how many records decide a file's format and fields.
const sampleSize = 50

// mostReadAhead is how many bytes are read ahead, at most, to decide how to read a file.
const mostReadAhead = 16 << 20

// read tells the format, and reads the file in it.
func (r *reader) read() error {
	if err := r.readAhead(); err != nil {
		return err
	}
	lines := r.firstLines()
	if r.isSegments(lines) {
		return r.readSegments()
	}
	isNumbered, err := r.hasNumberedHeader(lines)
	if err != nil {
		return err
	}
	if isNumbered {
		return r.readTable()
	}
	format := r.Format
	if format == "" {
		format = r.sniff(lines)
	}
	switch format {
	case "json", "jsonl":
		return r.readJSON(format == "json")
	case "columns":
		return r.readJSONColumns()
	case "ids":
		return r.readIDs(lines)
	case "numbers":
		return r.readNumbers()
	}
	return r.readTable()
}

// readAhead makes sure that the first lines are in the window whole, since the format and the fields are told from them.
func (r *reader) readAhead() error {
	looksLikeArray := r.extension == ".json" && bytes.HasPrefix(trim(r.in.data), []byte("["))
	if r.Format == "json" || r.Format == "columns" || looksLikeArray {
		return nil // The whole file may be one line.
	}
	for len(r.in.data) < mostReadAhead && bytes.Count(r.in.data, []byte("\n")) < sampleSize {
		if grew, err := r.in.more(); !grew {
			return err
		}
	}
	return nil
}

// firstLines returns the first lines that are not blank.
func (r *reader) firstLines() (lines [][]byte) {
	in := r.in.preview()
	for len(lines) < sampleSize {
		text, _, _ := in.nextLine()
		if len(text) == 0 {
			break
		}
		lines = append(lines, text)
	}
	return lines
}

// most reports whether at least half of the lines pass the test.
func most(lines [][]byte, test func([]byte) bool) bool {
	passed := 0
	for _, line := range lines {
		if test(line) {
			passed++
		}
	}
	return 2*passed >= len(lines)
}

// sniff tells the format from the file's name, its first lines and the wanted fields.
// The strongest signs come first. "csv" stands for a table with any delimiter.
func (r *reader) sniff(lines [][]byte) string {
	if len(lines) == 0 {
		return "numbers"
	}
	first := lines[0]
	namedTable := r.isNamedTable()
	// A table's header may start with a bracket too, as "[ms],id" does.
	surelyTable := namedTable && slices.ContainsFunc(lines, startsWithLetter)
	opensArray := first[0] == '[' && !surelyTable
	// In a .csv file, 1,5 is two cells and not one number.
	commaPartsCells := r.extension == ".csv" && hasByte(first, ',')
	wantsFieldsByName := slices.ContainsFunc(r.Fields, func(field string) bool {
		_, isPosition := tree.ParseIndex(field)
		return !isPosition
	})
	switch {
	case first[0] == '{':
		return "jsonl"
	case opensArray:
		return r.sniffArray(lines)
	case isNumeric(first) && !commaPartsCells:
		return "numbers"
	case r.isNamedJSON() && !most(lines, isNumeric):
		return "jsonl"
	case wantsFieldsByName:
		return "csv"
	case r.startsWithFolder(lines), startsWithID(lines), isIDLine(first) && most(lines, isIDLine):
		return "ids"
	case namedTable:
		return "csv"
	case most(lines, isNumeric):
		return "numbers"
	case most(lines, isIDLine) && !hasByte(first, '\t'):
		return "ids"
	}
	return "csv"
}

func (r *reader) isNamedTable() bool { return r.extension == ".csv" || r.extension == ".tsv" }

func (r *reader) isNamedJSON() bool { return r.extension == ".json" || r.isNamedJSONLines() }

func (r *reader) isNamedJSONLines() bool { return r.extension == ".jsonl" || r.extension == ".ndjson" }

// startsWithLetter reports whether a line starts with an ASCII letter, as no record of JSON does.
func startsWithLetter(line []byte) bool {
	c := line[0]
	return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
}

// sniffArray decides whether a file that starts with "[" is one array of records, or has an array on each line.
func (r *reader) sniffArray(lines [][]byte) string {
	first := lines[0]
	var s scanner
	end, err := s.scan(first)
	firstIsWholeValue := err == nil && end == len(first)
	if firstIsWholeValue && (len(lines) > 1 || (isFlatArray(first) && r.isNamedJSONLines())) {
		return "jsonl"
	}
	return "json"
}
