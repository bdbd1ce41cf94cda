package records

import (
	"iter"
	"slices"
)

// Column is one field of a binary table. The package manifest makes it public, and documents it there.
type Column struct {
	Name   string
	Length bool
	Other  bool
	Values iter.Seq2[[]float64, error]
}

// ReadColumns is like [Read] for a binary table, whose format has already found its columns. Rows stand for lines.
func ReadColumns(columns []Column, options Options, yield func(row int, values []float64) error) error {
	r := &reader{Options: options}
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
	if r.Chosen != nil {
		r.Chosen(names)
	}
	values := make([]float64, len(chosen))
	for row := 1; ; row++ {
		more, err := r.readRow(cursors, row, values)
		if err != nil {
			return err
		}
		if !more {
			break
		}
		if r.counter != nil {
			r.counter.add(values[0])
		}
		if err := yield(row, values); err != nil {
			return err
		}
	}
	if r.counter != nil && r.counter.countsRows() {
		return notASize(r.counter.line, r.counter.name)
	}
	return nil
}

// chooseAmong returns the columns that the caller named, or else the only one that can hold the sizes.
func (r *reader) chooseAmong(columns []Column) (chosen []Column, err error) {
	var names, numeric []string
	var candidates []Column
	for _, c := range columns {
		names = append(names, c.Name)
		if !c.Other {
			numeric = append(numeric, c.Name)
			candidates = append(candidates, c)
		}
	}
	if len(r.Fields) == 0 {
		if len(candidates) != 1 {
			return nil, noChoice(1, numeric)
		}
		return candidates, r.guessField(candidates[0].Name, 1)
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

// columnCursor hands out the values of a column one at a time.
type columnCursor struct {
	name string
	pull func() ([]float64, error, bool)
	rest []float64 // of the latest run of values
}

// refill fetches the next run of values. At the end of the column, rest stays empty.
func (c *columnCursor) refill() error {
	for len(c.rest) == 0 {
		run, err, more := c.pull()
		if err != nil || !more {
			return err
		}
		c.rest = run
	}
	return nil
}

// readRow puts the next value of each column in values, and reports whether there was a row.
func (r *reader) readRow(cursors []columnCursor, row int, values []float64) (bool, error) {
	ended := 0
	var short *columnCursor
	for i := range cursors {
		c := &cursors[i]
		if err := c.refill(); err != nil {
			return false, fieldError(row, c.name, "%v", err)
		}
		if len(c.rest) == 0 {
			ended++
			short = c
			continue
		}
		values[i] = c.rest[0]
		c.rest = c.rest[1:]
		if r.Check == nil {
			continue
		}
		if fault := r.Check(values[i]); fault != "" {
			return false, fieldError(row, c.name, "%v is %s", values[i], fault)
		}
	}
	if ended > 0 && ended < len(cursors) {
		return false, fieldError(row, short.name, "the value is missing, since the column is shorter than the others")
	}
	return ended == 0, nil
}
