package plainschema

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// strictJSON replaces the words Infinity and NaN, which Python writes for such defaults although JSON lacks them.
// Each replacement is as long as its word, so that positions in the text stay true.
func strictJSON(text string) string {
	stringOrWord := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|Infinity|NaN`)
	return stringOrWord.ReplaceAllStringFunc(text, func(match string) string {
		switch match {
		case "Infinity":
			return "1e999   "
		case "NaN":
			return `"?"`
		}
		return match
	})
}

// locate returns the span of the value at a path in a JSON text, or of the last value that the path reaches.
func locate(text string, segments []string) tree.Span {
	text = strictJSON(text)
	span := tree.SpanOf(0, len(text))
	for _, segment := range segments {
		decoder := json.NewDecoder(strings.NewReader(text[span.Start:span.End]))
		opening, _ := decoder.Token() // The text has been decoded before, so it has no mistake.
		for index := 0; decoder.More(); index++ {
			var key json.Token = strconv.Itoa(index)
			if opening == json.Delim('{') {
				key, _ = decoder.Token()
			}
			var value json.RawMessage
			if decoder.Decode(&value) != nil {
				return span
			}
			if key == segment {
				end := int(span.Start) + int(decoder.InputOffset())
				span = tree.SpanOf(end-len(value), end)
				break
			}
		}
	}
	return span
}
