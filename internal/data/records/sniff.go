package records

import (
	"bytes"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// sampleSize is how many records decide a file's format and fields.
const sampleSize = 50

// read tells the format, and reads the file in it.
func (r *reader) read() error {
	if err := r.readAhead(); err != nil {
		return err
	}
	lines := r.firstLines()
	format := r.Format
	if format == "" {
		format = r.sniff(lines)
	}
	switch format {
	case "json", "jsonl":
		return r.readJSON(format == "json")
	case "ids":
		return r.readIDs(lines)
	case "numbers":
		return r.readNumbers()
	}
	return r.readTable()
}

// readAhead makes the first lines whole where they are long, so that what is told from them holds.
func (r *reader) readAhead() error {
	const mostBytes = 16 << 20
	if r.Format == "json" || r.extension == ".json" && bytes.HasPrefix(trim(r.in.data), []byte("[")) {
		return nil // The whole of it may be one line.
	}
	for len(r.in.data) < mostBytes && bytes.Count(r.in.data, []byte("\n")) < sampleSize {
		if grew, err := r.in.more(); !grew {
			return err
		}
	}
	return nil
}

// firstLines returns the first lines that are not blank.
func (r *reader) firstLines() (lines [][]byte) {
	for in := r.in.preview(); len(lines) < sampleSize; {
		text, number, _ := in.nextLine()
		if number == 0 {
			break
		}
		if len(text) > 0 {
			lines = append(lines, text)
		}
	}
	return lines
}

func most(lines [][]byte, test func([]byte) bool) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(lines), test)) <= len(lines)
}

func (r *reader) sniff(lines [][]byte) string {
	if len(lines) == 0 {
		return "numbers"
	}
	first := lines[0]
	namedTable := r.extension == ".csv" || r.extension == ".tsv"
	namedJSON := r.extension == ".json" || r.extension == ".jsonl" || r.extension == ".ndjson"
	namesFields := slices.ContainsFunc(r.Fields, func(field string) bool {
		_, isPosition := tree.ParseIndex(field)
		return !isPosition
	})
	switch {
	case first[0] == '{' || first[0] == '[' && (!namedTable || !slices.ContainsFunc(lines, isWords)):
		return r.sniffJSON(lines)
	case isNumeric(first) && (r.extension != ".csv" || !bytes.Contains(first, []byte(","))):
		return "numbers"
	case namedJSON && !most(lines, isNumeric):
		return "jsonl"
	case namesFields:
		return "csv"
	case r.startsWithFolder(lines), startsWithID(lines), isIDLine(first) && most(lines, isIDLine):
		return "ids"
	case namedTable:
		return "csv"
	case most(lines, isNumeric):
		return "numbers"
	case most(lines, isIDLine) && !bytes.Contains(first, []byte("\t")):
		return "ids"
	}
	return "csv"
}

// isWords reports whether a line starts as no line of JSON does.
func isWords(line []byte) bool { return line[0]|0x20 >= 'a' && line[0]|0x20 <= 'z' }

// sniffJSON tells one array that holds the records from a line for each record.
func (r *reader) sniffJSON(lines [][]byte) string {
	first := lines[0]
	if first[0] == '{' {
		return "jsonl"
	}
	var s scanner
	if end, err := s.scan(first); err != nil || end < len(first) {
		return "json"
	}
	if flat := !bytes.ContainsAny(first[1:], "[{"); len(lines) > 1 || flat && (r.extension == ".jsonl" || r.extension == ".ndjson") {
		return "jsonl"
	}
	return "json"
}
