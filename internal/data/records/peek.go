package records

import (
	"bytes"
	"io"
	"slices"
)

// ReadText returns the whole of a small file as UTF-8, unzipped if need be. Lines that end in a lone carriage return get a line feed in its place.
func ReadText(source io.Reader) ([]byte, error) {
	decoded, err := openText(source)
	if err != nil {
		return nil, readError(1, err)
	}
	text, err := io.ReadAll(decoded)
	if err != nil {
		return nil, readError(1, err)
	}
	if hasOnlyLoneReturns(text) {
		replaceReturns(text)
	}
	return text, nil
}

// Header is the row that names the columns of a table.
type Header struct {
	Line  int
	Names []string
}

// FindHeader returns the header of a table, for a caller that chooses its fields by their names.
// Each hint is a set of fields that the header may have, which tells it from a title. The likeliest comes first.
func FindHeader(text []byte, hints ...[]string) (Header, error) {
	r := &reader{in: newInput(bytes.NewReader(text))}
	if err := r.readAhead(); err != nil {
		return Header{}, err
	}
	for _, hint := range append(slices.Clone(hints), nil) { // The last try takes any header.
		r.Fields = hint
		if s, found := r.findShape(); found && s.header.namesAll(hint) {
			return Header{Line: s.header.line, Names: s.header.cells}, nil
		}
	}
	return Header{}, errorAt(1, "the file has no header that names its columns")
}
