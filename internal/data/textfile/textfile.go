// Package textfile reads text as editors and spreadsheets save it.
//
// A file may start with a byte-order mark, which is a few bytes that name its encoding. The package
// reads UTF-8 with or without a mark, and UTF-16 with one. It guesses no other encoding.
// [Decode] reads a whole file, such as a config, and [NewReader] streams a large one.
package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is how a file stores its text. The zero value is UTF-8 with no byte-order mark.
type Encoding struct{ codec encoding.Encoding }

var encodings = []Encoding{
	{unicode.UTF8},
	{unicode.UTF8BOM},
	{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	{unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
}

// Encode is the reverse of [Decode].
func (e Encoding) Encode(text string) ([]byte, error) {
	return cmp.Or(e.codec, unicode.UTF8).NewEncoder().Bytes([]byte(text))
}

// Decode returns a whole file as UTF-8 with no byte-order mark. If some bytes cannot be read, it
// returns an error, and also the text with U+FFFD in their place, so that the place can be shown.
func Decode(data []byte) (string, Encoding, error) {
	decoded, err := decode(data)
	if err != nil {
		return "", Encoding{}, err
	}
	text := string(decoded)
	// The decoder names no encoding, and is silent about what it cannot read. Getting the same bytes back settles both.
	for _, e := range encodings {
		if again, err := e.Encode(text); err == nil && bytes.Equal(again, data) {
			return text, e, nil
		}
	}
	if utf8.Valid(decoded) {
		return text, Encoding{}, errors.New("the file's UTF-16 is damaged or cut off")
	}
	text = string(bytes.ToValidUTF8(decoded, []byte("\uFFFD")))
	return text, Encoding{}, errors.New("the file is not UTF-8; its encoding may be Latin-1 or Windows-1252")
}

// NewReader streams r with no byte-order mark, and as UTF-8 if it is UTF-16. Other bytes pass unchanged.
func NewReader(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	decoded, err := decode(head)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(decoded, head) {
		return buffered, nil // There is no mark, and a transformer would only copy the stream in small pieces.
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), nil
}

// headSize is how many bytes at the start of a file decide whether it is text.
const headSize = 1024

// decode converts a file, or its start, as its byte-order mark says. It refuses a file that is not text.
func decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	head := text[:min(len(text), headSize)]
	zeros := bytes.Count(head, []byte{0})
	switch {
	case bytes.HasPrefix(head, []byte("version https://git-lfs.github.com/spec/")):
		return nil, errors.New("the file is a Git LFS pointer, not the data itself; run git lfs pull")
	case zeros > 2, zeros > 0 && !utf8.Valid(head): // A stray zero is left to the reader, which names its line.
		return nil, errors.New("the file is not text: it is binary, compressed, UTF-32, " +
			"or UTF-16 with no byte-order mark; unpack or export it, and save it as UTF-8")
	}
	return text, err
}
