package records

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// readIDs reads lines of an id and its sizes, such as "utt1 3.52" or "utt1 352,80".
// The fields of such a file are the positions of the sizes, from 0.
func (r *reader) readIDs(firstLines [][]byte) error {
	var cells [][]byte
	var positions []int
	count := 0 // of the sizes on the first line, which every line must match
	wav2vec := r.startsWithFolder(firstLines)
	if err := r.checkIDsAreCertain(firstLines, wav2vec); err != nil {
		return err
	}
	if wav2vec {
		if _, _, err := r.in.nextLine(); err != nil { // The folder is no sample.
			return err
		}
	}
	for {
		text, line, err := r.in.nextLine()
		if len(text) == 0 || err != nil {
			return err
		}
		if wav2vec { // Its ids are files, whose names may have spaces, and a comma never separates two sizes.
			cells = slices.AppendSeq(cells[:0], bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\t' }))
		} else {
			cells = splitIDLine(cells[:0], text, " \t")
		}
		sizes := cells[1:]
		if count == 0 && len(sizes) > 0 {
			count = len(sizes)
			positions, err = r.choosePositions(count, line)
			if err != nil {
				return err
			}
			for _, c := range r.columns {
				c.holdsCounts = wav2vec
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

// kaldiMap matches the name of one of Kaldi's maps, such as utt2dur or utt2spk, and captures what it maps to.
var kaldiMap = lazyRegexp(`(?:utt|spk|reco)2(.+)`)

// isNamedForIDs reports whether the file's name is one that Kaldi or ESPnet gives to lines that start with an id.
func (r *reader) isNamedForIDs() bool {
	name := plainName(r.Name)
	return !r.isNamedTable() && (kaldiMap().MatchString(name) || strings.Contains(name, "_shape"))
}

// checkIDsAreCertain refuses a file in which an id could be taken for a size, or a sample for a folder.
func (r *reader) checkIDsAreCertain(lines [][]byte, wav2vec bool) error {
	if len(lines) == 0 {
		return nil
	}
	line, name, id := r.in.firstFilledLine(), plainName(r.Name), idOf(lines[0])
	mapsTo := kaldiMap().FindStringSubmatch(name)
	holdsNoSizes := name == "text" || (mapsTo != nil && !hasAny(wordsOf(mapsTo[1]), sizeWords...))
	switch {
	case holdsNoSizes && len(r.Fields) == 0:
		return errorAt(line, "in a Kaldi file of this name, the numbers are ids or labels, and not sizes; "+
			"use utt2dur or utt2num_frames, or %s to their positions after the id", howToName)
	case r.Format != "" || (wav2vec && looksLikePath(lines[0])):
		return nil
	case wav2vec:
		return errorAt(line, "%s is either the folder of the files, or a sample with no size; for a folder, %s",
			wording.Brief(string(lines[0])), howToFormat("ids"))
	case mapsTo != nil && mapsTo[1] == "dur" && hasByte(lines[0][len(id):], ','):
		return errorAt(line, "the comma is either a decimal mark or between two sizes; "+
			"write a decimal point, or for two sizes, %s", howToFormat("ids"))
	case len(r.Fields) == 0 && most(lines, hasStartAndEnd):
		return errorAt(line, "the numbers are either a recording, a start and an end, or three sizes; "+
			"for Kaldi's segments, %s; for sizes, %s", howToFormat("segments"), howToFormat("ids"))
	case isNumeric(id) && !hasLeadingZero(id) && !r.isNamedForIDs():
		return errorAt(line, "the first number of each line, such as %s, is either an id or a size; "+
			"for an id, %s; for a size, add a header", wording.Brief(string(id)), howToFormat("ids"))
	case len(r.Fields) == 0 && !hasByte(lines[0], ',') && mixesWholesAndFractions(lines):
		return errorAt(line, "whole numbers beside fractions may be the ids of speakers or recordings; "+
			"%s to the positions of the sizes after the id, from 0", howToName)
	}
	return nil
}

// mixesWholesAndFractions reports whether one position after the ids has fractions, and another has none.
func mixesWholesAndFractions(lines [][]byte) bool {
	hasFraction := make([]bool, len(splitIDLine(nil, lines[0], " \t"))-1)
	for _, line := range lines {
		sizes := splitIDLine(nil, line, " \t")[1:]
		for i := range min(len(sizes), len(hasFraction)) {
			hasFraction[i] = hasFraction[i] || hasByte(sizes[i], '.')
		}
	}
	return slices.Contains(hasFraction, true) && slices.Contains(hasFraction, false)
}

// hasLeadingZero reports whether a number is written as 024 is, and as no size is.
func hasLeadingZero(number []byte) bool {
	return len(number) > 1 && number[0] == '0' && isDigit(number[1])
}

func idOf(line []byte) []byte { return splitIDLine(nil, line, " \t")[0] }

func looksLikePath(line []byte) bool { return string(line) == "." || bytes.ContainsAny(line, `/\`) }

// splitIDLine appends the id and the sizes of a line to cells. The id ends at the first of separators.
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

// choosePositions sets the columns for lines of count sizes, and returns the position that each column reads.
func (r *reader) choosePositions(count, line int) (positions []int, err error) {
	names := r.Fields
	if len(names) == 0 {
		for i := range count {
			names = append(names, strconv.Itoa(i))
		}
	}
	for _, name := range names {
		position, ok := tree.ParseIndex(name)
		if !ok || position >= count {
			return nil, fieldError(line, name,
				"the file has no header; its fields are the positions after the id, from 0 to %d", count-1)
		}
		positions = append(positions, position)
	}
	r.setColumns(names...)
	return positions, nil
}

// checkIDLine checks that a line has count sizes, and that no comma has cut one number in two.
func checkIDLine(text []byte, line int, sizes [][]byte, count int) error {
	switch {
	case len(sizes) == 0:
		return fieldError(line, "0", "the value is missing: %s is not an id and a size", wording.Brief(string(text)))
	case len(sizes) < count:
		return fieldError(line, strconv.Itoa(len(sizes)), "the value is missing: the first line has %d sizes after its id", count)
	case len(sizes) > count:
		return fieldError(line, strconv.Itoa(count), "the line has %d sizes after its id, but the first has %d", len(sizes), count)
	}
	for i, size := range sizes[1:] {
		// Nobody writes a size as 024, so 1,024 is one number.
		if hasLeadingZero(size) && bytes.Contains(text, append([]byte(","), size...)) {
			return fieldError(line, strconv.Itoa(i+1),
				"%s is ambiguous: its comma may be part of a number; write a decimal point, and no thousands separator",
				wording.Brief(string(size)))
		}
	}
	return nil
}

// isIDLine reports whether line is an id, a space or a tab, and sizes.
func isIDLine(line []byte) bool { return hasSizesAfter(line, " \t") }

// isTabbedIDLine reports whether line is an id that may have spaces in it, a tab, and sizes.
func isTabbedIDLine(line []byte) bool { return hasSizesAfter(line, "\t") }

func hasSizesAfter(line []byte, separators string) bool {
	sizes := splitIDLine(nil, line, separators)[1:]
	return len(sizes) > 0 && !slices.ContainsFunc(sizes, func(size []byte) bool { return !isNumeric(size) })
}

// startsWithID reports whether the first line is a sample like the second, even if it has no size.
func startsWithID(lines [][]byte) bool {
	if len(lines) < 2 || hasByte(lines[0], '\t') || !isTabbedIDLine(lines[1]) {
		return false
	}
	firstLine := string(lines[0])
	firstWord, _, _ := strings.Cut(firstLine, " ")
	secondID, _, _ := strings.Cut(string(lines[1]), "\t")
	return likeIDs(firstLine, secondID) || likeIDs(firstWord, secondID)
}

// startsWithFolder recognises wav2vec's .tsv: a folder, and then lines of a file, a tab and a size.
func (r *reader) startsWithFolder(lines [][]byte) bool {
	if len(lines) < 2 || hasByte(lines[0], '\t') || !most(lines[1:], isTabbedIDLine) || startsWithID(lines) {
		return false
	}
	if looksLikePath(lines[0]) && !isIDLine(lines[0]) {
		return true
	}
	// If the second line is no sample, it is a header, and the first line is a title.
	return r.extension == ".tsv" && isTabbedIDLine(lines[1])
}
