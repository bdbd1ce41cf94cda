package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// JSON returns the config with shared blocks spelt out. With origins, it is an
// object of "config" and of "origins", which has a text for the path of each leaf.
func (v *Value) JSON(style Style) ([]byte, error) {
	if err := v.extent.Check(); err != nil {
		return nil, fmt.Errorf("with its shared blocks spelt out, %w", err)
	}
	if style.Origins {
		origins := &Value{Kind: tree.Table, Node: v.Node, Key: "origins"}
		v.collectOrigins("", origins)
		config := *v
		config.Key = "config"
		v = &Value{Kind: tree.Table, Node: v.Node, Items: []*Value{&config, origins}}
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, append(v.compactJSON(style), '\n'), "", "  ") // What it is given is JSON.
	return indented.Bytes(), nil
}

func (v *Value) compactJSON(style Style) []byte {
	w := jsonWriter{Style: style}
	w.strings = json.NewEncoder(&w.Buffer)
	w.strings.SetEscapeHTML(false)
	w.value(v)
	return wording.EscapeJSON(w.Bytes())
}

// UnresolvedJSON returns a value whose references are not resolved as JSON on one line. Dates, nan and inf become strings.
func UnresolvedJSON(n *tree.Node) json.RawMessage { return untyped(n).compactJSON(Style{}) }

func untyped(n *tree.Node) *Value {
	v := &Value{Key: n.Key, Kind: n.Kind, Scalar: n.Value, Node: n}
	for _, item := range n.Items {
		v.Items = append(v.Items, untyped(item))
	}
	return v
}

func (v *Value) collectOrigins(path string, into *Value) {
	if len(v.Items) == 0 && path != "" {
		into.Items = append(into.Items, &Value{Key: path, Scalar: v.Origin(), Node: into.Node})
	}
	for i, item := range v.Items {
		item.collectOrigins(v.pathTo(path, i), into)
	}
}

// pathTo returns the path of item i of v, which is at path.
func (v *Value) pathTo(path string, i int) string {
	if v.Kind == tree.Array {
		return tree.JoinPath(path, strconv.Itoa(i))
	}
	return tree.JoinPath(path, v.Items[i].Key)
}

type jsonWriter struct {
	bytes.Buffer
	Style
	strings *json.Encoder
}

func (w *jsonWriter) value(v *Value) {
	if !v.isContainer() {
		w.scalar(v)
		return
	}
	brackets := "{}"
	if v.Kind == tree.Array {
		brackets = "[]"
	}
	w.WriteByte(brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			w.WriteByte(',')
		}
		if v.Kind == tree.Table {
			w.text(item.Key)
			w.WriteByte(':')
		}
		w.value(item)
	}
	w.WriteByte(brackets[1])
}

func (w *jsonWriter) scalar(v *Value) {
	if w.KeepEnv && v.Node.Masked() != "" {
		w.text(v.masked())
		return
	}
	text := tree.ScalarText(v.Scalar)
	switch scalar := v.Scalar.(type) {
	case nil:
		w.WriteString("null")
	case bool, int64:
		w.WriteString(text)
	case float64:
		if math.IsNaN(scalar) || math.IsInf(scalar, 0) { // JSON has no such numbers.
			text = strconv.Quote(text)
		}
		w.WriteString(text)
	default:
		w.text(text)
	}
}

func (w *jsonWriter) text(text string) {
	_ = w.strings.Encode(text) // A string into a buffer cannot fail.
	w.Truncate(w.Len() - len("\n"))
}
