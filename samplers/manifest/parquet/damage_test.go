package parquet_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers/manifest"
)

func findChunk(t testing.TB, file []byte, group, column int) format.ColumnMetaData {
	t.Helper()
	opened, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return opened.Metadata().RowGroups[group].Columns[column].MetaData
}

// withoutChecksums returns the file with the checksum of each page hidden, so that damage reaches the decoders.
func withoutChecksums(t testing.TB, file []byte) []byte {
	t.Helper()
	file = slices.Clone(file)
	for rest := file[len("PAR1"):]; ; {
		var header format.PageHeader
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(rest)
		if thrift.NewDecoder(reader).Decode(&header) != nil {
			return file
		}
		// The checksum is the fourth field. Each field is a byte for its type, and a varint.
		at := 0
		for range 3 {
			_, n := binary.Varint(rest[at+1:])
			at += 1 + n
		}
		if header.CRC != 0 {
			rest[at] = 0x16 // A reader passes over a field of the wrong type.
		}
		rest = rest[reader.BytesRead()+int(header.CompressedPageSize):]
	}
}

func TestAWrongChecksumNamesThePagesFirstRow(t *testing.T) {
	rows, _ := clips(30)
	file := write(t, rows, parquet.MaxRowsPerRowGroup(10))
	chunk := findChunk(t, file, 2, 5)
	file[chunk.DataPageOffset+chunk.TotalCompressedSize-20] ^= 1
	_, err := readWith(t.Context(), paramsFor(file, "width"))
	require.EqualError(t, err, `a.parquet:21: field "width": the page is damaged: its checksum is wrong`)
	_, err = readWith(t.Context(), paramsFor(withoutChecksums(t, file), "width"))
	assert.NoError(t, err, "only the checksum shows this damage")
}

func TestAFileThatIsCutOffAnywhereIsRefused(t *testing.T) {
	rows, _ := clips(5)
	file := write(t, rows)
	for length := range file {
		_, err := readWith(t.Context(), paramsFor(file[:length], "width"))
		require.ErrorContains(t, err, "a.parquet:1: ", "%d bytes", length)
		require.ErrorContains(t, err, "cut off", "%d bytes", length)
	}
}

func TestADeeplyNestedFooterIsRefused(t *testing.T) {
	footer := bytes.Repeat([]byte{0x1C}, 20<<20) // Each byte opens a structure.
	file := slices.Concat([]byte("PAR1\x15"), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
	_, err := readWith(t.Context(), paramsFor(file))
	assert.ErrorContains(t, err, "the footer is damaged")
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestNoDamagedByteLosesARow(t *testing.T) {
	rows, want := clips(12)
	for i, layout := range layouts() {
		if testing.Short() && i > 1 {
			break
		}
		file := withoutChecksums(t, write(t, rows, layout...))
		for at := len("PAR1\x15"); at < len(file); at++ {
			damaged := slices.Clone(file)
			damaged[at] ^= 1 << ((at + i) % 8)
			sizes, err := readWith(t.Context(), paramsFor(damaged, clipFields...))
			if err == nil {
				require.Len(t, sizes, len(want), "layout %d, byte %d", i, at)
				continue
			}
			require.ErrorAs(t, err, new(*manifest.Error), "layout %d, byte %d", i, at)
		}
	}
}

func FuzzParquet(f *testing.F) {
	rows, _ := clips(12)
	for _, layout := range layouts() {
		file := withoutChecksums(f, write(f, rows, layout...))
		for field := range clipFields {
			f.Add(file, uint8(field))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte, field uint8) {
		before := allocated()
		_, err := readWith(t.Context(), paramsFor(file, clipFields[int(field)%len(clipFields)]))
		if err != nil {
			require.ErrorContains(t, err, "a.parquet:")
			require.Less(t, allocated()-before, uint64(64<<20+1000*len(file)))
		}
	})
}
