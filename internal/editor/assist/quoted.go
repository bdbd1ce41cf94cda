package assist

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// quoted is a TOML string in a file, which may lack its closing quote.
type quoted struct {
	// quote is what the string opens with.
	quote    string
	isClosed bool
	// text is what lies between the quotes. Of the escapes, only those of quotes and backslashes can be part of a name,
	// so only those are undone. Any other is a space.
	text string
	// offsets has the file's offset for each byte of text, and for its end.
	offsets []int32
}

// quotedAt returns the string that a token of source is, if it is one.
func quotedAt(source *tree.Source, token tree.Span) (quoted, bool) {
	written := source.Slice(token)
	quotes := []string{`"""`, `'''`, `"`, `'`}
	opening := slices.IndexFunc(quotes, func(quote string) bool { return strings.HasPrefix(written, quote) })
	if opening < 0 {
		return quoted{}, false
	}
	q := quoted{quote: quotes[opening]}
	var text strings.Builder
	i := len(q.quote)
	for ; i < len(written) && written[i:] != q.quote; i++ {
		q.offsets = append(q.offsets, token.Start+int32(i))
		c := written[i]
		if c == '\\' && q.quote[0] == '"' && i+1 < len(written) {
			i++
			c = ' '
			if written[i] == '"' || written[i] == '\\' {
				c = written[i]
			}
		}
		text.WriteByte(c)
	}
	q.isClosed = i < len(written)
	q.text = text.String()
	q.offsets = append(q.offsets, token.Start+int32(i))
	return q, true
}

// span returns the part of the file that has the bytes of the text from start up to end.
func (q quoted) span(start, end int) tree.Span {
	return tree.Span{Start: q.offsets[start], End: q.offsets[end]}
}

// index returns the position in the text of a cursor in the file, if that is between the quotes.
func (q quoted) index(cursor int) (int, bool) { return slices.BinarySearch(q.offsets, int32(cursor)) }

// closing returns the quote that the string still needs, or "".
func (q quoted) closing() string {
	if q.isClosed {
		return ""
	}
	return q.quote
}

// mentionAt returns the name at a cursor in the file. If the string is one reference to a key, any part of it counts as that name.
func (q quoted) mentionAt(cursor int) (expr.Mention, bool) {
	mentions := expr.Mentions(q.text)
	for _, m := range mentions {
		if q.span(m.Start, m.End).Touches(int32(cursor)) {
			return m, true
		}
	}
	for _, m := range mentions {
		withBraces := q.span(max(0, m.Start-len("${")), min(len(q.text), m.End+len("}")))
		isAlone := len(mentions) == 1 && m.Start == len("${") && m.End+len("}") == len(q.text)
		if m.Kind == expr.OfKey && !m.InCalc && (isAlone || withBraces.Touches(int32(cursor))) {
			return m, true
		}
	}
	return expr.Mention{}, false
}
