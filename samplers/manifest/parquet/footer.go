package parquet

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// maxPart is the limit on the bytes of the footer, and on those of one page.
const maxPart = 256 << 20

// table is an open file and its footer.
type table struct {
	format.FileMetaData
	file    *io.SectionReader
	dataEnd int64 // where the footer starts
}

var errCutOff = errors.New("the Parquet file is cut off or its end is damaged, so none of its rows can be found")

func readFooter(file *io.SectionReader) (*table, error) {
	var tail [4 + len(magic)]byte // The length of the footer comes before the closing magic.
	tailStart := file.Size() - int64(len(tail))
	if tailStart < int64(len(magic)) {
		return nil, errCutOff
	}
	t := &table{file: file}
	if err := t.readAt(tail[:], tailStart); err != nil {
		return nil, err
	}
	if string(tail[4:]) != magic {
		return nil, errCutOff
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	t.dataEnd = tailStart - length
	if t.dataEnd < int64(len(magic)) {
		return nil, damaged("footer", "it is longer than the file")
	}
	if length > maxPart {
		return nil, errors.New("the footer is longer than the limit of 256 MiB")
	}
	footer := make([]byte, length)
	if err := t.readAt(footer, t.dataEnd); err != nil {
		return nil, err
	}
	if _, ok := decodeThrift(footer, &t.FileMetaData); !ok {
		return nil, damaged("footer", "it cannot be decoded")
	}
	return t, t.checkRows()
}

func (t *table) readAt(buffer []byte, offset int64) error {
	n, err := t.file.ReadAt(buffer, offset)
	switch {
	case n == len(buffer):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file is cut off")
	}
	return err
}

// checkRows makes sure that no row group has been lost.
func (t *table) checkRows() error {
	left := t.NumRows
	for _, group := range t.RowGroups {
		if group.NumRows < 0 || group.NumRows > left {
			return damaged("footer", "its row groups do not have the file's %d rows", t.NumRows)
		}
		left -= group.NumRows
	}
	if left != 0 {
		return damaged("footer", "its row groups do not have the file's %d rows", t.NumRows)
	}
	return nil
}

// pandasIndex returns the names of the columns in which pandas stored the index of its frame.
func (t *table) pandasIndex() (names []string) {
	for _, pair := range t.KeyValueMetadata {
		var frame struct {
			Index []any `json:"index_columns"` // An index that is a plain range is an object, and has no column.
		}
		if pair.Key != "pandas" || json.Unmarshal([]byte(pair.Value), &frame) != nil {
			continue
		}
		for _, index := range frame.Index {
			if name, ok := index.(string); ok {
				names = append(names, name)
			}
		}
	}
	return names
}
