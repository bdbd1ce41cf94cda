package records

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// text skips a string.
func (s *scanner) text(start int) (int, error) {
	data := s.data
	i := start + 1
	for i < len(data) {
		i = skipPlain(data, i)
		switch c := data[i]; {
		case c == '"':
			return i + 1, nil
		case c < ' ':
			return s.fail(i, "the end of the string")
		case c == '\\':
			end, err := s.escape(i)
			if err != nil {
				return 0, err
			}
			i = end
		default:
			i++
		}
	}
	return 0, errShort
}

// skipPlain returns the offset of the next quote, backslash or control character from i on.
// It stops early when at most eight bytes of data are left, and the caller looks at those one by one.
//
// Most of a manifest is strings, so it tests eight bytes at once, by subtracting from each of them.
// A byte that is too small wraps around, which sets its high bit. It also borrows from the bytes
// after it, so only the first byte that is marked in this way can be trusted.
func skipPlain(data []byte, i int) int {
	const eachByte, highBits = 0x0101010101010101, 0x8080808080808080
	for ; i+8 < len(data); i += 8 {
		eight := binary.LittleEndian.Uint64(data[i : i+8])
		// The exclusive or turns the byte that is looked for into zero, which is too small to subtract 1 from.
		quotes := (eight ^ (eachByte * '"')) - eachByte
		backslashes := (eight ^ (eachByte * '\\')) - eachByte
		controls := eight - eachByte*' '
		// A byte whose high bit was set from the start is not ASCII, and so is plain.
		marked := (quotes | backslashes | controls) &^ eight & highBits
		if marked != 0 {
			return i + bits.TrailingZeros64(marked)/8
		}
	}
	return i
}

// escape skips a backslash and the characters that belong to it.
func (s *scanner) escape(start int) (int, error) {
	first, end := start+1, start+len(`\n`)
	allowed := `"\/bfnrt`
	if s.is(first, 'u') {
		first, end = start+2, start+len(`\u0000`)
		allowed = "0123456789abcdefABCDEF"
	}
	for i := first; i < end; i++ {
		if i >= len(s.data) || strings.IndexByte(allowed, s.data[i]) < 0 {
			return s.fail(i, "a valid escape")
		}
	}
	return end, nil
}

var jsonWords = []string{"true", "false", "null", "NaN", "Infinity", "-Infinity"}

// numberOrWord skips a number, or one of jsonWords.
func (s *scanner) numberOrWord(start int) (int, error) {
	whole := start
	if s.is(whole, '-') {
		whole++
	}
	end := s.digits(whole)
	if end == whole {
		return s.word(start)
	}
	if s.data[whole] == '0' {
		end = whole + 1 // JSON allows no digit after a leading zero.
	}
	if s.is(end, '.') {
		fraction := end + 1
		end = s.digits(fraction)
		if end == fraction {
			return s.fail(fraction, "a digit")
		}
	}
	if s.is(end, 'e') || s.is(end, 'E') {
		exponent := end + 1
		if s.is(exponent, '+') || s.is(exponent, '-') {
			exponent++
		}
		end = s.digits(exponent)
		if end == exponent {
			return s.fail(exponent, "a digit")
		}
	}
	return end, nil
}

// word skips one of jsonWords.
func (s *scanner) word(start int) (int, error) {
	rest := s.data[min(start, len(s.data)):]
	for _, word := range jsonWords {
		n := min(len(word), len(rest))
		if string(rest[:n]) != word[:n] {
			continue
		}
		if n < len(word) {
			return 0, errShort
		}
		return start + n, nil
	}
	return s.fail(start, "a value")
}

func (s *scanner) digits(i int) int {
	for i < len(s.data) && isDigit(s.data[i]) {
		i++
	}
	return i
}
