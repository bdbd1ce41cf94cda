package records

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
)

const (
	maxRecord = 64 << 20
	blockSize = 256 << 10
)

// input is a window on a stream, which grows to hold one record.
type input struct {
	source io.Reader
	buffer []byte
	data   []byte // the part of buffer that has not been consumed
	line   int    // at the start of data
	err    error  // what ended the stream, once it has ended
	oldMac bool   // lines end in a lone carriage return
}

func newInput(source io.Reader) *input {
	in := &input{source: source, line: 1}
	_, _ = in.more() // A failure is kept, and met again where the data ends.
	if in.oldMac = bytes.IndexByte(in.data, '\n') < 0 && bytes.IndexByte(in.data[:max(0, len(in.data)-1)], '\r') >= 0; in.oldMac {
		replaceReturns(in.data)
	}
	return in
}

// preview returns an input of what in has read ahead, to try things on.
func (in *input) preview() *input { return &input{data: in.data, line: in.line, err: io.EOF} }

func replaceReturns(data []byte) {
	for i, c := range data {
		if c == '\r' {
			data[i] = '\n'
		}
	}
}

// more extends data, and reports whether it could. Slices of data are invalid afterwards.
func (in *input) more() (bool, error) {
	switch {
	case errors.Is(in.err, io.EOF):
		return false, nil
	case in.err != nil:
		return false, readError(in.line+bytes.Count(in.data, []byte("\n")), in.err)
	case len(in.data) > maxRecord+len("\r"):
		return false, longRecord(in.line)
	}
	filled := len(in.data)
	in.buffer = slices.Grow(append(in.buffer[:0], in.data...), min(max(blockSize-filled, filled), maxRecord+len("\r\n")-filled))
	in.buffer = in.buffer[:cap(in.buffer)]
	for filled < len(in.buffer) && in.err == nil {
		var n int
		if n, in.err = in.source.Read(in.buffer[filled:]); in.oldMac {
			replaceReturns(in.buffer[filled : filled+n])
		}
		filled += n
	}
	in.data = in.buffer[:filled]
	return true, nil
}

func longRecord(line int) error {
	return errorAt(line, "the record is longer than the limit of 64 MiB")
}

func readError(line int, err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errorAt(line, "the gzipped file is cut off")
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return errorAt(line, "the gzipped file is damaged")
	}
	return errorAt(line, "%v", err)
}

func (in *input) consume(n int) {
	in.line += bytes.Count(in.data[:n], []byte("\n"))
	in.data = in.data[n:]
}

// lineEnd returns the offset in data after the end of the line that offset from is in, or from at the end of the file.
func (in *input) lineEnd(from int) (int, error) {
	for searched := from; ; {
		if i := bytes.IndexByte(in.data[searched:], '\n'); i >= 0 {
			if end := searched + i; end > maxRecord+len("\r") || end > maxRecord && in.data[end-1] != '\r' {
				return 0, longRecord(in.line)
			}
			return searched + i + 1, nil
		}
		searched = len(in.data)
		if grew, err := in.more(); !grew {
			if err == nil && searched > maxRecord {
				err = longRecord(in.line)
			}
			return searched, err
		}
	}
}

// nextLine returns a line without its outer spaces, and its number. At the end of the file that is 0.
func (in *input) nextLine() (text []byte, number int, err error) {
	end, err := in.lineEnd(0)
	if end == 0 {
		return nil, 0, err
	}
	text, number = trim(in.data[:end]), in.line
	in.data, in.line = in.data[end:], in.line+1
	return text, number, err
}

// trim drops outer spaces, and the Ctrl-Z with which some Windows tools end a file.
func trim(text []byte) []byte { return bytes.TrimSpace(bytes.TrimSuffix(text, []byte{0x1A})) }

// skipSpace consumes white space, and reports whether anything follows it.
func (in *input) skipSpace() (bool, error) {
	for {
		for len(in.data) > 0 {
			switch in.data[0] {
			case '\n':
				in.line++
			case ' ', '\t', '\r', 0x1A:
			default:
				return true, nil
			}
			in.data = in.data[1:]
		}
		if grew, err := in.more(); !grew {
			return false, err
		}
	}
}
