package parquet

import (
	"errors"
	"io"
	"iter"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

var (
	errNull  = errors.New("the value is missing: it is null")
	errLevel = damaged("page", "it has a level that the schema rules out")
)

// columnReader turns the pages of one field into sizes.
type columnReader struct {
	field
	values [1024]parquet.Value // room for a part of a page
	sizes  []float64           // those that have not been yielded yet
}

func (f field) sizesIn(file *parquet.File) iter.Seq2[[]float64, error] {
	return func(yield func([]float64, error) bool) {
		r := &columnReader{field: f}
		if f.refusal != nil {
			yield(nil, f.refusal)
		} else if err := r.read(file, yield); err != nil && yield(r.sizes, nil) {
			yield(nil, err) // It follows the sizes before the fault, so that it is reported at its row.
		}
	}
}

func (r *columnReader) read(file *parquet.File, yield func([]float64, error) bool) (err error) {
	defer catchPanic("page", &err)
	var rowsLeft, entriesLeft int64
	for _, group := range file.Metadata().RowGroups {
		chunk := &group.Columns[r.leaf.Index()]
		switch codec := chunk.MetaData.Codec; {
		case chunk.FilePath != "":
			return errors.New("its values are in another file; name the files that hold the data")
		case codec == format.LZO, codec != r.leaf.Compression().CompressionCodec(): // The library takes the first.
			return errors.New("its compression is LZO, or differs between row groups; write it all with snappy or zstd")
		}
		rowsLeft += group.NumRows
		entriesLeft += chunk.MetaData.NumValues
	}
	add := r.addNumbers
	if r.itemLevel > 0 {
		add = r.addLengths
	}
	pages := r.leaf.Pages()
	defer pages.Close() //nolint:errcheck // It only gives buffers back.
	for entriesLeft > 0 {
		page, err := pages.ReadPage()
		if err != nil {
			return damaged("page", err)
		}
		rowsLeft -= page.NumRows()
		entriesLeft -= page.NumValues()
		if err := add(page); err != nil {
			return err
		}
		parquet.Release(page)
		finished := max(0, len(r.sizes)-1) // The last row may be a list that goes on in the next page.
		if !yield(r.sizes[:finished], nil) {
			return nil
		}
		r.sizes = append(r.sizes[:0], r.sizes[finished:]...)
	}
	if rowsLeft != 0 || entriesLeft != 0 {
		return damaged("column", "it does not have as many rows and values as the footer states")
	}
	yield(r.sizes, nil)
	return nil
}

// addNumbers adds the values of a page to the sizes, up to the first null.
func (r *columnReader) addNumbers(page parquet.Page) error {
	for values := page.Values(); ; {
		count, err := values.ReadValues(r.values[:])
		for _, value := range r.values[:count] {
			if value.IsNull() {
				return errNull
			}
			r.sizes = append(r.sizes, r.number(value))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged("page", err)
		}
	}
}

// addLengths adds the length of each list in a page to the sizes. The levels alone tell it.
func (r *columnReader) addLengths(page parquet.Page) error {
	const startsRow, startsItem = 0, 1 // Higher repetition levels belong to lists within an item.
	definitions := page.DefinitionLevels()
	for i, repetition := range page.RepetitionLevels() {
		definition, last := int(definitions[i]), len(r.sizes)-1
		switch {
		case int(repetition) > r.leaf.MaxRepetitionLevel() || definition > r.leaf.MaxDefinitionLevel():
			return errLevel
		case repetition == startsRow && definition < r.itemLevel-1:
			return errNull
		case repetition == startsRow && definition < r.itemLevel:
			r.sizes = append(r.sizes, 0)
		case repetition == startsRow:
			r.sizes = append(r.sizes, 1)
		case last < 0 || r.sizes[last] == 0 || definition < r.itemLevel:
			return errLevel
		case repetition == startsItem:
			r.sizes[last]++
		}
	}
	return nil
}
