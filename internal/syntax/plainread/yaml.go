package plainread

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

type yamlReader struct {
	*builder
	// lineStarts follows YAML's own line breaks. The cursor is the place that was last looked up, since a long line is read in order.
	lineStarts []int
	cursor     struct{ line, column, offset int }
	// extents has that of each anchored value, or nil while it is being measured.
	extents map[*yaml.Node]*tree.Extent
}

func (b *builder) yaml() *tree.Node {
	b.noteDirectives()
	r := yamlReader{builder: b, lineStarts: []int{0}, extents: map[*yaml.Node]*tree.Extent{}}
	for i, c := range b.source.Text {
		if c == '\n' || c == '\r' && !strings.HasPrefix(b.source.Text[i:], "\r\n") || c == '\u0085' || c == '\u2028' || c == '\u2029' {
			r.lineStarts = append(r.lineStarts, i+utf8.RuneLen(c))
		}
	}
	top := r.onlyDocument()
	if top == nil {
		return b.node(tree.Table, nil, tree.Span{})
	}
	// Aliases are measured before any is expanded, so that refusing too many takes no time.
	if _, fits := r.measure(top, 0); !fits {
		return nil
	}
	root := r.value(top)
	if root.Kind == tree.Table {
		root.Origin = tree.Origin{Source: b.source}
	}
	return root
}

// onlyDocument returns the top node of the file, or nil if that is empty or faulty.
func (r *yamlReader) onlyDocument() (top *yaml.Node) {
	decoder := yaml.NewDecoder(strings.NewReader(r.source.Text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return top
		}
		if err != nil {
			r.reportSyntax(err)
			return nil
		}
		switch n := document.Content[0]; {
		case n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0:
		case top != nil:
			r.fail(r.spanOf(n), diag.Syntax, "a config is one document, but a second one starts here")
			return nil
		default:
			top = n
		}
	}
}

func (r *yamlReader) reportSyntax(err error) {
	mistake, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		mistake = &yaml.LoadError{Message: err.Error()}
	}
	at := min(mistake.Mark.Index, len(r.source.Text)) // Bytes that YAML forbids have no line.
	if mistake.Mark.Line > 0 {
		at = r.offsetOf(mistake.Mark.Line, mistake.Mark.Column)
	}
	problem := r.fail(tree.SpanOf(at, at), diag.Syntax, "this is not YAML: %s", mistake.Message)
	if line := mistake.ContextMark.Line; line > 0 && line != mistake.Mark.Line {
		problem.Hint = fmt.Sprintf("that was %s, which starts at line %d", mistake.ContextMsg, line)
	}
	// The library's words name neither of these, and an editor shows both as spaces.
	line, _ := r.source.Position(problem.Span.Start)
	if text := r.source.Slice(r.source.Line(line)); strings.HasPrefix(strings.TrimLeft(text, " "), "\t") {
		problem.Hint = "indent with spaces, since YAML allows no tab there"
	} else if strings.Contains(text, "\u00a0") {
		problem.Hint = "this line has a no-break space, which YAML does not take for a space"
	}
}

func (r *yamlReader) offsetOf(line, column int) int {
	if line > len(r.lineStarts) {
		return len(r.source.Text)
	}
	c := &r.cursor
	if line != c.line {
		c.line, c.column, c.offset = line, 1, r.lineStarts[line-1]
	}
	for ; c.column > max(column, 1); c.column-- {
		_, size := utf8.DecodeLastRuneInString(r.source.Text[:c.offset])
		c.offset -= size
	}
	for ; c.column < column && c.offset < len(r.source.Text); c.column++ {
		_, size := utf8.DecodeRuneInString(r.source.Text[c.offset:])
		c.offset += size
	}
	return c.offset
}

// spanOf returns the text of a scalar or an alias if that is simple to find, and otherwise the node's start.
func (r *yamlReader) spanOf(n *yaml.Node) tree.Span {
	start := r.offsetOf(n.Line, n.Column)
	for _, text := range []string{`"` + n.Value + `"`, "'" + n.Value + "'", "*" + n.Value, n.Value} {
		if strings.HasPrefix(r.source.Text[start:], text) {
			return tree.SpanOf(start, start+len(text))
		}
	}
	return tree.SpanOf(start, start)
}

// measure returns the extent of a node that lies at a depth, and reports whether that is within the limits.
func (r *yamlReader) measure(n *yaml.Node, depth int) (extent tree.Extent, fits bool) {
	switch n.Kind {
	case yaml.AliasNode:
		if r.extents[n.Alias] == nil {
			r.fail(r.spanOf(n), diag.Cycle, "this alias is inside the value that it stands for")
			return extent, false
		}
		return *r.extents[n.Alias], true
	case yaml.ScalarNode:
		extent.Text = len(n.Value)
	default:
		extent.Depth = 1
	}
	for _, item := range n.Content {
		own, fits := r.measure(item, depth+1)
		if !fits {
			return extent, false
		}
		extent.Include("", own)
		whole := extent
		whole.Depth += depth
		if err := whole.Check(); err != nil {
			r.fail(r.spanOf(item), diag.Limit, "%v", err)
			return extent, false
		}
	}
	if n.Anchor != "" {
		r.extents[n] = &extent
	}
	return extent, true
}

func (r *yamlReader) value(written *yaml.Node) *tree.Node {
	span, n := r.spanOf(written), cmp.Or(written.Alias, written)
	var err error
	result := r.node(tree.Table, nil, span)
	switch tag := tagOf(n); {
	case n.Kind == yaml.ScalarNode:
		result.Value, err = scalarOf(n)
		result.Kind = tree.KindOf(result.Value)
	case n.Kind == yaml.MappingNode && (tag == "" || tag == "!!map"):
		r.fillTable(result, n)
	case n.Kind == yaml.SequenceNode && (tag == "" || tag == "!!seq" || tag == "!!python/tuple"):
		result.Kind = tree.Array
		for _, item := range n.Content {
			result.Add(r.value(item))
		}
	case n.Kind == yaml.SequenceNode && strings.HasPrefix(tag, "!!python/object/apply:pathlib."): // OmegaConf saves a path so.
		var parts []string
		for _, item := range n.Content {
			parts = append(parts, cmp.Or(item.Alias, item).Value)
		}
		result.Kind, result.Value = tree.String, path.Join(parts...)
	default:
		err = tagError(tag)
	}
	if err != nil {
		r.fail(span, diag.BadValue, "%v", err)
	}
	return result
}

// fillTable adds a mapping's own keys, and then those of its "<<" that it lacks. Of several mappings there, the first wins.
func (r *yamlReader) fillTable(table *tree.Node, mapping *yaml.Node) {
	var merged []*tree.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		written := mapping.Content[i]
		key, value := r.value(written), r.value(mapping.Content[i+1])
		switch {
		case written.Value == "<<" && written.Style&^yaml.TaggedStyle == 0 && value.Kind == tree.Array:
			merged = append(value.Items, merged...)
		case written.Value == "<<" && written.Style&^yaml.TaggedStyle == 0:
			merged = append([]*tree.Node{value}, merged...)
		case key.IsContainer() || key.Kind == tree.Null:
			r.fail(key.Origin.Value, diag.BadValue, "a key must be text or a number, but this one is %s", key.Describe())
		case key.Kind == tree.Float:
			r.put(table, tree.Literal(key.Value), key.Origin.Value, value)
		default:
			r.put(table, fmt.Sprint(key.Value), key.Origin.Value, value)
		}
	}
	for _, other := range merged {
		if other.Kind != tree.Table {
			r.fail(other.Origin.Value, diag.BadValue, "<< takes a table or a list of tables, but this is %s", other.Describe())
		}
		for _, item := range other.Items {
			if table.Get(item.Key) == nil {
				table.Add(item)
			}
		}
	}
}
