package parquet

import "encoding/binary"

// runDecoder reads Parquet's hybrid of repeated and bit-packed runs, in which levels and the indices into a
// dictionary are stored. A few bytes can stand for billions of values, so it decodes only as many as are asked for.
type runDecoder struct {
	data  []byte
	width uint // of a value in bits, at most 32

	left     uint64 // values in the current run
	isPacked bool
	repeated uint32
	bit      uint // of the first byte of data, at which the next packed value starts
}

// constant returns a decoder that gives zeros for ever, which are the levels of a column that stores none.
func constant() runDecoder { return runDecoder{left: 1 << 63} }

var errRuns = damaged("page", "its levels or indices end too soon")

// read fills values.
func (d *runDecoder) read(values []uint32) error {
	for len(values) > 0 {
		if d.left == 0 && !d.startRun() {
			return errRuns
		}
		part := values[:min(uint64(len(values)), d.left)]
		values = values[len(part):]
		d.left -= uint64(len(part))
		if d.isPacked {
			if !d.unpack(part) {
				return errRuns
			}
			continue
		}
		repeated := d.repeated
		for i := range part {
			part[i] = repeated
		}
	}
	return nil
}

// skipRepeats passes over count values and reports true, if the current run says that they are all value.
func (d *runDecoder) skipRepeats(value uint32, count int) bool {
	if d.isPacked || d.repeated != value || d.left < uint64(count) {
		return false
	}
	d.left -= uint64(count)
	return true
}

func (d *runDecoder) startRun() bool {
	header, n := binary.Uvarint(d.data)
	if n <= 0 || header >= 1<<32 {
		return false
	}
	d.data = d.data[n:]
	d.left = header >> 1
	d.isPacked = header&1 == 1
	if d.isPacked {
		d.left *= 8 // The header counts groups of eight values, so a run ends with a whole byte.
		return true
	}
	size := int(d.width+7) / 8
	if len(d.data) < size {
		return false
	}
	var value [4]byte
	copy(value[:], d.data[:size])
	d.repeated = binary.LittleEndian.Uint32(value[:])
	d.data = d.data[size:]
	return true
}

func (d *runDecoder) unpack(values []uint32) bool {
	data := d.data
	width := d.width
	bit := d.bit
	if (bit+uint(len(values))*width+7)/8 > uint(len(data)) {
		return false
	}
	mask := uint64(1)<<width - 1
	for i := range values {
		var word uint64
		if at := bit / 8; at+8 <= uint(len(data)) {
			word = binary.LittleEndian.Uint64(data[at : at+8])
		} else {
			var last [8]byte
			copy(last[:], data[at:])
			word = binary.LittleEndian.Uint64(last[:])
		}
		values[i] = uint32(word >> (bit % 8) & mask)
		bit += width
	}
	d.data = data[bit/8:]
	d.bit = bit % 8
	return true
}
