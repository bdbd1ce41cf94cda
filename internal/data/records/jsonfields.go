package records

import (
	"bytes"
	"errors"
	"slices"
)

// chooseColumns sets the columns, given the first record.
func (r *jsonReader) chooseColumns(first []byte, line int) error {
	names := r.Fields
	if len(names) == 0 {
		var err error
		names, err = r.impliedFields(first, line)
		if err != nil {
			return err
		}
	}
	r.setColumns(names...)
	for _, c := range r.columns {
		c.pointIsDecimal = true
	}
	return nil
}

// impliedFields returns the fields to read when the caller named none, if the records leave no choice.
// If those are all the items of an array, it also sets positional.
func (r *jsonReader) impliedFields(first []byte, line int) ([]string, error) {
	if !opensContainer(first[0]) {
		return []string{""}, nil // The record is the size itself.
	}
	leaves := leavesOf(first)
	names := numericNames(leaves)
	allNumeric := len(names) > 0 && len(names) == len(leaves)
	if allNumeric && isFlatArray(first) {
		r.positional = len(names)
		if len(names) > 1 {
			r.counter = &counter{name: names[0], line: line} // Each array may start with its index.
		}
		return names, nil
	}
	if len(names) <= 1 {
		for _, name := range r.usuallyNumeric() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(names) != 1 {
		return nil, noChoice(line, names)
	}
	return names, r.guessField(names[0], line)
}

// isFlatArray reports whether a JSON value is an array with no array or object in it.
func isFlatArray(value []byte) bool { return value[0] == '[' && !bytes.ContainsAny(value[1:], "[{") }

// errSampled ends a pass over the first records.
var errSampled = errors.New("enough records have been seen")

// usuallyNumeric returns the fields that hold a number in half of the first records.
// Without it, a gap in the very first record could hide that there is a choice of fields.
func (r *jsonReader) usuallyNumeric() []string {
	in := r.in.preview()
	if r.isArray {
		in.data = append([]byte("["), in.data...) // The real bracket has been consumed.
	}
	var names []string
	counts := map[string]int{}
	records := 0
	sample := jsonSplitter{in: in, scanner: &scanner{}, isArray: r.isArray}
	_ = sample.each(func(record []byte, _ int) error { // The real pass reports any fault.
		for _, name := range numericNames(leavesOf(record)) {
			if counts[name] == 0 {
				names = append(names, name)
			}
			counts[name]++
		}
		records++
		if records == sampleSize {
			return errSampled
		}
		return nil
	})
	return slices.DeleteFunc(names, func(name string) bool { return 2*counts[name] < records })
}

// leavesOf lists the scalars of a record that is known to be valid.
func leavesOf(record []byte) []leaf {
	s := scanner{collect: true}
	_, _ = s.scan(record) // It has been scanned once.
	return s.leaves
}

func numericNames(leaves []leaf) (names []string) {
	for _, l := range leaves {
		if isNumeric(l.text) {
			names = append(names, l.name())
		}
	}
	return names
}
