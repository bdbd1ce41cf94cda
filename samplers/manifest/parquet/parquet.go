// Package parquet lets manifests be Parquet files. Import it for its effect:
//
//	import _ "github.com/regimen/regimen/samplers/manifest/parquet"
//
// A file is cut into row groups. A row group has one chunk for each column, and a chunk is a series of pages.
// The footer at the end of the file holds the schema and the place of every chunk. Beside its values, a page
// has two small numbers for each entry: the definition level tells a null from a value, and the
// repetition level tells where a list starts.
//
// The structures of the format and some of its decoders come from parquet-go. This package walks the pages
// itself, because that library's reader slows the start of every program that links it, and because
// each count in a file must be checked before memory is set aside for it.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/regimen/regimen/internal/data/records"
	_ "github.com/regimen/regimen/samplers/manifest" // It registers the datasets that read the files.
)

const magic = "PAR1"

func init() {
	// The first page or the footer follows the magic, and both start with this byte. Text may start with PAR1 too.
	records.RegisterFormat(records.BinaryFormat{Name: "parquet", Magic: magic + "\x15", Open: open})
}

func open(file *io.SectionReader) ([]records.Column, error) {
	t, err := readFooter(file)
	if err != nil {
		return nil, err
	}
	fields, err := t.fields()
	if err != nil {
		return nil, err
	}
	index := t.pandasIndex()
	columns := make([]records.Column, len(fields))
	for i, f := range fields {
		columns[i] = records.Column{
			Name:         f.name,
			IsListLength: f.isList,
			NotSizes:     f.isOther || slices.Contains(index, f.name),
			Values:       t.values(f),
		}
	}
	return columns, nil
}

var (
	errNull = errors.New("the value is missing: it is null")
	// errStopped ends the reading of a column whose caller wants no more of it.
	errStopped = errors.New("stopped")
)

func damaged(part, format string, args ...any) error {
	return fmt.Errorf("the %s is damaged: %s", part, fmt.Sprintf(format, args...))
}

// values returns the sizes that a field holds.
func (t *table) values(f field) iter.Seq2[[]float64, error] {
	return func(yield func([]float64, error) bool) {
		if f.refusal != nil {
			yield(nil, f.refusal)
			return
		}
		r := &columnReader{field: f, pages: pageReader{table: t}, yield: yield}
		for i := range t.RowGroups {
			if err := r.readChunk(&t.RowGroups[i]); err != nil {
				if !errors.Is(err, errStopped) {
					yield(nil, err)
				}
				return
			}
		}
	}
}
