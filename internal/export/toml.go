package export

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Style says what to print beside, or in place of, the values.
type Style struct{ Origins, KeepEnv bool }

// TOML returns a config that loads again, alone, to the same graph.
func (v *Value) TOML(style Style) []byte {
	w := tomlWriter{Style: style}
	w.table(v, "", "")
	return w.Bytes()
}

type tomlWriter struct {
	bytes.Buffer
	Style
}

// opensSection reports whether v can be written under headers of its own.
func (v *Value) opensSection() bool {
	if v.Kind == tree.Array {
		return len(v.Items) > 0 && !slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Kind != tree.Table || item.isReference() })
	}
	return v.Kind == tree.Table && !v.isReference()
}

// table writes v under header. TOML puts a table's sections after its keys, so a
// table that its file had between keys is written with dotted keys, and keeps its place.
func (w *tomlWriter) table(v *Value, path, header string) {
	lastKey := -1
	for i, item := range v.Items {
		if !item.opensSection() && !item.Node.IsDefault {
			lastKey = i
		}
	}
	var keys, sections []*Value
	for i, item := range v.Items {
		if form := item.Node.Form; item.opensSection() && (i > lastKey || form == tree.Header || form == tree.Implied) {
			sections = append(sections, item)
		} else {
			keys = append(keys, item)
		}
	}
	if header != "" && (len(keys) > 0 || len(sections) == 0 || strings.HasPrefix(header, "[[")) {
		if w.Len() > 0 {
			w.WriteByte('\n')
		}
		w.WriteString(header + "\n")
	}
	for _, item := range keys {
		w.keyValue(tree.FormatKey(item.Key), item)
	}
	for _, item := range sections {
		path := tree.JoinPath(path, item.Key)
		if item.Kind == tree.Table {
			w.table(item, path, "["+path+"]")
			continue
		}
		for _, element := range item.Items {
			w.table(element, path, "[["+path+"]]")
		}
	}
}

func (w *tomlWriter) keyValue(key string, v *Value) {
	mixed := func(item *Value) bool { return item.Node.Ref != nil || item.Node.Origin.Source != v.Node.Origin.Source }
	switch {
	case v.Kind == tree.Table && len(v.Items) > 0 && !v.isReference():
		for _, item := range v.Items {
			w.keyValue(key+"."+tree.FormatKey(item.Key), item)
		}
	case w.Origins && v.Kind == tree.Array && v.Node.Ref == nil && slices.ContainsFunc(v.Items, mixed):
		w.WriteString(key + " = [\n")
		for _, item := range v.Items {
			w.line("  "+item.inline(w.Style)+",", item)
		}
		w.WriteString("]\n")
	default:
		w.line(key+" = "+v.inline(w.Style), v)
	}
}

func (w *tomlWriter) line(text string, v *Value) {
	if w.WriteString(text); w.Origins {
		w.WriteString(" # " + wording.Printable(v.Origin()))
	}
	w.WriteByte('\n')
}

func (v *Value) inline(style Style) string {
	switch {
	case v.isReference():
		return wording.Quote("${" + referencePath(v.block.Node) + "}")
	case style.KeepEnv && v.Node.Masked() != "":
		return wording.Quote(v.masked())
	case !v.isContainer():
		return tree.Literal(v.Scalar)
	}
	items := make([]string, len(v.Items))
	for i, item := range v.Items {
		if items[i] = item.inline(style); v.Kind == tree.Table {
			items[i] = tree.FormatKey(item.Key) + " = " + items[i]
		}
	}
	return tree.Enclose(v.Kind, items)
}

func referencePath(n *tree.Node) string {
	if path := n.Path(); path != "null" {
		return path
	}
	return `"null"`
}

// masked returns v with its env references. A path whose start is relative to its file keeps that start.
func (v *Value) masked() string {
	mask := v.Node.Masked()
	if !v.isPath || strings.HasPrefix(mask, "${") || filepath.IsAbs(mask) || strings.Contains(mask, "://") {
		return mask
	}
	_, dir := bind.Locate(&tree.Node{Value: ".", Origin: v.Node.Def().Origin})
	return tree.Escape(dir) + string(filepath.Separator) + mask
}

// Origin says where v came from, through any references.
func (v *Value) Origin() string {
	place := func(n *tree.Node) string {
		if n.IsDefault {
			return "default"
		}
		return n.Origin.String()
	}
	n := v.Node
	switch {
	case n.Ref == nil:
		return place(n)
	case n.Def() == n:
		return fmt.Sprintf("%s, as %s", place(n), wording.Shorten(n.Ref.Written))
	}
	origin := fmt.Sprintf("%s, from %s at %s", place(n), n.Def().Path(), place(n.Def()))
	if ref := n.Def().Ref; ref != nil {
		origin += ", as " + wording.Shorten(ref.Written)
	}
	return origin
}
