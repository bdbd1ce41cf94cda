package records

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// scanner checks a JSON value and picks fields out of it in one pass. It accepts
// what Python's json does, which includes NaN and Infinity.
//
// Its methods take the offset in data at which something starts, and return the offset just after it.
type scanner struct {
	// wanted is the tree of the paths to pick, or nil.
	wanted *branch
	// picked has the text that was found at each wanted path, or nil, and counts says how often the path was met.
	picked [][]byte
	counts []int

	// With collect set, leaves gathers every scalar and arrays every array, and path holds the keys that lead to the current value.
	collect bool
	leaves  []leaf
	arrays  []leaf
	path    []string

	data []byte
}

// branch is a place on the way to wanted fields.
type branch struct {
	key      string
	field    int // the position in picked of the value at this place, or notPicked
	children []*branch
}

const notPicked = -1

// leaf is a scalar or an array of a record, with the keys and array indices that lead to it.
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

// want sets the paths that later scans pick.
func (s *scanner) want(paths [][]string) {
	s.wanted = &branch{field: notPicked}
	s.picked = make([][]byte, len(paths))
	s.counts = make([]int, len(paths))
	for field, path := range paths {
		b := s.wanted
		for _, key := range path {
			child := b.child([]byte(key))
			if child == nil {
				child = &branch{key: key, field: notPicked}
				b.children = append(b.children, child)
			}
			b = child
		}
		b.field = field
	}
}

// child returns the branch below b for key, or nil. A nil branch is a place with nothing wanted below it.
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
	s.data = data
	s.leaves = s.leaves[:0]
	s.arrays = s.arrays[:0]
	s.path = s.path[:0]
	clear(s.picked)
	clear(s.counts)
	return s.value(0, s.wanted, 0)
}

// fail returns the error for finding something other than what was wanted at offset i.
func (s *scanner) fail(i int, wanted string) (int, error) {
	if i >= len(s.data) {
		return 0, errShort
	}
	return 0, &syntaxError{offset: i, wanted: wanted}
}

func (s *scanner) skipSpace(i int) int {
	for i < len(s.data) && isJSONSpace(s.data[i]) {
		i++
	}
	return i
}

func isJSONSpace(c byte) bool {
	// The first test is only for speed: it settles nearly every byte that is no space.
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t')
}

func (s *scanner) is(i int, c byte) bool { return i < len(s.data) && s.data[i] == c }

func opensContainer(c byte) bool { return c == '{' || c == '[' }

// value scans the value at the place b, and picks or collects it if that is asked for.
func (s *scanner) value(start int, b *branch, depth int) (end int, err error) {
	container := start < len(s.data) && opensContainer(s.data[start])
	switch {
	case container && depth == maxJSONDepth:
		return s.fail(start, "nesting within the limit of 1000 levels")
	case container:
		end, err = s.items(start, b, depth+1)
	case s.is(start, '"'):
		end, err = s.text(start)
	default:
		end, err = s.numberOrWord(start)
	}
	if err != nil {
		return 0, err
	}
	if b != nil && b.field != notPicked {
		s.picked[b.field] = s.data[start:end]
		s.counts[b.field]++
	}
	if s.collect && s.data[start] != '{' {
		s.gather(s.data[start:end], depth)
	}
	return end, nil
}

// gather adds a scalar or an array to its list, unless that list is full.
func (s *scanner) gather(text []byte, depth int) {
	list := &s.leaves
	if isArray(text) {
		list = &s.arrays
	}
	path := s.path[:depth]
	// The items of a very long array must leave room for the named fields that follow it.
	limit := 2 * maxLeaves
	if slices.ContainsFunc(path, func(key string) bool { return key != "" && isDigit(key[0]) }) {
		limit = maxLeaves
	}
	if len(*list) < limit {
		*list = append(*list, leaf{path: slices.Clone(path), text: text})
	}
}

// items scans an object or an array. The key of an array's item is its index.
func (s *scanner) items(start int, b *branch, depth int) (_ int, err error) {
	isObject := s.data[start] == '{'
	closer := byte(']')
	if isObject {
		closer = '}'
	}
	i := s.skipSpace(start + 1)
	if s.is(i, closer) {
		return i + 1, nil
	}
	needsKeys := (b != nil && len(b.children) > 0) || s.collect
	var digits [20]byte
	for index := int64(0); ; index++ {
		var key []byte
		if isObject {
			key, i, err = s.key(i, needsKeys)
			if err != nil {
				return 0, err
			}
		} else if needsKeys {
			key = strconv.AppendInt(digits[:0], index, 10)
		}
		if s.collect {
			s.path = append(s.path[:depth-1], string(key))
		}
		i, err = s.value(i, b.child(key), depth)
		if err != nil {
			return 0, err
		}
		i = s.skipSpace(i)
		if s.is(i, closer) {
			return i + 1, nil
		}
		if !s.is(i, ',') {
			return s.fail(i, `"," or "`+string(closer)+`"`)
		}
		i = s.skipSpace(i + 1)
	}
}

// key reads a key and its colon, and returns where the value starts. It decodes escapes only if the key is needed.
func (s *scanner) key(start int, needed bool) (key []byte, next int, err error) {
	if !s.is(start, '"') {
		_, err = s.fail(start, "a key in double quotes")
		return nil, 0, err
	}
	end, err := s.text(start)
	if err != nil {
		return nil, 0, err
	}
	key = s.data[start+1 : end-1]
	if needed && hasByte(key, '\\') {
		var decoded string
		err = json.Unmarshal(s.data[start:end], &decoded)
		key = []byte(decoded)
	}
	colon := s.skipSpace(end)
	if !s.is(colon, ':') {
		_, err = s.fail(colon, `":"`)
	}
	return key, s.skipSpace(colon + 1), err
}
