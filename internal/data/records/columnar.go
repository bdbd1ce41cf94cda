package records

import (
	"iter"
	"slices"

	"github.com/regimen/regimen/internal/wording"
)

// Column is one field of a table in a [BinaryFormat].
type Column struct {
	// Name is what the parameter "fields" calls the column.
	Name string
	// IsListLength says that the column holds lists, whose lengths are its values.
	IsListLength bool
	// NotSizes says that the column holds no sizes, so that it is never chosen unless it is named.
	NotSizes bool
	// Values yields one number for each row, in runs of any length, and may reuse the slice of a run.
	// An error ends the column, and is reported at the first row that has not been yielded.
	Values iter.Seq2[[]float64, error]
}

// ReadColumns is like [Read] for a binary table, whose format has already found its columns. Rows stand for lines.
// The options must have a Check and a TakeRun.
func ReadColumns(columns []Column, options Options, yield func(row int, values []float64) error) error {
	r := &reader{Options: options, yield: yield}
	chosen, err := r.chooseAmong(columns)
	if err != nil {
		return err
	}
	cursors := make([]columnCursor, len(chosen))
	names := make([]string, len(chosen))
	for i, c := range chosen {
		names[i] = c.Name
		pull, stop := iter.Pull2(c.Values)
		defer stop()
		cursors[i] = columnCursor{name: c.Name, pull: pull}
	}
	r.setColumns(names...)
	// A list that nobody named may be a shape such as [352, 80], or be padded, unless its length varies.
	mayBeShape := len(r.Fields) == 0 && chosen[0].IsListLength
	var firstLength float64
	row := 1
	for {
		count, err := refill(cursors, row)
		if err != nil {
			return err
		}
		if count == 0 {
			break
		}
		if row == 1 {
			firstLength = cursors[0].run[0]
		}
		mayBeShape = mayBeShape && !slices.ContainsFunc(cursors[0].run, func(length float64) bool { return length != firstLength })
		if err := r.yieldRows(cursors, row, count); err != nil {
			return err
		}
		row += count
	}
	if mayBeShape && row > 1 {
		return errorAt(1, "every array in %s has the same length, so it may be a shape; to take that length for the size, %s",
			wording.Brief(chosen[0].Name), howToName)
	}
	return nil
}

// chooseAmong returns the columns that the caller named, or else the only one that can hold the sizes.
func (r *reader) chooseAmong(columns []Column) (chosen []Column, err error) {
	var names, numeric []string
	var candidates []Column
	for _, c := range columns {
		names = append(names, c.Name)
		if !c.NotSizes {
			numeric = append(numeric, c.Name)
			candidates = append(candidates, c)
		}
	}
	if len(r.Fields) == 0 {
		name, err := onlyCandidate(1, numeric)
		if err != nil {
			return nil, err
		}
		only := candidates[slices.Index(numeric, name)]
		return []Column{only}, checkUnasked(1, name, only.IsListLength)
	}
	var taken []int
	for _, field := range r.Fields {
		matches := findField(names, field)
		if len(matches) != 1 {
			return nil, unmatched(1, field, len(matches), numeric)
		}
		if slices.Contains(taken, matches[0]) {
			return nil, fieldError(1, field, "it is asked for twice")
		}
		taken = append(taken, matches[0])
		chosen = append(chosen, columns[matches[0]])
	}
	return chosen, nil
}

// columnCursor is a place in a column.
type columnCursor struct {
	name string
	pull func() ([]float64, error, bool)
	run  []float64 // the values that have been fetched and not yet used
}

// refill returns the number of rows, from row on, that all the cursors have at hand. It is 0 at the end of the table.
func refill(cursors []columnCursor, row int) (int, error) {
	for i := range cursors {
		c := &cursors[i]
		for more := true; more && len(c.run) == 0; {
			var err error
			if c.run, err, more = c.pull(); err != nil {
				return 0, fieldError(row, c.name, "%v", err)
			}
		}
	}
	byRun := func(a, b columnCursor) int { return len(a.run) - len(b.run) }
	shortest := slices.MinFunc(cursors, byRun)
	if len(shortest.run) == 0 && len(slices.MaxFunc(cursors, byRun).run) > 0 {
		return 0, fieldError(row, shortest.name, "the value is missing, since the column is shorter than the others")
	}
	return len(shortest.run), nil
}

// yieldRows checks and yields count rows, from the row first on, and moves the cursors past them.
func (r *reader) yieldRows(cursors []columnCursor, first, count int) error {
	values := r.values
	offerAt := -1
	if len(cursors) == 1 {
		offerAt = 1
	}
	for at := 0; at < count; at++ {
		if at == offerAt {
			taken, err := r.TakeRun(cursors[0].run[at:count])
			if err != nil {
				return err
			}
			at += taken
			if at == count {
				break
			}
		}
		for i := range cursors {
			values[i] = cursors[i].run[at]
			if fault := r.Check(values[i]); fault != "" {
				return fieldError(first+at, cursors[i].name, "%v is %s", values[i], fault)
			}
		}
		if err := r.yield(first+at, values); err != nil {
			return err
		}
	}
	for i := range cursors {
		cursors[i].run = cursors[i].run[count:]
	}
	return nil
}
