package records

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/wording"
)

// column reads the numbers of one field. Whether 1,234 is about one or about a
// thousand depends on the other values, so it keeps the evidence until the end.
type column struct {
	name  string
	check func(float64) string
	// decimalCommas lets a comma be the decimal mark, and expectCommas makes that the rule.
	decimalCommas, expectCommas bool

	// counts is for a format whose sizes are whole numbers.
	counts bool
	// strict is for a format in which a point is always a decimal one.
	strict bool

	comma, point sighting
	largestWhole float64 // of the values with no mark
}

// sighting is the first value with a mark, and whether any had it where no thousands separator can be.
type sighting struct {
	line    int
	text    string
	decimal bool
	largest float64
}

var grouped = regexp.MustCompile(`^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$`)

func (s *sighting) note(text []byte, value float64, line int) {
	if s.line == 0 {
		s.line, s.text = line, string(text)
	}
	s.decimal, s.largest = s.decimal || !grouped.Match(text), max(s.largest, value)
}

func (c *column) parse(text []byte, line int) (float64, error) {
	text = unquote(text)
	value, ok := parseNumber(text, c.decimalCommas)
	fault := ""
	switch {
	case len(text) == 0 || string(text) == "null":
		return 0, &Error{line, c.name, "the value is missing"}
	case !ok && bytes.IndexByte(text, ',') >= 0 && isNumeric(bytes.ReplaceAll(text, []byte(","), nil)):
		fault = "ambiguous: write a decimal point, and no thousands separator"
	case !ok && math.IsInf(value, 0):
		fault = "not finite"
	case !ok:
		fault = "not a number"
	case c.check != nil:
		fault = c.check(value)
	}
	if fault != "" {
		return 0, &Error{line, c.name, fmt.Sprintf("%s is %s", wording.Brief(string(text)), fault)}
	}
	if !c.strict {
		c.note(text, value, line)
	}
	return value, nil
}

func (c *column) note(text []byte, value float64, line int) {
	switch {
	case bytes.IndexByte(text, ',') >= 0:
		c.comma.note(text, value, line)
	case bytes.IndexByte(text, '.') >= 0:
		c.point.note(text, value, line)
	default:
		c.largestWhole = max(c.largestWhole, value)
	}
}

// ambiguity returns an error if a mark in one of a file's columns may have been a thousands separator.
func ambiguity(columns []*column) error {
	hasCommas := slices.ContainsFunc(columns, func(c *column) bool { return c.comma.line > 0 })
	for _, c := range columns {
		if err := c.ambiguity(hasCommas); err != nil {
			return err
		}
	}
	return nil
}

func (c *column) ambiguity(fileHasCommas bool) error {
	// Whole numbers as a spreadsheet groups them: 640 beside 1.024, and never 1024.
	likeGrouped := c.largestWhole >= 100 && c.largestWhole < 1000 && c.largestWhole > max(c.comma.largest, c.point.largest)
	var doubtful sighting
	switch {
	case c.comma.line > 0 && !c.comma.decimal && (!c.expectCommas || likeGrouped || c.point.line > 0):
		doubtful = c.comma
	case c.point.line > 0 && !c.point.decimal && (fileHasCommas || likeGrouped || c.counts || c.expectCommas && c.largestWhole > 0):
		doubtful = c.point
	default:
		return nil
	}
	return &Error{doubtful.line, c.name, fmt.Sprintf("%q is ambiguous: its mark may be a decimal one or separate thousands; save the numbers with no thousands separator", doubtful.text)}
}

func unquote(text []byte) []byte {
	text = trim(text)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return bytes.TrimSpace(text[1:last])
	}
	return text
}

func isNumeric(text []byte) bool {
	text = unquote(text)
	_, ok := parseNumber(text, true)
	return ok && bytes.ContainsAny(text, "0123456789") // A caption may well be "Infinity".
}

func parseNumber(text []byte, decimalComma bool) (float64, bool) {
	if value, ok := parseShort(text); ok {
		return value, true
	}
	if decimalComma && bytes.IndexByte(text, ',') >= 0 {
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil && !bytes.ContainsAny(text, "xX_")
}

// parseShort reads the usual size, such as 12.345. With so few digits one division rounds correctly.
func parseShort(text []byte) (float64, bool) {
	if len(text) > 15 {
		return 0, false
	}
	digits, scale, marks := int64(0), int64(1), 0
	for _, c := range text {
		switch {
		case c == '.':
			marks++
		case c < '0' || c > '9':
			return 0, false
		case marks > 0:
			digits, scale = 10*digits+int64(c-'0'), 10*scale
		default:
			digits = 10*digits + int64(c-'0')
		}
	}
	return float64(digits) / float64(scale), marks <= 1 && len(text) > marks
}
