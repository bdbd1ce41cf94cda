package parquet

import "github.com/parquet-go/parquet-go/format"

// batchSize is the number of entries that are decoded at a time.
const batchSize = 4096

// columnReader turns the pages of one field into sizes.
type columnReader struct {
	field
	pages pageReader
	yield func([]float64, error) bool

	// These are about the current chunk.
	rowsLeft   int64
	dictionary []float64
	listLength int64 // of the list that is being counted, which may go on in the next page, or noList

	repetitions, definitions, indices [batchSize]uint32
	sizes                             [batchSize]float64
}

const noList = -1

var errLevel = damaged("page", "it has a level that the schema rules out")

func (r *columnReader) readChunk(group *format.RowGroup) error {
	chunk := &group.Columns[r.leaf]
	entriesLeft := chunk.MetaData.NumValues
	if group.NumRows == 0 && entriesLeft == 0 {
		return nil
	}
	if err := r.pages.start(chunk, &r.field); err != nil {
		return err
	}
	r.rowsLeft = group.NumRows
	r.dictionary = r.dictionary[:0]
	r.listLength = noList
	for entriesLeft > 0 {
		p, err := r.pages.next(&r.field)
		if err != nil {
			return err
		}
		if !p.isDictionary {
			entriesLeft -= int64(p.entries)
		}
		if p.entries < 0 || entriesLeft < 0 {
			return damaged("page", "it has more values than its column")
		}
		if err := r.readPage(p); err != nil {
			return err
		}
	}
	if r.listLength != noList {
		if err := r.emit([]float64{float64(r.listLength)}); err != nil {
			return err
		}
	}
	if r.rowsLeft > 0 {
		return damaged("column", "it has fewer rows than the footer states")
	}
	return nil
}

func (r *columnReader) readPage(p *page) error {
	switch {
	case p.isDictionary && r.isList, p.entries == 0:
		return nil
	case p.isDictionary:
		return r.readDictionary(p)
	case r.isList:
		return r.readLengths(p)
	}
	return r.readNumbers(p)
}

func (r *columnReader) emit(sizes []float64) error {
	allowed := min(int64(len(sizes)), r.rowsLeft)
	r.rowsLeft -= allowed
	if !r.yield(sizes[:allowed], nil) {
		return errStopped
	}
	if allowed < int64(len(sizes)) {
		return damaged("column", "it has more rows than the footer states")
	}
	return nil
}

// readNumbers emits the values of a page, up to its first null.
func (r *columnReader) readNumbers(p *page) error {
	var decode valueDecoder
	for left := p.entries; left > 0; left -= batchSize {
		present, fault := r.countPresent(p, min(left, batchSize))
		if present == 0 {
			return fault // A page of nulls may have no values to decode.
		}
		var err error
		if decode == nil {
			decode, err = r.newValueDecoder(p)
		}
		if err != nil {
			return err
		}
		if err := decode(r.sizes[:present]); err != nil {
			return err
		}
		if err := r.emit(r.sizes[:present]); err != nil {
			return err
		}
		if fault != nil {
			return fault
		}
	}
	return nil
}

// countPresent goes through so many entries. It returns how many come before the first that has no value, and what is wrong with that one.
func (r *columnReader) countPresent(p *page, entries int) (int, error) {
	if p.definitions.skipRepeats(r.definition, entries) {
		return entries, nil
	}
	definitions := r.definitions[:entries]
	if err := p.definitions.read(definitions); err != nil {
		return 0, err
	}
	for i, level := range definitions {
		switch {
		case level < r.definition:
			return i, errNull
		case level > r.definition:
			return i, errLevel
		}
	}
	return len(definitions), nil
}

// readLengths emits the length of each list that ends in a page. The levels alone tell it.
func (r *columnReader) readLengths(p *page) error {
	for left := p.entries; left > 0; left -= batchSize {
		count := min(left, batchSize)
		if err := p.repetitions.read(r.repetitions[:count]); err != nil {
			return err
		}
		if err := p.definitions.read(r.definitions[:count]); err != nil {
			return err
		}
		lengths, fault := r.countItems(count)
		if err := r.emit(lengths); err != nil {
			return err
		}
		if fault != nil {
			return fault
		}
	}
	return nil
}

// countItems goes through so many entries, and returns the lengths of the lists that end before any fault.
func (r *columnReader) countItems(entries int) ([]float64, error) {
	const startsRow, startsItem = 0, 1 // Higher repetition levels belong to lists within an item.
	lengths := r.sizes[:0]
	for i, repetition := range r.repetitions[:entries] {
		definition := r.definitions[i]
		if repetition == startsRow {
			if r.listLength != noList {
				lengths = append(lengths, float64(r.listLength))
			}
			r.listLength = 0
		}
		isItem := definition >= r.itemLevel
		switch {
		case repetition > r.repetition || definition > r.definition:
			return lengths, errLevel
		case repetition != startsRow && (r.listLength <= 0 || !isItem):
			return lengths, errLevel
		case definition < r.itemLevel-1:
			return lengths, errNull
		case isItem && repetition <= startsItem:
			r.listLength++
		}
	}
	return lengths, nil
}
