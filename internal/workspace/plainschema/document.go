package plainschema

import (
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// document is one file of a schema.
type document struct {
	source *tree.Source
	// address is the URL by which the library asks for the file, and id is the one at which its references start.
	address, id *url.URL
	// text is the source as strict JSON, with everything at the same position.
	text  string
	value any
}

func readDocument(files compose.Files, name string, address *url.URL) (*document, *diag.Diagnostic) {
	source := files.Source(name)
	data, err := files.Read(name)
	if err != nil {
		cause := wording.Printable(err.Error())
		problem := diag.In(source, tree.Span{}, diag.Unreadable, "cannot read the schema: %s", cause)
		problem.Err = err
		return nil, problem
	}
	if len(data) > tree.MaxFileSize {
		return nil, diag.In(source, tree.Span{}, diag.Limit, "the schema is larger than the limit of 16 MiB")
	}
	source.Text = strings.TrimPrefix(string(data), "\uFEFF")
	d := &document{source: source, address: address, id: address, text: strictJSON(source.Text, "1e999   ")}
	// Unmarshal says where a mistake is, but only the library's decoder keeps numbers exact.
	if err = json.Unmarshal([]byte(d.text), new(json.RawMessage)); err == nil {
		d.value, err = jsonschema.UnmarshalJSON(strings.NewReader(strictJSON(source.Text, string(infinity))))
	}
	if err != nil {
		var span tree.Span
		if mistake, ok := errors.AsType[*json.SyntaxError](err); ok {
			span = tree.SpanOf(max(int(mistake.Offset)-1, 0), int(mistake.Offset))
		}
		return nil, diag.In(source, span, diag.Syntax, "the schema is not JSON: %s", wording.Printable(err.Error()))
	}
	if id, err := address.Parse(d.keyword("$id")); err == nil {
		d.id = id
	}
	return d, nil
}

// strictJSON replaces the words Infinity and NaN, which Python writes for such defaults although JSON lacks them.
// It also makes a string of a number with an exponent of five digits or more, on which the library can panic.
func strictJSON(text, forInfinity string) string {
	tokens := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|Infinity|NaN|-?[\d.]+[eE][-+]?\d{5,}`)
	return tokens.ReplaceAllStringFunc(text, func(token string) string {
		switch {
		case token[0] == '"':
			return token
		case token == "Infinity":
			return forInfinity
		}
		return `"` + strings.Repeat("?", len(token)-2) + `"`
	})
}

// keyword returns a string at the top of the document, or "".
func (d *document) keyword(name string) string {
	object, _ := d.value.(map[string]any)
	text, _ := object[name].(string)
	return text
}

// referenceTo returns the first reference that leads to an address or into it, as it is written, or "".
func (d *document) referenceTo(address string) (written string, at tree.Span) {
	references := regexp.MustCompile(`"\$(?:ref|dynamicRef|schema)"\s*:\s*("(?:[^"\\]|\\.)*")`)
	for _, match := range references.FindAllStringSubmatchIndex(d.text, -1) {
		_ = json.Unmarshal([]byte(d.text[match[2]:match[3]]), &written) // The text has been decoded before.
		for _, base := range []*url.URL{d.id, d.address} {
			target, err := base.Parse(written)
			if err == nil && (target.String() == address || strings.HasPrefix(target.String(), address+"#")) {
				return written, tree.SpanOf(match[2], match[3])
			}
		}
	}
	return "", tree.Span{}
}

// locate returns the span of the value at a path, or of the last value that the path reaches.
func (d *document) locate(segments []string) tree.Span {
	span := tree.SpanOf(0, len(d.text))
	for _, segment := range segments {
		decoder := json.NewDecoder(strings.NewReader(d.text[span.Start:span.End]))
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
