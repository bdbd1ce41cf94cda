package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// JSON returns the config with shared blocks spelt out. With origins, it is an
// object of "config" and of "origins", which has a text for the path of each leaf.
func (v *Value) JSON(style Style) ([]byte, error) {
	if err := v.extent.Check(); err != nil {
		return nil, fmt.Errorf("with its shared blocks spelt out, %w", err)
	}
	w := jsonWriter{Style: style}
	w.strings = json.NewEncoder(&w.Buffer)
	w.strings.SetEscapeHTML(false)
	if style.Origins {
		origins := &Value{Kind: tree.Table, Node: v.Node, Key: "origins"}
		v.collectOrigins("", origins)
		config := *v
		config.Key = "config"
		v = &Value{Kind: tree.Table, Node: v.Node, Items: []*Value{&config, origins}}
	}
	w.value(v, 0)
	w.WriteByte('\n')
	return wording.EscapeJSON(w.Bytes()), nil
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

func (w *jsonWriter) value(v *Value, depth int) {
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
		w.newline(depth + 1)
		if v.Kind == tree.Table {
			w.text(item.Key)
			w.WriteString(": ")
		}
		w.value(item, depth+1)
	}
	if len(v.Items) > 0 {
		w.newline(depth)
	}
	w.WriteByte(brackets[1])
}

func (w *jsonWriter) newline(depth int) { w.WriteString("\n" + strings.Repeat("  ", depth)) }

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
