package records

import (
	"bytes"
	"errors"
	"slices"
	"strings"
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
		c.findArray = arrayInJSON
	}
	r.duration = notPicked
	if matches := findField(names, durationField); matches != nil {
		r.duration = matches[0]
	}
	return nil
}

// impliedFields returns the fields to read when the caller named none, if the records leave no choice.
// If those are all the items of an array, it also sets positional.
func (r *jsonReader) impliedFields(first []byte, line int) ([]string, error) {
	if !opensContainer(first[0]) {
		return []string{""}, nil // The record is the size itself.
	}
	leaves, arrays := partsOf(first)
	names := sizeNames(first)
	allNumeric := len(names) > 0 && len(names) == len(leaves)
	if allNumeric && isFlatArray(first) {
		r.positional = len(names)
		if len(names) > 1 {
			r.counter = &counter{name: names[0], line: line} // Each array may start with its index.
		}
		return names, nil
	}
	if array, found := r.onlySequence(names, arrays); found {
		return []string{array}, checkUnasked(line, array, true)
	}
	if _, err := onlyCandidate(line, names); err == nil || len(names) <= 1 {
		for _, name := range r.usuallyNumeric() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	name, err := onlyCandidate(line, names)
	if err != nil {
		return nil, err
	}
	return []string{name}, checkUnasked(line, name, false)
}

// isFlatArray reports whether a JSON value is an array with no array or object in it.
func isFlatArray(value []byte) bool { return value[0] == '[' && !bytes.ContainsAny(value[1:], "[{") }

// errSampled ends a pass over the first records.
var errSampled = errors.New("enough records have been seen")

// firstRecords returns the first records, and consumes none of them.
func (r *jsonReader) firstRecords() (records [][]byte) {
	in := r.in.preview()
	if r.isArray {
		in.data = append([]byte("["), in.data...) // The real bracket has been consumed.
	}
	sample := jsonSplitter{in: in, scanner: &scanner{}, isArray: r.isArray}
	_ = sample.each(func(record []byte, _ int) error { // The real pass reports any fault.
		records = append(records, record)
		if len(records) == sampleSize {
			return errSampled
		}
		return nil
	})
	return records
}

// usuallyNumeric returns the fields that hold a number in half of the first records.
// Without it, a gap in the very first record could hide that there is a choice of fields.
func (r *jsonReader) usuallyNumeric() (names []string) {
	counts := map[string]int{}
	records := r.firstRecords()
	for _, record := range records {
		for _, name := range sizeNames(record) {
			if counts[name] == 0 {
				names = append(names, name)
			}
			counts[name]++
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return 2*counts[name] < len(records) })
}

// onlySequence returns the name of the first record's only array, if the records' numbers are its items or ids.
// Its length must vary among the first records, which tells a sequence of tokens from a shape such as [352, 80].
func (r *jsonReader) onlySequence(numeric []string, arrays []leaf) (name string, found bool) {
	if len(arrays) != 1 || len(arrays[0].path) == 0 {
		return "", false
	}
	name = arrays[0].name()
	isInside := func(field string) bool { return strings.HasPrefix(field, name+".") }
	isOutside := func(field string) bool { return !isInside(field) && !namesID(field) }
	if !slices.ContainsFunc(numeric, isInside) || slices.ContainsFunc(numeric, isOutside) ||
		slices.ContainsFunc(r.usuallyNumeric(), isOutside) {
		return "", false
	}
	lengths := map[int]bool{}
	for _, record := range r.firstRecords() {
		if array := pick(record, arrays[0].path)[0]; isArray(array) {
			lengths[arrayLength(array)] = true
		}
	}
	return name, len(lengths) > 1
}

// sizeNames returns the fields of a record that could be its size.
func sizeNames(record []byte) []string {
	if mixedTracks(record) != nil {
		return []string{durationField}
	}
	leaves, _ := partsOf(record)
	return numericNames(leaves)
}

// partsOf lists the scalars and the arrays of a record that is known to be valid.
func partsOf(record []byte) (leaves, arrays []leaf) {
	s := scanner{collect: true}
	_, _ = s.scan(record) // It has been scanned once.
	return s.leaves, s.arrays
}

// findLeaves returns those of the leaves that field names.
func findLeaves(leaves []leaf, field string) (matches []leaf) {
	names := make([]string, len(leaves))
	for i, l := range leaves {
		names[i] = l.name()
	}
	for _, position := range findField(names, field) {
		matches = append(matches, leaves[position])
	}
	return matches
}

func numericNames(leaves []leaf) (names []string) {
	for _, l := range leaves {
		if isNumeric(l.text) {
			names = append(names, l.name())
		}
	}
	return names
}
