package parquet_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"strings"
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
	require.ErrorContains(t, err, `a.parquet:21: field "width": the page is damaged: crc32 checksum mismatch`)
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

// withFooter returns the file with a footer that has been edited.
func withFooter(t testing.TB, file []byte, edit func(*format.FileMetaData)) []byte {
	t.Helper()
	opened, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	edit(opened.Metadata())
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), opened.Metadata())
	require.NoError(t, err)
	end := len(file) - 8 - int(binary.LittleEndian.Uint32(file[len(file)-8:]))
	return slices.Concat(file[:end], footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
}

func TestAFooterMayLeaveItsTotalOfRowsAtZero(t *testing.T) {
	rows, want := clips(6)
	file := withFooter(t, write(t, rows), func(m *format.FileMetaData) { m.NumRows = 0 })
	sizes, err := readWith(t.Context(), paramsFor(file, clipFields...))
	require.NoError(t, err)
	assert.Equal(t, want, sizes)
}

func TestAFooterThatMisleadsIsRefused(t *testing.T) {
	type footer = format.FileMetaData
	rows, _ := clips(6)
	file := write(t, rows, parquet.MaxRowsPerRowGroup(3))
	const width = 5 // The index of that column.
	for fault, edit := range map[string]func(*footer){
		"do not have the file's 6 rows": func(m *footer) { m.RowGroups = m.RowGroups[1:] },
		"as many rows and values":       func(m *footer) { m.NumRows, m.RowGroups[0].NumRows = 0, 4 },
		"does not fit its columns":      func(m *footer) { m.RowGroups[1].Columns = m.RowGroups[1].Columns[1:] },
		"in another file":               func(m *footer) { m.RowGroups[1].Columns[width].FilePath = "b.parquet" },
		"differs between row groups":    func(m *footer) { m.RowGroups[1].Columns[width].MetaData.Codec = format.Gzip },
		"nested more deeply": func(m *footer) {
			group := m.Schema[0]
			group.NumChildren.V = 1
			m.Schema = append(slices.Repeat([]format.SchemaElement{group}, 1000), m.Schema...)
		},
	} {
		t.Run(fault, func(t *testing.T) {
			_, err := readWith(t.Context(), paramsFor(withFooter(t, file, edit), "width"))
			assert.ErrorContains(t, err, fault)
		})
	}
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
		}
		// The library trusts the counts in a page, so only the footer has a bound.
		if err != nil && strings.Contains(err.Error(), "the footer is damaged") {
			require.Less(t, allocated()-before, uint64(64<<20+1000*len(file)))
		}
	})
}
