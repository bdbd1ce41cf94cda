package records

import (
	"bytes"
	"strconv"
)

func hasByte(text []byte, c byte) bool { return bytes.IndexByte(text, c) >= 0 }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// unquote drops outer spaces, and one pair of single or double quotes.
func unquote(text []byte) []byte {
	text = trim(text)
	last := len(text) - 1
	endsMatch := last > 0 && text[0] == text[last]
	if endsMatch && (text[0] == '"' || text[0] == '\'') {
		return bytes.TrimSpace(text[1:last])
	}
	return text
}

// isNumeric reports whether text is a number in digits, with either decimal mark.
func isNumeric(text []byte) bool {
	text = unquote(text)
	_, ok := parseNumber(text, true)
	return ok && bytes.ContainsAny(text, "0123456789") // A caption may well be "Infinity".
}

// parseNumber reads a decimal number. One that is too large gives an infinity, and false.
func parseNumber(text []byte, decimalComma bool) (float64, bool) {
	if value, ok := parseShort(text); ok {
		return value, true
	}
	if decimalComma && hasByte(text, ',') {
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	// ParseFloat also takes Go's own spellings, such as 0x1p4 and 1_000.
	return value, err == nil && !bytes.ContainsAny(text, "xX_")
}

// parseShort is the fast way to read the usual size, such as 12.345.
func parseShort(text []byte) (float64, bool) {
	// A float64 holds so many digits exactly, so the one division below rounds correctly.
	const exactDigits = 15
	if len(text) > exactDigits {
		return 0, false
	}
	var digits int64
	scale := int64(1)
	points := 0
	for _, c := range text {
		if c == '.' {
			points++
			continue
		}
		if !isDigit(c) {
			return 0, false
		}
		digits = 10*digits + int64(c-'0')
		if points > 0 {
			scale *= 10
		}
	}
	hasDigits := len(text) > points
	return float64(digits) / float64(scale), hasDigits && points <= 1
}
