package parquet

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// decompressor unpacks pages, and never writes more bytes than a page's header states.
type decompressor struct {
	buffer []byte
	zstd   *zstd.Decoder
}

// decompress returns the size bytes that packed stands for. The result is valid until the next call.
func (d *decompressor) decompress(codec format.CompressionCodec, packed []byte, size int) ([]byte, error) {
	if codec == format.Uncompressed {
		if len(packed) != size {
			return nil, damaged("page", "it does not have its stated size")
		}
		return packed, nil
	}
	if size == 0 {
		return nil, nil
	}
	d.buffer = slices.Grow(d.buffer[:0], size)
	plain := d.buffer[:size:size]
	var ok bool
	switch codec {
	case format.Snappy:
		ok = fillFromSnappy(plain, packed)
	case format.Gzip:
		stream, err := gzip.NewReader(bytes.NewReader(packed))
		ok = err == nil && fillFromStream(plain, stream)
	case format.Brotli:
		ok = fillFromStream(plain, brotli.NewReader(bytes.NewReader(packed)))
	case format.Zstd:
		ok = d.fillFromZstd(plain, packed)
	case format.Lz4Raw:
		n, err := lz4.UncompressBlock(packed, plain)
		ok = err == nil && n == size
	default:
		return nil, fmt.Errorf("its compression, %v, cannot be read; write the file with snappy or zstd", codec)
	}
	if !ok {
		return nil, damaged("page", "it cannot be decompressed as %v", codec)
	}
	return plain, nil
}

func fillFromSnappy(plain, packed []byte) bool {
	if size, err := snappy.DecodedLen(packed); err != nil || size != len(plain) {
		return false
	}
	_, err := snappy.Decode(plain, packed)
	return err == nil
}

func fillFromStream(plain []byte, stream io.Reader) bool {
	if _, err := io.ReadFull(stream, plain); err != nil {
		return false
	}
	// The stream tests its own checksum only at its end.
	extra, err := io.Copy(io.Discard, io.LimitReader(stream, 1))
	return extra == 0 && err == nil
}

func (d *decompressor) fillFromZstd(plain, packed []byte) bool {
	if d.zstd == nil {
		// These options are valid. With them the decoder starts no goroutine, and needs no closing.
		d.zstd, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	}
	decoded, err := d.zstd.DecodeAll(packed, plain[:0])
	// The decoder may have moved to a buffer of its own.
	return err == nil && len(decoded) == len(plain) && copy(plain, decoded) == len(plain)
}
