package hydra

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// comment is a comment or, with no text, a blank line.
type comment struct {
	text      string
	line      int
	offset    int32
	isTrailer bool
}

// commentsOf finds the comments of a file in the text between its keys and strings.
func commentsOf(root *tree.Node) (comments []comment) {
	source := root.Origin.Source
	texts := textsOf(root)
	lines, _ := source.Position(int32(len(source.Text))) //nolint:gosec // The size of a file is limited.
	for line := 1; line <= lines; line++ {
		span := source.Line(line)
		if strings.TrimSpace(source.Slice(span)) == "" {
			comments = append(comments, comment{line: line})
		}
		for at := span.Start; at < span.End; at++ {
			if source.Text[at] != '#' || at > span.Start && source.Text[at-1] != ' ' && source.Text[at-1] != '\t' {
				continue
			}
			for len(texts) > 1 && texts[1].span.Start < at {
				texts = texts[1:]
			}
			if rest := source.Text[at:span.End]; len(texts) == 0 || !texts[0].holds(at) {
				shown := wording.Printable(strings.TrimSpace(strings.ReplaceAll(rest, "\t", " ")))
				comments = append(comments, comment{shown, line, at, strings.TrimSpace(source.Text[span.Start:at]) != ""})
				break
			}
		}
	}
	return comments
}

// writtenText is a key or a string. Its span is empty if it has escapes or several lines.
type writtenText struct {
	span tree.Span
	// hashes counts the # that it has, and that have not been passed yet.
	hashes int
}

func textsOf(root *tree.Node) (texts []*writtenText) {
	add := func(span tree.Span, text string) {
		if words := strings.Fields(text); strings.Contains(text, "#") {
			hashes := slices.DeleteFunc(words, func(word string) bool { return word[0] != '#' })
			texts = append(texts, &writtenText{span, len(hashes)})
		}
	}
	for n := range root.All() {
		add(n.Origin.Key, n.Key)
		if !strings.HasPrefix(n.Origin.Source.Text[n.Origin.Value.Start:], "*") { // An alias has its text elsewhere.
			add(n.Origin.Value, n.Text())
		}
	}
	slices.SortFunc(texts, func(a, b *writtenText) int { return cmp.Compare(a.span.Start, b.span.Start) })
	return texts
}

// holds reports whether the # at an offset belongs to the text. The offsets must come in order.
func (t *writtenText) holds(at int32) bool {
	if at < t.span.Start || t.span.End > t.span.Start {
		return t.span.Start <= at && at < t.span.End
	}
	t.hashes--
	return t.hashes >= 0
}

func lineOf(n *tree.Node) int {
	line, _ := n.Origin.Source.Position(n.Origin.Key.Start)
	return line
}

func lastLineOf(n *tree.Node) (last int) {
	for inner := range n.All() {
		last = max(last, lineOf(inner))
	}
	return last
}

func (f *file) hasCommentsInside(n *tree.Node) bool {
	first, last := lineOf(n), lastLineOf(n)
	for _, c := range f.comments {
		if c.line > last || c.line > first && c.text != "" {
			return c.line <= last
		}
	}
	return false
}

func (f *file) dropComments(of *tree.Node) {
	first, last := lineOf(of), lastLineOf(of)
	f.comments = slices.DeleteFunc(f.comments, func(c comment) bool { return first <= c.line && c.line <= last })
}
