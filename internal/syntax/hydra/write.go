package hydra

import (
	"cmp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file writes the TOML, with the keys in their order and the comments beside them.

func (c *converter) write(f *file) {
	if f.isWritten || f.body == nil {
		return
	}
	f.isWritten = true
	w := writer{file: f}
	w.table(c.document(f), "")
	w.commentsAbove(len(f.source.Text) + 1)
	result := &tree.Source{Text: strings.TrimSuffix(w.text.String(), "\n\n")}
	if result.Text != "" && !strings.HasSuffix(result.Text, "\n") {
		result.Text += "\n"
	}
	// Nesting under a package, or escaping, can take a file past a limit.
	if _, problem := tomlread.Document(result); problem != nil {
		at := f.originOf(result, problem.Span)
		f.problems.Add(diag.In(f.source, at.Whole(), diag.Unconvertible, "this cannot be converted: %s", problem.Message))
		return
	}
	c.written[f.name+tomlSuffix] = &fstest.MapFile{Data: []byte(result.Text)}
}

// originOf returns the place in the YAML that a span of its TOML came from.
func (f *file) originOf(toml *tree.Source, span tree.Span) tree.Origin {
	if line, _ := toml.Position(span.Start); line <= len(f.origins) {
		return f.origins[line-1]
	}
	return f.start()
}

// document returns the tree of the TOML file.
func (c *converter) document(f *file) *tree.Node {
	document := &tree.Node{Kind: tree.Table}
	if f.isRoot {
		document.Add(&tree.Node{Kind: tree.Bool, Key: tree.RootKey, Value: true, Origin: f.start()})
	}
	c.addDefaults(f, document)
	c.addAppendable(f, document)
	for n := range document.All() {
		if n.Kind == tree.Array && len(n.Items) == 1 {
			n.Become(n.Items[0])
		}
	}
	addKeys(tableAt(document, f.nest, f.start()), f.body.Clone())
	slices.SortStableFunc(document.Items, func(a, b *tree.Node) int { return cmp.Compare(rank(f, a), rank(f, b)) })
	return document
}

// rank puts the keys that stand for the defaults list where that was, so that its comments stay with them.
func rank(f *file, n *tree.Node) int {
	own := f.body.Get(n.Key)
	switch {
	case n.Key == tree.RootKey:
		return -1
	case own != nil && len(f.nest) == 0:
		return 2*int(own.Index) + 1
	}
	return 2 * f.keysAboveDefaults
}

// addKeys adds the items of own to a table that may have some already, for their "@extends". A file's own value wins.
func addKeys(table, own *tree.Node) {
	for _, item := range own.Items {
		if earlier := table.Get(item.Key); earlier != nil {
			table.Remove(earlier)
			if earlier.Kind == tree.Table && item.Kind == tree.Table {
				addKeys(earlier, item)
				item.Become(earlier)
			}
		}
		table.Add(item)
	}
}

type writer struct {
	*file
	text strings.Builder
}

// table writes the items of the table at a path. A header would end the table, so only its last tables get one.
func (w *writer) table(n *tree.Node, path string) {
	headed := len(n.Items)
	for headed > 0 && isFilledTable(n.Items[headed-1]) {
		headed--
	}
	for _, item := range n.Items[:headed] {
		w.pair(item, "")
	}
	for _, item := range n.Items[headed:] {
		inner := tree.JoinPath(path, item.Key)
		if slices.ContainsFunc(item.Items, func(n *tree.Node) bool { return !isFilledTable(n) }) {
			w.blankLine()
			w.line("["+inner+"]", item)
		}
		w.table(item, inner)
	}
}

func isFilledTable(n *tree.Node) bool { return n.Kind == tree.Table && len(n.Items) > 0 }

// longestInline is the length past which an array gets a line for each item.
const longestInline = 100

func (w *writer) pair(n *tree.Node, path string) {
	path = tree.JoinPath(path, n.Key)
	if isFilledTable(n) {
		for _, item := range n.Items {
			w.pair(item, path)
		}
		return
	}
	value := n.Unresolved()
	if len(n.Items) == 0 || len(value) <= longestInline && !w.hasCommentsInside(n) {
		w.line(path+" = "+value, n)
		return
	}
	w.line(path+" = [", n)
	for _, item := range n.Items {
		w.line("    "+item.Unresolved()+",", item)
	}
	w.emit("]", n.Origin)
}

// line writes text that came from n, with the comments above and beside that.
func (w *writer) line(text string, n *tree.Node) {
	line := lineOf(n)
	w.commentsAbove(line)
	if len(w.comments) > 0 && w.comments[0].line == line && w.comments[0].isTrailer {
		text += " " + w.comments[0].text
		w.comments = w.comments[1:]
	}
	w.emit(text, n.Origin)
}

func (w *writer) commentsAbove(line int) {
	for ; len(w.comments) > 0 && w.comments[0].line < line; w.comments = w.comments[1:] {
		if text := w.comments[0].text; text != "" {
			w.emit(text, w.start())
		} else {
			w.blankLine()
		}
	}
}

func (w *writer) blankLine() {
	if text := w.text.String(); text != "" && !strings.HasSuffix(text, "\n\n") {
		w.emit("", w.start())
	}
}

func (w *writer) emit(text string, from tree.Origin) {
	w.text.WriteString(text + "\n")
	w.origins = append(w.origins, from)
}
