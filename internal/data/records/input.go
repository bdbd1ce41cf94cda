package records

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
)

const (
	// maxRecord is the limit on the bytes of one record, without its line ending.
	maxRecord = 64 << 20
	// blockSize is the size of the window, unless a record needs more.
	blockSize = 256 << 10
	// ctrlZ is the byte with which some Windows tools end a file.
	ctrlZ = 0x1A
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
	in.oldMac = hasOnlyLoneReturns(in.data)
	if in.oldMac {
		replaceReturns(in.data)
	}
	return in
}

// hasOnlyLoneReturns reports whether the lines of data end in carriage returns, with no line feeds.
func hasOnlyLoneReturns(data []byte) bool {
	if len(data) == 0 || hasByte(data, '\n') {
		return false
	}
	// A return in the last byte proves nothing, since its line feed may not have been read yet.
	return hasByte(data[:len(data)-1], '\r')
}

// isBlank reports whether nothing but white space is left in the stream.
func (in *input) isBlank() bool { return len(trim(in.data)) == 0 && errors.Is(in.err, io.EOF) }

// preview returns a second input that holds only what has been read ahead. Reading it consumes nothing of the first.
func (in *input) preview() *input { return &input{data: in.data, line: in.line, err: io.EOF} }

// firstFilledLine returns the number of the next line that is not blank. It consumes nothing.
func (in *input) firstFilledLine() int {
	ahead := in.preview()
	_, _ = ahead.skipSpace() // A preview cannot fail.
	return ahead.line
}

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
	// Move the data to the front. Then make room for a block, or for as much again, within the limit of a record.
	in.buffer = append(in.buffer[:0], in.data...)
	filled := len(in.data)
	wanted := min(max(blockSize, 2*filled), maxRecord+len("\r\n"))
	in.buffer = slices.Grow(in.buffer, wanted-filled)
	in.buffer = in.buffer[:cap(in.buffer)]
	for filled < len(in.buffer) && in.err == nil {
		var n int
		n, in.err = in.source.Read(in.buffer[filled:])
		if in.oldMac {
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

// lineEnd reads on until data holds the whole line that starts at offset from, and returns the offset
// just after that line. At the end of the file there is no such line, and the result is from itself.
func (in *input) lineEnd(from int) (int, error) {
	searched := from
	for {
		if i := bytes.IndexByte(in.data[searched:], '\n'); i >= 0 {
			lineFeed := searched + i
			if isTooLong(in.data[:lineFeed]) {
				return 0, longRecord(in.line)
			}
			return lineFeed + 1, nil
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

// isTooLong reports whether a record passes the limit. The carriage return of its line ending does not count.
func isTooLong(record []byte) bool {
	return len(record) > maxRecord && len(bytes.TrimSuffix(record, []byte("\r"))) > maxRecord
}

// nextLine returns the next line that is not blank, without its outer spaces, and its number.
// At the end of the file the text is empty, and the number means nothing.
func (in *input) nextLine() (text []byte, number int, err error) {
	for len(text) == 0 && err == nil {
		var end int
		if end, err = in.lineEnd(0); end == 0 {
			break
		}
		text, number = trim(in.data[:end]), in.line
		in.data = in.data[end:]
		in.line++
	}
	return text, number, err
}

// trim drops outer spaces, and a final [ctrlZ].
func trim(text []byte) []byte { return bytes.TrimSpace(bytes.TrimSuffix(text, []byte{ctrlZ})) }

// skipSpace consumes white space, and reports whether anything follows it.
func (in *input) skipSpace() (bool, error) {
	for {
		for len(in.data) > 0 {
			switch in.data[0] {
			case '\n':
				in.line++
			case ' ', '\t', '\r', ctrlZ:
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

// accept consumes white space. If c comes next, it consumes that too and reports true.
func (in *input) accept(c byte) (bool, error) {
	more, err := in.skipSpace()
	if !more || in.data[0] != c {
		return false, err
	}
	in.consume(1)
	return true, nil
}
