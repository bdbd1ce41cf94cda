package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const maxDepth = 100 // of nesting, both in the footer's encoding and in the schema

// checkFooter refuses a footer on which the library would run out of stack or of memory, which no program survives.
func checkFooter(file *io.SectionReader) error {
	footer, err := readFooter(file)
	if err != nil {
		return err
	}
	var protocol thrift.CompactProtocol
	var table format.FileMetaData
	if !isShallow(protocol.NewReaderFromBytes(footer), thrift.STRUCT, maxDepth) ||
		thrift.NewDecoder(protocol.NewReaderFromBytes(footer)).Decode(&table) != nil {
		return damaged("footer", "it cannot be decoded")
	}
	if table.EncryptionAlgorithm.Value != nil {
		return errors.New("the file has encrypted columns; write the sizes to a file that has none")
	}
	// The library's memory grows with the square of the schema's depth, and with leaves times row groups.
	if rest, ok := skipNode(table.Schema, maxDepth); !ok || len(rest) > 0 {
		return damaged("footer", "its schema is not one tree, or is nested more deeply than the limit of 100")
	}
	leaves := len(leavesOf(&table))
	var rows int64
	for _, group := range table.RowGroups {
		if len(group.Columns) != leaves {
			return damaged("footer", "its schema does not fit its columns")
		}
		rows += group.NumRows
	}
	// The total shows whether a row group has been lost. Some writers leave it at 0.
	if table.NumRows != 0 && table.NumRows != rows {
		return damaged("footer", fmt.Sprintf("its row groups do not have the file's %d rows", table.NumRows))
	}
	return nil
}

func readFooter(file *io.SectionReader) ([]byte, error) {
	const maxFooterBytes = 256 << 20
	var tail [4 + len(magic)]byte // The length of the footer comes before the closing magic.
	end := max(file.Size()-int64(len(tail)), int64(len(magic)))
	if _, err := file.ReadAt(tail[:], end); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(tail[4:]) != magic {
		return nil, errors.New("the Parquet file is cut off or its end is damaged, so none of its rows can be found")
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > min(end, maxFooterBytes) {
		return nil, damaged("footer", "it is longer than the file, or than the limit of 256 MiB")
	}
	return io.ReadAll(io.NewSectionReader(file, end-length, length))
}

// skipNode passes over the first node of a schema, which stores each parent before its children.
// It reports whether the node is complete and has at most so many levels below it.
func skipNode(schema []format.SchemaElement, levels int) (rest []format.SchemaElement, ok bool) {
	if len(schema) == 0 || levels < 0 {
		return nil, false
	}
	rest = schema[1:]
	for range schema[0].NumChildren.V {
		if rest, ok = skipNode(rest, levels-1); !ok {
			return nil, false
		}
	}
	return rest, true
}

// isShallow passes over one value in Thrift's encoding. It reports whether the value has all the items
// that it claims, and at most so many levels.
func isShallow(r thrift.Reader, kind thrift.Type, levels int) bool {
	var err error
	switch {
	case levels < 0:
		return false
	case kind == thrift.TRUE, kind == thrift.FALSE, kind == thrift.I8:
		_, err = r.ReadInt8()
	case kind == thrift.I16, kind == thrift.I32, kind == thrift.I64:
		_, err = r.ReadInt64()
	case kind == thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case kind == thrift.BINARY:
		_, err = r.ReadBytes()
	case kind == thrift.LIST:
		list, err := r.ReadList()
		for range list.Size {
			if !isShallow(r, list.Type, levels-1) {
				return false
			}
		}
		return err == nil
	case kind == thrift.STRUCT:
		for {
			f, err := r.ReadField()
			if err != nil || f.Type == thrift.STOP {
				return err == nil
			}
			isBool := f.Type == thrift.TRUE || f.Type == thrift.FALSE // Its type is its value.
			if !isBool && !isShallow(r, f.Type, levels-1) {
				return false
			}
		}
	default:
		return false // Parquet uses no other type.
	}
	return err == nil
}
