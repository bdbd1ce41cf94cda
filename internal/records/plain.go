package records

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/tree"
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
			return &Error{blank, r.columns[0].name, "the line is blank; skipping it would shift the index of every later sample"}
		default:
			if err := r.emit(line, nil, func(int) []byte { return text }); err != nil {
				return err
			}
		}
	}
}

// splitIDLine appends the sizes of "utt1 3.52" or "utt1 352,80". The id ends at the first of separators.
func splitIDLine(sizes [][]byte, line []byte, separators string) (id []byte, _ [][]byte) {
	end := bytes.IndexAny(line, separators)
	if end < 0 {
		return line, sizes
	}
	for size := range bytes.FieldsFuncSeq(line[end:], func(r rune) bool { return r == ' ' || r == '\t' || r == ',' }) {
		sizes = append(sizes, size)
	}
	return line[:end], sizes
}

func hasSizesAfter(separators string) func(line []byte) bool {
	return func(line []byte) bool {
		_, sizes := splitIDLine(nil, line, separators)
		return len(sizes) > 0 && !slices.ContainsFunc(sizes, func(size []byte) bool { return !isNumeric(size) })
	}
}

var isIDLine = hasSizesAfter(" \t")

// startsWithFolder recognises wav2vec's .tsv: a folder, and then lines of a file, a tab and a size.
func (r *reader) startsWithFolder(lines [][]byte) bool {
	if len(lines) < 2 || bytes.Contains(lines[0], []byte("\t")) || !most(lines[1:], hasSizesAfter("\t")) {
		return false
	}
	if string(lines[0]) == "." || bytes.ContainsAny(lines[0], `/\`) && !isIDLine(lines[0]) {
		return true
	}
	return r.extension == ".tsv" && hasSizesAfter("\t")(lines[1]) // Else it is a title above a header.
}

// readIDs reads an id and sizes on each line. Its fields are the sizes' positions, from 0.
func (r *reader) readIDs(firstLines [][]byte) error {
	var sizes [][]byte
	var positions []int
	var id []byte
	skip, separators := r.startsWithFolder(firstLines), " \t"
	if skip { // The ids are then files, whose names may have spaces.
		separators = "\t"
	}
	for count := 0; ; {
		text, line, err := r.in.nextLine()
		if line == 0 || err != nil {
			return err
		}
		if len(text) == 0 || skip {
			skip = skip && len(text) == 0
			continue
		}
		if id, sizes = splitIDLine(sizes[:0], text, separators); len(sizes) == 0 {
			return errorAt(line, "the size is missing: %s is not an id and a size", tree.Brief(string(text)))
		}
		if count == 0 {
			count = len(sizes)
			if positions, err = r.choosePositions(count, line); err != nil {
				return err
			}
		}
		if len(sizes) != count {
			return errorAt(line, "the line has %d sizes after its id, but the first has %d", len(sizes), count)
		}
		if err := r.emit(line, id, func(i int) []byte { return sizes[positions[i]] }); err != nil {
			return err
		}
	}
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
