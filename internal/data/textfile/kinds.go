package textfile

import "bytes"

// otherKinds lists the files that people give in place of text, by the bytes that they start with.
var otherKinds = []struct{ start, cause string }{
	{"version https://git-lfs.github.com/spec/", "the file is a Git LFS pointer, not the data itself; run git lfs pull"},
	{"\x93NUMPY", "the file is a NumPy array (.npy), not text; write it out with numpy.savetxt"},
	{"ARROW1\x00", "the file is an Arrow or Feather table, not text; export it as CSV or JSON Lines"},
	{"FEA1\x00", "the file is an Arrow or Feather table, not text; export it as CSV or JSON Lines"},
	{"\xFF\xFF\xFF\xFF", "the file looks like an Arrow stream, not text; export it as CSV or JSON Lines"},
	{"PAR1\x15", "the file is a Parquet table, not text; export it as CSV or JSON Lines"},
	{"\x89HDF\r\n", "the file is HDF5, not text; export it as CSV or JSON Lines"},
	{"\xFD7zXZ", "the file is compressed with xz; unpack it first"},
	{"\x28\xB5\x2F\xFD", "the file is compressed with zstd; unpack it first"},
	{"PK\x03\x04", "the file is a zip archive, such as an .xlsx workbook or an .npz; unpack it, or save it as text"},
	{"\xD0\xCF\x11\xE0", "the file is an Office document, such as an .xls workbook; save it as text"},
}

// otherKind returns what a file that starts with head is and what to do about it, or "" if it may be text.
func otherKind(head []byte) string {
	for _, kind := range otherKinds {
		if bytes.HasPrefix(head, []byte(kind.start)) {
			return kind.cause
		}
	}
	// Text can start with "BZh" too, so look past the digit of the block size, at the mark of the first block.
	rest, isBZh := bytes.CutPrefix(head, []byte("BZh"))
	if isBZh && len(rest) > 0 && bytes.HasPrefix(rest[1:], []byte("1AY&SY")) {
		return "the file is compressed with bzip2; unpack it first"
	}
	return ""
}
