package records

import (
	"bytes"
	"iter"

	"github.com/regimen/regimen/internal/wording"
)

func isArray(text []byte) bool { return len(text) > 0 && text[0] == '[' }

// itemsOf yields the text of each item of a valid JSON array.
func itemsOf(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := scanner{data: array}
		for start := s.skipSpace(len("[")); start < len(array) && array[start] != ']'; {
			end, err := s.value(start, nil, 0)
			if err != nil || !yield(array[start:end]) {
				return
			}
			start = s.skipSpace(s.skipSpace(end) + len(","))
		}
	}
}

// arrayLength returns the number of items of a valid JSON array.
func arrayLength(array []byte) (length int) {
	inside := bytes.TrimSpace(array[1 : len(array)-1])
	// Token ids are the usual items, and counting their commas is many times faster than scanning them.
	isFlat := !hasByte(inside, '"') && !hasByte(inside, '[') && !hasByte(inside, '{')
	if isFlat && len(inside) > 0 {
		return bytes.Count(inside, []byte(",")) + 1
	}
	for range itemsOf(array) {
		length++
	}
	return length
}

// arrayInJSON returns a value of a JSON record if it is an array, and otherwise nil.
func arrayInJSON(value []byte) []byte {
	if !isArray(value) {
		return nil
	}
	return value
}

// arrayInCell returns the JSON array that a cell of a table holds, or nil. pandas writes a list of numbers in that way.
func arrayInCell(cell []byte) []byte {
	text := unquote(cell)
	if !isArray(text) {
		return nil
	}
	if bytes.HasPrefix(trim(cell), []byte(`"`)) {
		text = bytes.ReplaceAll(text, []byte(`""`), []byte(`"`))
	}
	var s scanner
	if end, err := s.scan(text); err != nil || end < len(text) {
		return nil
	}
	return text
}

// size returns the size that a field's text gives: the length of an array, or else a number.
// A column must keep to one of the two, since [3.5] among durations is not a size of 1.
func (c *column) size(text []byte, line int) (float64, error) {
	var array []byte
	if c.findArray != nil && !c.holdsNumbers {
		array = c.findArray(text)
	}
	if array != nil {
		c.holdsArrays = true
		return float64(arrayLength(array)), nil
	}
	c.holdsNumbers = true
	value, err := c.parse(text, line)
	if err == nil && c.holdsArrays {
		return 0, fieldError(line, c.name, "%s is a number, but the records before it hold arrays", wording.Brief(string(text)))
	}
	return value, err
}
