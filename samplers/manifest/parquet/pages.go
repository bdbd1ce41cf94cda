package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// page is a dictionary or a data page of either version, checked and decompressed.
type page struct {
	isDictionary             bool
	entries                  int // values, nulls and empty lists
	encoding                 format.Encoding
	repetitions, definitions runDecoder
	values                   []byte
}

// pageReader reads the pages of one chunk after another. A page is valid until the next is read.
type pageReader struct {
	*table
	decompressor
	chunk       *format.ColumnMetaData
	offset, end int64 // of the part of the chunk that is left
	stored      []byte
}

func (r *pageReader) start(chunk *format.ColumnChunk, f *field) error {
	meta := &chunk.MetaData
	switch {
	case chunk.FilePath != "":
		return errors.New("its values are in another file; name the files that hold the data")
	case chunk.CryptoMetadata.Value != nil:
		return errors.New("it is encrypted")
	case meta.Type != f.physical || !slices.Equal(meta.PathInSchema, f.path):
		return errSchema
	}
	r.chunk = meta
	r.offset = meta.DataPageOffset
	if meta.DictionaryPageOffset > 0 {
		r.offset = min(r.offset, meta.DictionaryPageOffset)
	}
	if r.offset < int64(len(magic)) || meta.TotalCompressedSize < 0 || meta.TotalCompressedSize > r.dataEnd-r.offset {
		return damaged("file", "the column lies outside its data")
	}
	r.end = r.offset + meta.TotalCompressedSize
	return nil
}

func (r *pageReader) read(size int64) ([]byte, error) {
	r.stored = slices.Grow(r.stored[:0], int(size))[:size]
	return r.stored, r.readAt(r.stored, r.offset)
}

// readHeader tries ever longer stretches of the file, since the length of a header is not stored.
func (r *pageReader) readHeader() (*format.PageHeader, error) {
	for _, size := range []int64{256, 16 << 10, 16 << 20} {
		data, err := r.read(min(size, r.end-r.offset))
		if err != nil {
			return nil, err
		}
		var header format.PageHeader
		if length, ok := decodeThrift(data, &header); ok {
			r.offset += int64(length)
			return &header, r.checkSizes(&header)
		}
	}
	return nil, damaged("page", "its header cannot be decoded")
}

func (r *pageReader) checkSizes(header *format.PageHeader) error {
	// Memory for more than a usual page is set aside only if the footer agrees.
	const usual = 2 << 20
	stored := int64(header.CompressedPageSize)
	plain := int64(header.UncompressedPageSize)
	switch {
	case stored < 0 || plain < 0 || stored > r.end-r.offset || plain > max(usual, r.chunk.TotalUncompressedSize):
		return damaged("page", "it is larger than its column")
	case max(stored, plain) > maxPart:
		return errors.New("the page is larger than the limit of 256 MiB")
	}
	return nil
}

func (r *pageReader) next(f *field) (*page, error) {
	if r.offset == r.end {
		return nil, damaged("column", "it has fewer values than the footer states")
	}
	header, err := r.readHeader()
	if err != nil {
		return nil, err
	}
	stored, err := r.read(int64(header.CompressedPageSize))
	if err != nil {
		return nil, err
	}
	r.offset += int64(len(stored))
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return nil, damaged("page", "its checksum is wrong")
	}
	size := int(header.UncompressedPageSize)
	switch {
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		return r.dictionaryPage(&header.DictionaryPageHeader.V, stored, size, f)
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		return r.firstVersion(&header.DataPageHeader.V, stored, size, f)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return r.secondVersion(&header.DataPageHeaderV2.V, stored, size, f)
	}
	return nil, damaged("page", "it is of no known type")
}

func (r *pageReader) dictionaryPage(header *format.DictionaryPageHeader, stored []byte, size int, f *field) (p *page, err error) {
	p = &page{isDictionary: true, entries: int(header.NumValues), encoding: header.Encoding}
	if !f.isList {
		p.values, err = r.decompress(r.chunk.Codec, stored, size)
	}
	return p, err
}

var errLevels = damaged("page", "its levels are longer than the page")

// firstVersion reads a page that is compressed as a whole, and in which each kind of level follows its length.
func (r *pageReader) firstVersion(header *format.DataPageHeader, stored []byte, size int, f *field) (*page, error) {
	data, err := r.decompress(r.chunk.Codec, stored, size)
	if err != nil {
		return nil, err
	}
	p := &page{entries: int(header.NumValues), encoding: header.Encoding}
	p.repetitions, data, err = cutLevels(data, f.repetition, header.RepetitionLevelEncoding)
	if err != nil {
		return nil, err
	}
	p.definitions, p.values, err = cutLevels(data, f.definition, header.DefinitionLevelEncoding)
	return p, err
}

func cutLevels(data []byte, highest uint32, encoding format.Encoding) (levels runDecoder, rest []byte, err error) {
	switch {
	case highest == 0:
		return constant(), data, nil
	case encoding != format.RLE:
		return levels, nil, unknownEncoding(encoding)
	case len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4):
		return levels, nil, errLevels
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return newLevels(data[4:end], highest), data[end:], nil
}

// secondVersion reads a page whose levels are not compressed, so that the items of lists can stay packed.
func (r *pageReader) secondVersion(header *format.DataPageHeaderV2, stored []byte, size int, f *field) (p *page, err error) {
	split := int64(header.RepetitionLevelsByteLength)
	end := split + int64(header.DefinitionLevelsByteLength)
	if split < 0 || end < split || end > int64(min(len(stored), size)) {
		return nil, errLevels
	}
	p = &page{
		entries:     int(header.NumValues),
		encoding:    header.Encoding,
		repetitions: newLevels(stored[:split], f.repetition),
		definitions: newLevels(stored[split:end], f.definition),
	}
	codec := r.chunk.Codec
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		codec = format.Uncompressed
	}
	if !f.isList {
		p.values, err = r.decompress(codec, stored[end:], size-int(end))
	}
	return p, err
}

func newLevels(data []byte, highest uint32) runDecoder {
	if highest == 0 {
		return constant()
	}
	return runDecoder{data: data, width: uint(bits.Len32(highest))}
}

func unknownEncoding(encoding format.Encoding) error {
	return fmt.Errorf("its encoding, %v, cannot be read; write the column with the plain or the dictionary encoding", encoding)
}
