// Package parquet lets manifests be Parquet files. Import it for its effect:
//
//	import _ "github.com/regimen/regimen/samplers/manifest/parquet"
//
// A file is cut into row groups. A row group has one chunk for each column, and a chunk is a series of pages.
// The footer at the end of the file holds the schema and the place of every chunk. Beside its values, a page
// has two small numbers for each entry: the definition level tells a null from a value, and the
// repetition level tells where a list starts.
//
// The library parquet-go decodes the pages. This package checks the footer before the library sees it (footer.go),
// finds the fields that a user can name (fields.go), and turns their pages into sizes (column.go).
package parquet

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/internal/wording"
	_ "github.com/regimen/regimen/samplers/manifest" // It registers the datasets that read the files.
)

const magic = "PAR1"

func init() {
	// The first page or the footer follows the magic, and both start with this byte. Text may start with PAR1 too.
	records.RegisterFormat(records.BinaryFormat{Name: "parquet", Magic: magic + "\x15", Open: open})
}

func open(source *io.SectionReader) (columns []records.Column, err error) {
	defer catchPanic("footer", &err)
	if err := checkFooter(source); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(source, source.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged("footer", err)
	}
	index := pandasIndex(file)
	for _, f := range fieldsIn(file.Root(), leavesOf(file.Metadata())) {
		columns = append(columns, records.Column{
			Name:         f.name,
			IsListLength: f.itemLevel > 0,
			NotSizes:     f.isOther || slices.Contains(index, any(f.name)),
			Values:       f.sizesIn(file),
		})
	}
	return columns, nil
}

// pandasIndex returns the names of the columns in which pandas stored the index of its frame.
// An index that is a plain range has no column, and stands there as an object.
func pandasIndex(file *parquet.File) []any {
	var frame struct {
		Index []any `json:"index_columns"`
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &frame) // A file from another program has no index.
	return frame.Index
}

// damaged makes the cause safe to print, since the library's messages quote the file.
func damaged(part string, cause any) error {
	return fmt.Errorf("the %s is damaged: %s", part, wording.Printable(fmt.Sprint(cause)))
}

// catchPanic must be deferred. It stores in err a panic of the library, which some kinds of damage cause.
func catchPanic(part string, err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(part, cause)
	}
}
