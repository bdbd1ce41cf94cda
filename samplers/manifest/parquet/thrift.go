package parquet

import "github.com/parquet-go/parquet-go/encoding/thrift"

// maxDepth is the limit on nesting, both in Thrift's structures and in a schema.
const maxDepth = 100

// decodeThrift decodes the structure at the start of data, as the footer and the headers of pages are stored.
// It returns the structure's length in bytes.
func decodeThrift(data []byte, into any) (length int, ok bool) {
	var protocol thrift.CompactProtocol
	// The library's decoder follows any depth of nesting, which could overflow the stack.
	if !isShallow(protocol.NewReaderFromBytes(data), thrift.STRUCT, maxDepth) {
		return 0, false
	}
	r := protocol.NewReaderFromBytes(data)
	err := thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err == nil
}

// isShallow passes over one value, and reports whether it is well formed and has at most so many levels.
func isShallow(r thrift.Reader, kind thrift.Type, levels int) bool {
	var err error
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST:
		return levels > 0 && hasShallowItems(r, levels-1)
	case thrift.STRUCT:
		return levels > 0 && hasShallowFields(r, levels-1)
	default:
		return false // Parquet uses no other type.
	}
	return err == nil
}

func hasShallowItems(r thrift.Reader, levels int) bool {
	list, err := r.ReadList()
	if err != nil {
		return false
	}
	for range list.Size {
		if !isShallow(r, list.Type, levels) {
			return false
		}
	}
	return true
}

func hasShallowFields(r thrift.Reader, levels int) bool {
	for {
		f, err := r.ReadField()
		if err != nil || f.Type == thrift.STOP {
			return err == nil
		}
		isBool := f.Type == thrift.TRUE || f.Type == thrift.FALSE // Its type is its value.
		if !isBool && !isShallow(r, f.Type, levels) {
			return false
		}
	}
}
