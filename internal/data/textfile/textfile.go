// Package textfile reads text as editors and spreadsheets save it.
//
// A file may start with a byte-order mark, which is a few bytes that name its encoding. The package
// reads UTF-8 with or without a mark, and UTF-16 with one. It guesses no other encoding.
// [Decode] reads a whole file, such as a config, and [NewReader] streams a large one.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding is how a file stores its text.
type Encoding struct {
	mark  string            // the byte-order mark, if the file has one
	codec encoding.Encoding // nil for UTF-8
}

// marked lists the encodings that a byte-order mark can name.
var marked = []Encoding{
	{mark: "\xEF\xBB\xBF"},
	{mark: "\xFF\xFE", codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{mark: "\xFE\xFF", codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// Error says where and why a file is not text that we can read.
type Error struct {
	Offset int // in the text that was decoded
	Cause  string
}

// Error returns the cause.
func (e *Error) Error() string { return e.Cause }

// headSize is how many bytes at the start of a file decide its encoding.
const headSize = 64

func detect(head []byte) (Encoding, error) {
	head = head[:min(len(head), headSize)]
	if bytes.HasPrefix(head, []byte("\xFF\xFE\x00\x00")) || bytes.HasPrefix(head, []byte("\x00\x00\xFE\xFF")) {
		return Encoding{}, &Error{Cause: "the file's encoding is UTF-32; save it as UTF-8"}
	}
	if cause := otherKind(head); cause != "" {
		return Encoding{}, &Error{Cause: cause}
	}
	for _, e := range marked {
		if bytes.HasPrefix(head, []byte(e.mark)) {
			return e, nil
		}
	}
	if bytes.Count(head, []byte{0}) > 2 {
		cause := "the file has zero bytes: it is binary, or UTF-16 with no byte-order mark; save it as UTF-8"
		return Encoding{}, &Error{Cause: cause}
	}
	return Encoding{}, nil
}

// Decode returns a whole file as UTF-8 with no byte-order mark. With an [*Error]
// it returns what text there is, so that the place can be shown.
func Decode(data []byte) (string, Encoding, error) {
	e, err := detect(data)
	if err != nil {
		return "", e, err
	}
	data = data[len(e.mark):]
	if e.codec != nil {
		return e.decodeUTF16(data)
	}
	if utf8.Valid(data) {
		return string(data), e, nil
	}
	readable := bytes.ToValidUTF8(data, []byte("\uFFFD"))
	return string(readable), e, &Error{
		Offset: firstInvalidByte(data),
		Cause:  "the file is not UTF-8; its encoding may be Latin-1 or Windows-1252",
	}
}

// firstInvalidByte returns the offset at which data stops being UTF-8. There must be such an offset.
func firstInvalidByte(data []byte) int {
	offset := 0
	for {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size == 1 {
			return offset
		}
		offset += size
	}
}

func (e Encoding) decodeUTF16(data []byte) (string, Encoding, error) {
	text, err := e.codec.NewDecoder().Bytes(data)
	if err != nil {
		return "", e, err
	}
	// The decoder silently replaces what it cannot read. Encoding the text again shows whether it did.
	again, err := e.codec.NewEncoder().Bytes(text)
	if err != nil || !bytes.Equal(again, data) {
		firstReplaced := max(0, bytes.IndexRune(text, utf8.RuneError))
		return string(text), e, &Error{Offset: firstReplaced, Cause: "the file's UTF-16 is damaged or cut off"}
	}
	return string(text), e, nil
}

// Encode is the reverse of [Decode].
func (e Encoding) Encode(text string) ([]byte, error) {
	if e.codec == nil {
		return []byte(e.mark + text), nil
	}
	encoded, err := e.codec.NewEncoder().String(text)
	return []byte(e.mark + encoded), err
}

// NewReader streams r with no byte-order mark, and as UTF-8 if it is UTF-16. Other bytes pass unchanged.
func NewReader(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	e, err := detect(head)
	if err != nil {
		return nil, err
	}
	if _, err := buffered.Discard(len(e.mark)); err != nil {
		return nil, err
	}
	if e.codec == nil {
		return buffered, nil
	}
	return e.codec.NewDecoder().Reader(buffered), nil
}
