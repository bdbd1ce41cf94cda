package wording

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// EscapeJSON returns encoded JSON of the same meaning, with an escape for each character that encoding/json
// leaves as it is although it can steer a terminal or reorder a line. Such characters occur only inside strings.
func EscapeJSON(encoded []byte) []byte {
	var escaped []byte
	for {
		i := bytes.IndexFunc(encoded, steers)
		if i < 0 {
			return append(escaped, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[i:])
		escaped = fmt.Appendf(escaped, `%s\u%04x`, encoded[:i], r)
		encoded = encoded[i+size:]
	}
}

// steers reports whether r is DEL, a C1 control or a control of the text's direction.
func steers(r rune) bool {
	const del = 0x7F
	return r >= del && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}
