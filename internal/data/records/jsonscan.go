package records

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/bits"
	"strconv"
	"strings"
)

// scanner checks a JSON value and picks fields out of it in one pass. It accepts
// what Python's json does, which includes NaN and Infinity.
type scanner struct {
	// wanted is the paths to pick. For each, picked has the text, or nil, and counts how often it was met.
	wanted *branch
	picked [][]byte
	counts []int
	// With collect set, leaves gathers every scalar.
	collect bool
	leaves  []leaf
	path    []string

	data []byte
}

// branch is a place on the way to wanted fields.
type branch struct {
	key      string
	field    int // its position among the picked, or -1
	children []*branch
}

type leaf struct {
	path []string
	text []byte
}

func (l leaf) name() string { return strings.Join(l.path, ".") }

// errShort means that the data ends inside a value.
var errShort = errors.New("the record is cut off")

// syntaxError is bad JSON, at an offset in the data.
type syntaxError struct {
	offset int
	wanted string
}

func (e *syntaxError) Error() string { return "expected " + e.wanted }

const (
	maxJSONDepth = 1000
	maxLeaves    = 100_000
)

func (s *scanner) want(paths [][]string) {
	s.wanted, s.picked, s.counts = &branch{field: -1}, make([][]byte, len(paths)), make([]int, len(paths))
	for field, path := range paths {
		b := s.wanted
		for _, key := range path {
			if b.child([]byte(key)) == nil {
				b.children = append(b.children, &branch{key: key, field: -1})
			}
			b = b.child([]byte(key))
		}
		b.field = field
	}
}

func (b *branch) child(key []byte) *branch {
	if b != nil {
		for _, child := range b.children {
			if child.key == string(key) {
				return child
			}
		}
	}
	return nil
}

// scan returns the length of the value that data starts with.
func (s *scanner) scan(data []byte) (int, error) {
	s.data, s.leaves, s.path = data, s.leaves[:0], s.path[:0]
	clear(s.picked)
	clear(s.counts)
	return s.value(0, s.wanted, 0)
}

func (s *scanner) fail(i int, wanted string) (int, error) {
	if i >= len(s.data) {
		return 0, errShort
	}
	return 0, &syntaxError{i, wanted}
}

func (s *scanner) skipSpace(i int) int {
	for i < len(s.data) && (s.data[i] == ' ' || s.data[i] == '\n' || s.data[i] == '\r' || s.data[i] == '\t') {
		i++
	}
	return i
}

func (s *scanner) is(i int, c byte) bool { return i < len(s.data) && s.data[i] == c }

func (s *scanner) value(start int, b *branch, depth int) (end int, err error) {
	container := s.is(start, '{') || s.is(start, '[')
	switch {
	case container && depth == maxJSONDepth:
		return s.fail(start, "nesting within the limit of 1000 levels")
	case container:
		end, err = s.items(start, b, depth+1)
	case s.is(start, '"'):
		end, err = s.text(start)
	default:
		end, err = s.word(start)
	}
	if err == nil && b != nil && b.field >= 0 {
		s.picked[b.field] = s.data[start:end]
		s.counts[b.field]++
	}
	if err == nil && s.collect && !container && len(s.leaves) < maxLeaves {
		s.leaves = append(s.leaves, leaf{append([]string(nil), s.path...), s.data[start:end]})
	}
	return end, err
}

func (s *scanner) items(i int, b *branch, depth int) (_ int, err error) {
	isObject, closer := s.data[i] == '{', s.data[i]+2
	if i = s.skipSpace(i + 1); s.is(i, closer) {
		return i + 1, nil
	}
	var digits [20]byte
	for index := int64(0); ; index++ {
		var key []byte
		if isObject {
			if key, i, err = s.key(i, b != nil || s.collect); err != nil {
				return 0, err
			}
		} else if b != nil || s.collect {
			key = strconv.AppendInt(digits[:0], index, 10)
		}
		if s.collect {
			s.path = append(s.path[:depth-1], string(key))
		}
		if i, err = s.value(i, b.child(key), depth); err != nil {
			return 0, err
		}
		if i = s.skipSpace(i); s.is(i, closer) {
			return i + 1, nil
		}
		if !s.is(i, ',') {
			return s.fail(i, `"," or "`+string(closer)+`"`)
		}
		i = s.skipSpace(i + 1)
	}
}

// key reads a key and its colon, and returns where the value starts.
func (s *scanner) key(start int, needed bool) (key []byte, next int, err error) {
	if !s.is(start, '"') {
		_, err = s.fail(start, "a key in double quotes")
		return nil, 0, err
	}
	end, err := s.text(start)
	if err != nil {
		return nil, 0, err
	}
	if key = s.data[start+1 : end-1]; needed && bytes.IndexByte(key, '\\') >= 0 {
		var decoded string
		err = json.Unmarshal(s.data[start:end], &decoded)
		key = []byte(decoded)
	}
	if end = s.skipSpace(end); !s.is(end, ':') {
		_, err = s.fail(end, `":"`)
	}
	return key, s.skipSpace(end + 1), err
}

// text skips a string. Most of a manifest is strings, so it looks at eight bytes at a time.
func (s *scanner) text(i int) (int, error) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	data := s.data
	for i++; i < len(data); i++ {
		for ; i+8 < len(data); i += 8 {
			word := binary.LittleEndian.Uint64(data[i:])
			quotes, backslashes := word^ones*'"', word^ones*'\\'
			if found := ((quotes - ones) | (backslashes - ones) | (word - ones*' ')) &^ word & highs; found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
		}
		switch c := data[i]; {
		case c == '"':
			return i + 1, nil
		case c < ' ':
			return s.fail(i, "the end of the string")
		case c == '\\':
			length, wanted := 1, `"\/bfnrt`
			if s.is(i+1, 'u') {
				i, length, wanted = i+1, 4, "0123456789abcdefABCDEF"
			}
			for range length {
				if i++; i >= len(data) || strings.IndexByte(wanted, data[i]) < 0 {
					return s.fail(i, "a valid escape")
				}
			}
		}
	}
	return 0, errShort
}

var jsonWords = []string{"true", "false", "null", "NaN", "Infinity", "-Infinity"}

// word skips a number or a literal.
func (s *scanner) word(start int) (int, error) {
	i := start
	if s.is(i, '-') {
		i++
	}
	end := s.digits(i)
	if end == i {
		rest := s.data[min(start, len(s.data)):]
		for _, word := range jsonWords {
			if n := min(len(word), len(rest)); string(rest[:n]) == word[:n] {
				if n < len(word) {
					return 0, errShort
				}
				return start + n, nil
			}
		}
		return s.fail(start, "a value")
	}
	if s.data[i] == '0' {
		end = i + 1
	}
	if s.is(end, '.') {
		if i, end = end+1, s.digits(end+1); end == i {
			return s.fail(i, "a digit")
		}
	}
	if s.is(end, 'e') || s.is(end, 'E') {
		if i = end + 1; s.is(i, '+') || s.is(i, '-') {
			i++
		}
		if end = s.digits(i); end == i {
			return s.fail(i, "a digit")
		}
	}
	return end, nil
}

func (s *scanner) digits(i int) int {
	for i < len(s.data) && s.data[i]-'0' < 10 {
		i++
	}
	return i
}
