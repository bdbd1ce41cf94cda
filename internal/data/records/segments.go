package records

import (
	"bytes"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

// These are the positions of the words in a line of Kaldi's segments, such as "utt1 recording1 2.5 6.0".
// A fifth word may name the channel.
const (
	segmentStart   = 2
	segmentEnd     = 3
	segmentChannel = 4
)

// isSegments reports whether the file is Kaldi's list of segments. A file of that name in another format is not.
func (r *reader) isSegments(lines [][]byte) bool {
	isLeftToUs := r.Format == "" && len(r.Fields) == 0
	isNamed := strings.TrimSuffix(plainName(r.Name), ".txt") == "segments"
	return r.Format == "segments" || (isLeftToUs && isNamed && len(lines) > 0 && most(lines, isSegmentLine))
}

// hasStartAndEnd reports whether a line could be a segment, whatever the name of its file.
func hasStartAndEnd(line []byte) bool {
	if !isSegmentLine(line) {
		return false
	}
	words := bytes.Fields(line)
	start, _ := parseNumber(words[segmentStart], true)
	end, _ := parseNumber(words[segmentEnd], true)
	return start < end
}

func isSegmentLine(line []byte) bool {
	words := bytes.Fields(line)
	if opensContainer(line[0]) || !hasSegmentWords(words) {
		return false
	}
	isList := bytes.HasSuffix(words[segmentStart], []byte(","))
	return !isList && isNumeric(words[segmentStart]) && isNumeric(words[segmentEnd])
}

func hasSegmentWords(words [][]byte) bool {
	hasChannel := len(words) == segmentChannel+1 && len(words[segmentChannel]) == 1
	return len(words) == segmentEnd+1 || hasChannel
}

// readSegments yields how long each segment lasts.
func (r *reader) readSegments() error {
	if len(r.Fields) > 0 {
		return fieldError(1, r.Fields[0], "a segment's only size is its duration, so leave the fields out")
	}
	r.setColumns(durationField)
	starts := &column{name: "start", check: r.Check, pointIsDecimal: true}
	ends := &column{name: "end", check: r.Check, pointIsDecimal: true}
	for {
		text, line, err := r.in.nextLine()
		if len(text) == 0 || err != nil {
			return err
		}
		words := bytes.Fields(text)
		if !hasSegmentWords(words) {
			return errorAt(line, "%s is not a segment, which has an id, a recording, a start and an end", wording.Brief(string(text)))
		}
		start, err := starts.parse(words[segmentStart], line)
		if err != nil {
			return err
		}
		if written, _ := parseNumber(words[segmentEnd], false); written == -1 {
			return fieldError(line, ends.name, "-1 stands for the end of the recording, which this file does not give; use utt2dur")
		}
		end, err := ends.parse(words[segmentEnd], line)
		if err != nil {
			return err
		}
		if end < start {
			return fieldError(line, ends.name, "the segment ends at %v, before its start at %v", end, start)
		}
		r.values[0] = roundSeconds(end - start)
		if err := r.yield(line, r.values); err != nil {
			return err
		}
	}
}
