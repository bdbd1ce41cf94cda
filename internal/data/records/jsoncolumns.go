package records

import (
	"errors"
	"maps"
	"slices"
	"strconv"
)

// membersOf returns the text of each member of a valid JSON object, by its key.
func membersOf(object []byte) map[string][]byte {
	members := map[string][]byte{}
	s := scanner{data: object}
	for at := s.skipSpace(len("{")); s.is(at, '"'); {
		key, start, _ := s.key(at, true) // The object has been scanned once.
		end, _ := s.value(start, nil, 0)
		members[string(key)] = object[start:end]
		at = s.skipSpace(s.skipSpace(end) + len(","))
	}
	return members
}

// checkNotColumns returns an error if a record, were it the only one of its file, could as well be a whole table.
// That is so if its members are equally long arrays, or if a wanted array has a name such as "duration".
func (r *jsonReader) checkNotColumns(record []byte, line int) error {
	if r.Format != "" || r.isArray || record[0] != '{' {
		return nil
	}
	lengths := map[int]bool{}
	onlyArrays, wantsArray, wantsSizes := true, false, false
	for name, value := range membersOf(record) {
		if value[0] == '{' && isByRowNumber(membersOf(value)) {
			return errorAt(line, `the file is one object whose columns have row numbers as keys; `+
				`save it with orient="records" if it is from pandas; for one sample, %s`, howToFormat("jsonl"))
		}
		if !isArray(value) {
			onlyArrays = false
			continue
		}
		lengths[arrayLength(value)] = true
		if len(r.Fields) == 0 || findField(r.Fields, name) != nil {
			wantsArray = true
			wantsSizes = wantsSizes || (len(r.Fields) > 0 && namesSize(name) && !namesTokens(name))
		}
	}
	if wantsSizes || (wantsArray && onlyArrays && len(lengths) == 1) {
		return errorAt(line, "the file is one object, whose arrays are either columns or the fields of one sample; "+
			"for columns, %s; for one sample, %s", howToFormat("columns"), howToFormat("jsonl"))
	}
	return nil
}

// isByRowNumber reports whether an object has several members, all under whole numbers, as a column of pandas has.
func isByRowNumber(members map[string][]byte) bool {
	for key := range members {
		if _, err := strconv.Atoi(key); err != nil {
			return false
		}
	}
	return len(members) > 1
}

// readJSONColumns reads one object whose arrays each have an item for every sample. Items stand for lines in errors.
func (r *reader) readJSONColumns() error {
	var columns []Column
	objects := jsonSplitter{in: r.in, scanner: &scanner{}}
	err := objects.each(func(object []byte, line int) error {
		if object[0] != '{' || objects.lastLine > 0 {
			return errorAt(line, "the file is not one JSON object of arrays")
		}
		members := membersOf(slices.Clone(object)) // The window moves on.
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if isArray(members[name]) {
				columns = append(columns, jsonColumn(name, members[name]))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return ReadColumns(columns, r.Options, r.yield)
}

func jsonColumn(name string, array []byte) Column {
	values := func(yield func([]float64, error) bool) {
		c := column{pointIsDecimal: true, findArray: arrayInJSON}
		var run []float64
		for item := range itemsOf(array) {
			size, err := c.size(item, 0)
			if fault, isFault := errors.AsType[*Error](err); isFault {
				_ = yield(run, nil) && yield(nil, errors.New(fault.Cause))
				return
			}
			run = append(run, size)
		}
		yield(run, nil)
	}
	result := Column{Name: name, Values: values, NotSizes: true}
	for item := range itemsOf(array) {
		if isArray(item) || isNumeric(item) {
			result.IsListLength, result.NotSizes = isArray(item), false
			break
		}
	}
	return result
}
