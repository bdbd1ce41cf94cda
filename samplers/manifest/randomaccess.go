package manifest

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/regimen/regimen/internal/data/records"
)

// maxInMemory is the size up to which a stream is copied to memory, and not to a temporary file.
const maxInMemory = 32 << 20

// randomAccess returns a file that can be read at any place, as binary formats need. The stream is the whole
// content of source, and is copied if source can only be read in order. The caller must call release.
func randomAccess(source *watchedReader, stream io.Reader) (file *io.SectionReader, release func(), err error) {
	if direct, ok := source.readerAt(); ok {
		return io.NewSectionReader(watchedReaderAt{source, direct}, 0, source.total), func() {}, nil
	}
	start, err := io.ReadAll(io.LimitReader(stream, maxInMemory))
	if err != nil {
		return nil, nil, err
	}
	// Progress ends with the copy, but reading the copy can still be cancelled.
	unwatched := &watchedReader{ctx: records.WithProgress(source.ctx, nil)}
	if len(start) < maxInMemory {
		return io.NewSectionReader(watchedReaderAt{unwatched, bytes.NewReader(start)}, 0, int64(len(start))), func() {}, nil
	}
	copied, size, release, err := copyToTemporary(io.MultiReader(bytes.NewReader(start), stream))
	if err != nil {
		return nil, nil, fmt.Errorf("copying it to a temporary file: %w", err)
	}
	return io.NewSectionReader(watchedReaderAt{unwatched, copied}, 0, size), release, nil
}

func copyToTemporary(stream io.Reader) (file *os.File, size int64, release func(), err error) {
	file, err = os.CreateTemp("", "regimen-manifest-")
	if err != nil {
		return nil, 0, nil, err
	}
	// Where an open file can be removed, not even a process that is killed leaves it behind.
	isRemoved := os.Remove(file.Name()) == nil
	release = func() {
		_ = file.Close() // Its content is of no further use.
		if !isRemoved {
			_ = os.Remove(file.Name())
		}
	}
	size, err = io.Copy(file, stream)
	if err != nil {
		release()
		return nil, 0, nil, err
	}
	return file, size, release, nil
}

// readerAt returns the source, if it can be read at any place and was opened at its start.
// A pipe has the methods too, but they fail.
func (r *watchedReader) readerAt() (io.ReaderAt, bool) {
	direct, ok := r.source.(io.ReaderAt)
	if !ok || r.total <= 0 {
		return nil, false
	}
	if seeker, ok := r.source.(io.Seeker); ok {
		position, err := seeker.Seek(0, io.SeekCurrent)
		return direct, err == nil && position == r.read
	}
	return direct, true
}

// watchedReaderAt reads through a copy of a [watchedReader], so that it too stops with the context and reports progress.
type watchedReaderAt struct {
	watch *watchedReader
	file  io.ReaderAt
}

func (r watchedReaderAt) ReadAt(buffer []byte, offset int64) (int, error) {
	watch := *r.watch
	watch.source = io.NewSectionReader(r.file, offset, int64(len(buffer)))
	watch.read = offset
	n, err := io.ReadFull(&watch, buffer)
	if err == io.ErrUnexpectedEOF {
		err = io.EOF
	}
	return n, err
}
