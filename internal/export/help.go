package export

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// WriteKeys lists the keys that an override can set, with their values, types and descriptions. The config may have mistakes.
func WriteKeys(w io.Writer, config *typed.Tree) {
	keyLister{Writer: w, set: config.Set}.table(&config.Root, "")
}

type keyLister struct {
	io.Writer
	set *catalog.Set
}

func (l keyLister) table(v *typed.Value, path string) {
	v = v.Contents()
	isStruct := v.Type != nil && v.Type.Kind == catalog.Struct
	for i := range v.Items {
		item := &v.Items[i]
		var field *catalog.Field
		if isStruct {
			field = v.Type.Field(item.Node.Key)
		}
		l.value(item, field, tree.JoinPath(path, item.Node.Key))
	}
	if !isStruct {
		return
	}
	for _, field := range v.Type.Fields {
		if v.Item(field.Key) == nil && field.Rival(v.Node) == nil {
			l.line(tree.JoinPath(path, field.Key)+" is not set", field.Type.String(), field.Doc)
		}
	}
}

var kindNames = map[tree.Kind]string{
	tree.Bool: "bool", tree.Int: "int", tree.Float: "float", tree.String: "string", tree.Time: "datetime",
	tree.Array: "array", tree.Table: "table", tree.Null: "any", tree.Invalid: "any",
}

func (l keyLister) value(v *typed.Value, field *catalog.Field, path string) {
	n := v.Node
	if n.Kind == tree.Table && n.Ref == nil && len(v.Contents().Items) > 0 {
		l.table(v, path)
		return
	}
	kind, doc := kindNames[n.Kind], commentOn(n)
	if field != nil {
		kind, doc = field.Type.String(), cmp.Or(doc, field.Doc)
	}
	if n.IsMarker() {
		path, kind = strings.TrimSuffix(path, tree.FormatKey(n.Key))+n.Key, "name"
		if entry := l.set.EntryOf(n.Parent); entry != nil {
			doc = cmp.Or(doc, entry.Doc)
		}
	}
	l.line(path+" = "+shownInHelp(n), kind, doc)
}

// shownInHelp returns a value with no variable's value in it. A faulty one is shown as it is written.
func shownInHelp(n *tree.Node) string {
	if n.IsContainer() && n.Ref != nil {
		return wording.Quote(n.Ref.Written)
	}
	return n.InlineWith(func(scalar *tree.Node) string {
		switch {
		case scalar.Masked() != "":
			return wording.Quote(scalar.Masked())
		case scalar.Kind == tree.Invalid && scalar.Origin.Source != nil:
			return scalar.Origin.Source.Slice(scalar.Origin.Value)
		}
		return tree.Literal(scalar.Value)
	})
}

func (l keyLister) line(setting, kind, doc string) {
	line := fmt.Sprintf("  %-44s  %s", setting, kind)
	if doc != "" {
		line += ": " + doc
	}
	fmt.Fprintln(l, wording.Printable(line))
}

// commentOn returns the comment that follows a value on its line, or else the comment lines just above its key.
func commentOn(n *tree.Node) string {
	source := n.Origin.Source
	if source == nil || source.IsOverride || n.IsDefault {
		return ""
	}
	commentIn := func(span tree.Span) (string, bool) {
		text, isComment := strings.CutPrefix(strings.TrimSpace(source.Slice(span)), "#")
		return strings.TrimSpace(text), isComment && !strings.Contains(text, "regimen:")
	}
	last, _ := source.Position(n.Origin.Value.End)
	if text, isComment := commentIn(tree.Span{Start: n.Origin.Value.End, End: max(n.Origin.Value.End, source.Line(last).End)}); isComment {
		return text
	}
	comment := ""
	for line, _ := source.Position(n.Origin.Key.Start); line > 1; line-- {
		text, isComment := commentIn(source.Line(line - 1))
		if !isComment {
			break
		}
		comment = text + " " + comment
	}
	return strings.TrimSpace(comment)
}
