package export

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Style says what to print beside, or in place of, the values.
type Style struct {
	Origins bool
	// KeepEnv leaves references to variables as they are written.
	KeepEnv bool
	// LookupEnv, if it is set beside KeepEnv, takes the default from each reference whose variable is set.
	LookupEnv func(name string) (string, bool)
	// Trial is the number that takes the place of ${job:trial} in a reference that is kept.
	Trial int64
}

// TOML returns a config that loads again, alone, to the same graph.
func (v *Value) TOML(style Style) []byte {
	w := tomlWriter{Style: style}
	w.table(v, "", "")
	return w.Bytes()
}

type tomlWriter struct {
	bytes.Buffer
	Style
	// folder is where the relative paths of a record start at this point. It is "" for any other TOML.
	folder       string
	needsFolders bool
}

// opensSection reports whether v can be written under headers of its own.
func (v *Value) opensSection() bool {
	if v.Kind == tree.Array {
		needsBraces := func(item *Value) bool { return !item.isOwnTable() }
		return len(v.Items) > 0 && !slices.ContainsFunc(v.Items, needsBraces)
	}
	return v.isOwnTable()
}

// isOwnTable reports whether v is a table that is written out here, and not as a reference.
func (v *Value) isOwnTable() bool { return v.Kind == tree.Table && !v.isReference() }

// partition divides the items of a table into those to write as keys, and those to write as sections. TOML puts a
// table's sections after its keys, so a table that its file had between keys is written with dotted keys, and keeps its place.
func (v *Value) partition() (keys, sections []*Value) {
	lastKey := -1
	for i, item := range v.Items {
		if !item.opensSection() && !item.Node.IsDefault {
			lastKey = i
		}
	}
	for i, item := range v.Items {
		hadHeader := item.Node.Form == tree.Header || item.Node.Form == tree.Implied
		if item.opensSection() && (i > lastKey || hadHeader) {
			sections = append(sections, item)
		} else {
			keys = append(keys, item)
		}
	}
	return keys, sections
}

// table writes v under header, which is empty for the root.
func (w *tomlWriter) table(v *Value, path, header string) {
	keys, sections := v.partition()
	impliedBySections := len(keys) == 0 && len(sections) > 0 && !strings.HasPrefix(header, "[[")
	if header != "" && !impliedBySections {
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
	hasOwnOrigin := func(item *Value) bool { return item.Node.Ref != nil || item.Node.Origin.Source != v.Node.Origin.Source }
	switch {
	case v.isOwnTable() && len(v.Items) > 0:
		for _, item := range v.Items {
			w.keyValue(key+"."+tree.FormatKey(item.Key), item)
		}
	case w.Origins && v.Kind == tree.Array && v.Node.Ref == nil && slices.ContainsFunc(v.Items, hasOwnOrigin),
		w.folder != "" && v.mixesFolders():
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
	w.noteFolder(v)
	w.WriteString(text)
	if w.Origins {
		w.WriteString(" # " + wording.Printable(v.Origin()))
	}
	w.WriteByte('\n')
}

func (v *Value) inline(style Style) string {
	if text, isWritten := v.Scalar.(written); isWritten {
		return style.spell(text, v)
	}
	switch {
	case v.isReference():
		return wording.Quote(tree.Reference(v.block.Node.Path()))
	case style.KeepEnv && v.Node.Masked() != "":
		return wording.Quote(style.pinned(v.masked(), v))
	case v.Node.Awaited() != nil:
		return wording.Quote(style.pinned(v.Node.Awaited().Expression, v))
	case v.Node.LacksFolder():
		return strings.ReplaceAll(tree.Literal(v.Scalar), tree.Escape(tree.JobOutput), tree.JobOutput)
	case v.Scalar == "???":
		return `"${'???':-?}??"` // Written plainly, the text would be a value that is missing.
	case !v.isContainer():
		return tree.Literal(v.Scalar)
	}
	items := make([]string, len(v.Items))
	for i, item := range v.Items {
		items[i] = item.inline(style)
		if v.Kind == tree.Table {
			items[i] = tree.FormatKey(item.Key) + " = " + items[i]
		}
	}
	return tree.Enclose(v.Kind, items)
}

func (s Style) pinned(text string, v *Value) string {
	pins := expr.Pins{LookupEnv: s.LookupEnv, Trial: s.Trial, IsBool: v.Kind == tree.Bool || v.Node.Kind == tree.Bool}
	if s.LookupEnv == nil {
		pins.LookupEnv = func(string) (string, bool) { return "", false }
	}
	return expr.Pin(text, pins)
}

// masked returns v with its env references. A path whose start is relative to its file keeps that start.
func (v *Value) masked() string {
	if !v.isPath {
		return v.Node.Masked()
	}
	keyText := func(path []string) (text, dir string, ok bool) {
		n := v.Node.Root().Find(path)
		if n == nil || n.Kind == tree.Null || n.IsContainer() {
			return "", "", false
		}
		return cmp.Or(n.Masked(), tree.Escape(tree.ScalarText(n.Value))), typed.FolderOf(n), true
	}
	return expr.Anchor(v.Node.Masked(), typed.FolderOf(v.Node), keyText)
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
	case !n.IsAlias():
		return fmt.Sprintf("%s, as %s", place(n), wording.Shorten(n.Ref.Written))
	}
	origin := fmt.Sprintf("%s, from %s at %s", place(n), n.Def().Path(), place(n.Def()))
	if ref := n.Def().Ref; ref != nil {
		origin += ", as " + wording.Shorten(ref.Written)
	}
	return origin
}
