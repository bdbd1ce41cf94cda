package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
)

// valueDecoder fills a slice of at most [batchSize] with the next values of a page.
type valueDecoder func(values []float64) error

// oldDictionary is what version 1 of the format calls both a dictionary and the indices into it.
const oldDictionary = format.PlainDictionary //nolint:staticcheck // Files still have it.

var errValues = damaged("page", "its values cannot be decoded")

func (r *columnReader) readDictionary(p *page) error {
	if p.encoding != format.Plain && p.encoding != oldDictionary {
		return unknownEncoding(p.encoding)
	}
	if len(r.dictionary) > 0 || p.entries > len(p.values)/r.number.width {
		return errValues
	}
	r.dictionary = slices.Grow(r.dictionary, p.entries)[:p.entries]
	r.number.parseAll(r.dictionary, p.values)
	return nil
}

func (r *columnReader) newValueDecoder(p *page) (valueDecoder, error) {
	isInteger := r.physical == format.Int32 || r.physical == format.Int64
	plain := p.values
	var err error
	switch {
	case p.encoding == format.Plain:
	case p.encoding == format.RLEDictionary || p.encoding == oldDictionary:
		return r.dictionaryDecoder(p.values)
	case p.encoding == format.ByteStreamSplit && len(p.values) <= p.entries*r.number.width:
		plain, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(nil, p.values, r.number.width)
	case p.encoding == format.ByteStreamSplit:
		err = errValues
	case p.encoding == format.DeltaBinaryPacked && isInteger:
		plain, err = undoDeltas(p, r.number.width)
	default:
		return nil, unknownEncoding(p.encoding)
	}
	if err != nil {
		return nil, errValues
	}
	return r.plainDecoder(plain), nil
}

func (r *columnReader) plainDecoder(stored []byte) valueDecoder {
	return func(values []float64) error {
		size := len(values) * r.number.width
		if size > len(stored) {
			return errValues
		}
		r.number.parseAll(values, stored)
		stored = stored[size:]
		return nil
	}
}

// dictionaryDecoder reads indices into the dictionary, which follow one byte that gives their width in bits.
func (r *columnReader) dictionaryDecoder(stored []byte) (valueDecoder, error) {
	if len(stored) == 0 || stored[0] > 32 {
		return nil, errValues
	}
	runs := runDecoder{data: stored[1:], width: uint(stored[0])}
	return func(values []float64) error {
		indices := r.indices[:len(values)]
		if err := runs.read(indices); err != nil {
			return err
		}
		dictionary := r.dictionary
		for i, index := range indices {
			if uint64(index) >= uint64(len(dictionary)) {
				return damaged("page", "it points outside its dictionary")
			}
			values[i] = dictionary[index]
		}
		return nil
	}, nil
}

// undoDeltas returns the integers of a page of differences, as the plain encoding would store them.
func undoDeltas(p *page, width int) ([]byte, error) {
	if !hasWholeDeltas(p.values, min(p.entries, maxPart/width), 8*width) {
		return nil, errValues
	}
	var encoding delta.BinaryPackedEncoding
	var integers any
	var err error
	if width == 4 {
		integers, err = encoding.DecodeInt32(nil, p.values)
	} else {
		integers, err = encoding.DecodeInt64(nil, p.values)
	}
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.LittleEndian, integers)
}

// hasWholeDeltas checks what the library's decoder takes on trust: the number of values, the
// width in bits of each part of a block, and that the bytes of each part are there.
func hasWholeDeltas(data []byte, maxValues, maxBits int) bool {
	ok := true
	varint := func() uint64 {
		value, n := binary.Uvarint(data)
		ok = ok && n > 0
		data = data[max(n, 0):]
		return value
	}
	blockSize := varint()
	parts := varint()
	count := varint()
	varint() // The first value.
	if !ok || parts == 0 || parts > blockSize || blockSize > 1<<20 || count > uint64(maxValues) {
		return false
	}
	partSize := int(blockSize / parts)
	for left := int(count) - 1; left > 0; {
		varint() // The smallest difference in the block.
		if !ok || len(data) < int(parts) {
			return false
		}
		widths := data[:parts]
		data = data[parts:]
		for _, bits := range widths {
			if left <= 0 {
				break
			}
			if int(bits) > maxBits || 8*len(data) < min(left, partSize)*int(bits) {
				return false
			}
			data = data[min(len(data), partSize*int(bits)/8):]
			left -= partSize
		}
	}
	return true
}
