package plainread

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// stringOrWord matches a string, or one of the three numbers that Python's json module writes and JSON lacks.
var stringOrWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\bInfinity\b|\bNaN\b`)

func (b *builder) json() *tree.Node {
	// Each such number is hidden behind another of its length. A number's value is then taken from the source.
	text := b.source.Text
	if strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
		text = stringOrWord.ReplaceAllStringFunc(text, func(match string) string {
			if match[0] == '"' {
				return match
			}
			return strings.Repeat("1", len(match))
		})
	}
	// Only this check gives the place of a mistake.
	if mistake, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		at := max(0, int(mistake.Offset)-1)
		b.fail(tree.SpanOf(at, at), diag.Syntax, "this is not JSON: %v", mistake)
		return nil
	}
	r := jsonReader{builder: b, decoder: json.NewDecoder(strings.NewReader(text))}
	r.decoder.UseNumber()
	return r.value(0)
}

type jsonReader struct {
	*builder
	decoder *json.Decoder
	values  int
}

func (r *jsonReader) token() (json.Token, tree.Span) {
	start := int(r.decoder.InputOffset())
	token, _ := r.decoder.Token() // The text is valid.
	end := int(r.decoder.InputOffset())
	return token, tree.SpanOf(end-len(strings.TrimLeft(r.source.Text[start:end], " \t\r\n,:")), end)
}

// value returns nil once the file is past a limit.
func (r *jsonReader) value(depth int) *tree.Node {
	token, span := r.token()
	r.values++
	if err := (tree.Extent{Depth: depth, Values: r.values}).Check(); err != nil {
		r.fail(span, diag.Limit, "%v", err)
		return nil
	}
	if _, isNumber := token.(json.Number); isNumber {
		text := r.source.Slice(span)
		var err error
		if !strings.ContainsAny(text, ".eEIN") {
			if token, err = strconv.ParseInt(text, 10, 64); err != nil {
				r.fail(span, diag.BadValue, "%v", errBigInteger)
			}
		} else {
			token, _ = strconv.ParseFloat(text, 64) // Out of range gives infinity, as in Python.
		}
	}
	opening, isContainer := token.(json.Delim)
	if !isContainer {
		return r.node(tree.KindOf(token), token, span)
	}
	n := r.node(tree.Array, nil, span)
	if opening == '{' {
		n.Kind = tree.Table
	}
	for r.decoder.More() {
		var key json.Token
		if n.Kind == tree.Table {
			key, span = r.token()
		}
		item := r.value(depth + 1)
		if item == nil {
			return nil
		}
		if key, hasKey := key.(string); hasKey {
			r.put(n, key, span, item)
		} else {
			n.Add(item)
		}
	}
	r.token()
	return n
}
