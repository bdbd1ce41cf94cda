package lsp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"sync"
)

// mostFrameBytes leaves room for a config of the largest size in which every byte is escaped.
const mostFrameBytes = 128 << 20

var errBadHeader = errors.New("a message needs a header with a Content-Length of at most 128 MiB")

// lengthField is not tied to the start of its line, where the rest of a message with a wrong length may stand.
var lengthField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)content-length:[ \t]*(\d+)\s*$`)
})

// readFrame returns the body of the next message. After errBadHeader, the next call finds the next good header.
func readFrame(in *bufio.Reader) ([]byte, error) {
	length, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	// The buffer grows with what arrives, and not with what the header claims.
	var body bytes.Buffer
	_, err = io.CopyN(&body, in, length)
	return body.Bytes(), err
}

// readHeader reads up to the blank line that ends a header, and returns the length of the body.
func readHeader(in *bufio.Reader) (int64, error) {
	var digits string
	isStarted := false
	for {
		line, err := readLineEnd(in)
		if err != nil {
			return 0, err
		}
		isBlank := len(bytes.TrimSpace(line)) == 0
		if isBlank && isStarted {
			break
		}
		isStarted = !isBlank
		if match := lengthField().FindSubmatch(line); match != nil {
			digits = string(match[1])
		}
	}
	length, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || length > mostFrameBytes {
		return 0, errBadHeader
	}
	return length, nil
}

// readLineEnd reads a line of any length, and returns as much of its end as a field of a header can take.
func readLineEnd(in *bufio.Reader) ([]byte, error) {
	const mostKept = 256
	var end []byte
	for {
		piece, err := in.ReadSlice('\n')
		end = append(end, piece...)
		end = end[max(0, len(end)-mostKept):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return end, err
		}
	}
}
