package records

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// readNumbers reads one number a line.
func (r *reader) readNumbers() error {
	if len(r.Fields) > 1 || len(r.Fields) == 1 && r.Fields[0] != "0" {
		return &Error{1, r.Fields[len(r.Fields)-1], "the file has one number a line and no header, so leave the fields out"}
	}
	r.setColumns("")
	return r.readColumn()
}

// readColumn reads lines of one value each. There a blank line may be a sample whose size is missing.
func (r *reader) readColumn() error {
	for blank := 0; ; {
		text, line, err := r.in.nextLine()
		switch {
		case line == 0 || err != nil:
			return err
		case len(text) == 0 && blank == 0:
			blank = line
		case len(text) == 0:
		case blank > 0:
			return r.blankLine(blank)
		default:
			if err := r.emit(line, nil, func(int) []byte { return text }); err != nil {
				return err
			}
		}
	}
}

func (r *reader) blankLine(line int) error {
	return &Error{line, r.columns[0].name, "the line is blank; skipping it would shift the index of every later sample"}
}

// splitIDLine appends the id and the sizes of "utt1 3.52" or "utt1 352,80". The id ends at the first of separators.
func splitIDLine(cells [][]byte, line []byte, separators string) [][]byte {
	end := bytes.IndexAny(line, separators)
	if end < 0 {
		return append(cells, line)
	}
	cells = append(cells, line[:end])
	for size := range bytes.FieldsFuncSeq(line[end:], func(r rune) bool { return r == ' ' || r == '\t' || r == ',' }) {
		cells = append(cells, size)
	}
	return cells
}

func hasSizesAfter(separators string) func(line []byte) bool {
	return func(line []byte) bool {
		sizes := splitIDLine(nil, line, separators)[1:]
		return len(sizes) > 0 && !slices.ContainsFunc(sizes, func(size []byte) bool { return !isNumeric(size) })
	}
}

var isIDLine = hasSizesAfter(" \t")

// startsWithID reports whether the first line is a sample like the second, even if it has no size.
func startsWithID(lines [][]byte) bool {
	if len(lines) < 2 || bytes.Contains(lines[0], []byte("\t")) || !hasSizesAfter("\t")(lines[1]) {
		return false
	}
	second := string(splitIDLine(nil, lines[1], "\t")[0])
	return likeIDs(string(lines[0]), second) || likeIDs(string(splitIDLine(nil, lines[0], " ")[0]), second)
}

// startsWithFolder recognises wav2vec's .tsv: a folder, and then lines of a file, a tab and a size.
func (r *reader) startsWithFolder(lines [][]byte) bool {
	if len(lines) < 2 || bytes.Contains(lines[0], []byte("\t")) || !most(lines[1:], hasSizesAfter("\t")) || startsWithID(lines) {
		return false
	}
	if string(lines[0]) == "." || bytes.ContainsAny(lines[0], `/\`) && !isIDLine(lines[0]) {
		return true
	}
	return r.extension == ".tsv" && hasSizesAfter("\t")(lines[1]) // Else it is a title above a header.
}

// readIDs reads an id and sizes on each line. Its fields are the sizes' positions, from 0.
func (r *reader) readIDs(firstLines [][]byte) error {
	var cells [][]byte
	var positions []int
	wav2vec := r.startsWithFolder(firstLines)
	for count, skip := 0, wav2vec; ; {
		text, line, err := r.in.nextLine()
		if line == 0 || err != nil {
			return err
		}
		if len(text) == 0 || skip {
			skip = skip && len(text) == 0
			continue
		}
		if wav2vec { // Its ids are files, whose names may have spaces, and a comma parts no two sizes.
			cells = slices.AppendSeq(cells[:0], bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\t' }))
		} else {
			cells = splitIDLine(cells[:0], text, " \t")
		}
		sizes := cells[1:]
		if count == 0 && len(sizes) > 0 {
			count = len(sizes)
			if positions, err = r.choosePositions(count, line); err != nil {
				return err
			}
			for _, c := range r.columns {
				c.counts = wav2vec
			}
		}
		if err := checkIDLine(text, line, sizes, count); err != nil {
			return err
		}
		if err := r.emit(line, cells, func(i int) []byte { return sizes[positions[i]] }); err != nil {
			return err
		}
	}
}

// checkIDLine checks that a line has count sizes, and that no comma has cut one number in two.
func checkIDLine(text []byte, line int, sizes [][]byte, count int) error {
	switch {
	case len(sizes) == 0:
		return &Error{line, "0", fmt.Sprintf("the value is missing: %s is not an id and a size", wording.Brief(string(text)))}
	case len(sizes) < count:
		return &Error{line, strconv.Itoa(len(sizes)), fmt.Sprintf("the value is missing: the first line has %d sizes after its id", count)}
	case len(sizes) > count:
		return &Error{line, strconv.Itoa(count), fmt.Sprintf("the line has %d sizes after its id, but the first has %d", len(sizes), count)}
	}
	for i, size := range sizes[1:] {
		if len(size) > 1 && size[0] == '0' && size[1] >= '0' && size[1] <= '9' && bytes.Contains(text, append([]byte(","), size...)) {
			return &Error{line, strconv.Itoa(i + 1),
				fmt.Sprintf("%s is ambiguous: its comma may be part of a number; write a decimal point, and no thousands separator", wording.Brief(string(size)))}
		}
	}
	return nil
}

func (r *reader) choosePositions(count, line int) (positions []int, err error) {
	names := r.Fields
	for i := 0; len(r.Fields) == 0 && i < count; i++ {
		names = append(names, strconv.Itoa(i))
	}
	for _, name := range names {
		position, ok := tree.ParseIndex(name)
		if !ok || position >= count {
			return nil, &Error{line, name, "the file has no header; its fields are the positions after the id, from 0 to " + strconv.Itoa(count-1)}
		}
		positions = append(positions, position)
	}
	r.setColumns(names...)
	return positions, nil
}
