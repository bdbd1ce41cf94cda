package records

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	gzipMagic = "\x1F\x8B"
	zstdMagic = "\x28\xB5\x2F\xFD"
	// maxZstdWindow bounds the earlier text that a stream may ask us to keep. The zstd command has the same limit by default.
	maxZstdWindow = 128 << 20
)

// plainName returns the last part of a file's name, in lower case and without the ending of a compressed file.
func plainName(name string) string {
	name = strings.ToLower(filepath.Base(name))
	switch ending := filepath.Ext(name); ending {
	case ".gz", ".zst", ".zstd":
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// decompress returns the content of source, whose first bytes tell whether it is compressed and how.
func decompress(source io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(source)
	peeked, _ := buffered.Peek(len(zstdMagic)) // A failure is met again by the next read.
	head := string(peeked)
	switch {
	case strings.HasPrefix(head, gzipMagic):
		return gzip.NewReader(buffered)
	case head == zstdMagic || isSkippableFrame(head):
		// With a concurrency of 1 the decoder starts no goroutines, and so needs no closing.
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindow))
		return zstdReader{decoder}, err
	}
	return buffered, nil
}

// isSkippableFrame reports whether four bytes open a zstd frame that holds no content. pzstd starts each file with one.
func isSkippableFrame(head string) bool {
	return len(head) == len(zstdMagic) && head[0]&0xF0 == 0x50 && head[1:] == "\x2A\x4D\x18"
}

// zstdReader puts the decoder's errors into words that a user can act on.
type zstdReader struct{ decoder *zstd.Decoder }

func (z zstdReader) Read(buffer []byte) (int, error) {
	n, err := z.decoder.Read(buffer)
	_, isOfDisk := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil || errors.Is(err, io.EOF) || isOfDisk:
		return n, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, errors.New("the zstd file is cut off")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return n, fmt.Errorf("the zstd file is damaged, or needs a window above the limit of %d MiB; unpack it with zstd -d --long=31", maxZstdWindow>>20)
	case errors.Is(err, zstd.ErrUnknownDictionary):
		return n, errors.New("the zstd file was compressed with a dictionary; unpack it first")
	}
	return n, errors.New("the zstd file is damaged")
}
