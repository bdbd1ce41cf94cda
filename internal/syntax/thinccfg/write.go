package thinccfg

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Convert returns the TOML for a .cfg file, and adds what cannot be converted to problems.
func Convert(source *tree.Source, problems *diag.List) []byte {
	d := &document{source: source, problems: problems, byName: map[string]*section{}}
	d.read()
	d.checkNesting()
	for _, s := range d.sections {
		for _, o := range s.options {
			o.unquote()
		}
	}
	for _, s := range d.sections {
		for _, o := range s.options {
			d.evaluate(o)
		}
	}
	if len(*problems) > 0 {
		return nil
	}
	return d.write()
}

func (d *document) write() []byte {
	var out bytes.Buffer
	var origins []tree.Span // of each line
	line := func(text string, from tree.Span) {
		out.WriteString(text + "\n")
		origins = append(origins, from)
	}
	comments := func(lines []string, from tree.Span) {
		for _, text := range lines {
			line(wording.Printable(strings.ReplaceAll(text, "\t", " ")), from)
		}
	}
	for _, s := range d.sections {
		comments(s.above, s.span)
		header := "[" + target{section: s}.path() + "]"
		if s.trailer != "" {
			header += " # " + wording.Printable(strings.TrimLeft(s.trailer, "#; "))
		}
		line(header, s.span)
		for _, o := range s.options {
			comments(o.above, o.span)
			line(tree.FormatKey(o.key)+" = "+d.spell(o), o.span)
		}
	}
	comments(withoutBlanks(d.below), tree.Span{})
	// Reading the result back is what tells whether it is within the limits of a config.
	result := &tree.Source{Text: out.String()}
	if _, problem := tomlread.Document(result); problem != nil {
		number, _ := result.Position(problem.Span.Start)
		d.fail(origins[min(number, len(origins))-1], "this cannot be converted: %s", problem.Message)
	}
	return out.Bytes()
}

// spell returns an option's value as TOML, with its references if that means the same.
func (d *document) spell(o *option) string {
	want := spellValue(o.value)
	if !strings.Contains(o.raw, "${") {
		return want
	}
	// The text may be JSON with references in it, or one string.
	asJSON, _ := (&jsonReader{rest: o.raw, bareReferences: true}).read()
	for _, candidate := range []*tree.Node{cmp.Or(asJSON, textNode(o.raw)), textNode(o.raw)} {
		if spelt, means := d.withReferences(o.section, candidate); means == want {
			return spelt
		}
	}
	return want + " # was " + wording.Printable(wording.Shorten(o.raw))
}

// spellValue returns a value as TOML, in which only sections are references.
func spellValue(n *tree.Node) string {
	spelt, _ := spellTree(n, func(leaf *tree.Node) (string, string) {
		if path, isSection := strings.CutPrefix(leaf.Text(), sectionMark); isSection {
			return wording.Quote(reference(path)), ""
		}
		return tree.Literal(leaf.Value), ""
	})
	return spelt
}

func reference(path string) string {
	if path == "null" {
		return `${"null"}`
	}
	return "${" + path + "}"
}

// spellTree writes n twice, with the two spellings that leaf gives each scalar.
func spellTree(n *tree.Node, leaf func(*tree.Node) (string, string)) (first, second string) {
	if !n.IsContainer() {
		return leaf(n)
	}
	firsts, seconds := make([]string, len(n.Items)), make([]string, len(n.Items))
	for i, item := range n.Items {
		if firsts[i], seconds[i] = spellTree(item, leaf); n.Kind == tree.Table {
			firsts[i], seconds[i] = tree.FormatKey(item.Key)+" = "+firsts[i], tree.FormatKey(item.Key)+" = "+seconds[i]
		}
	}
	return tree.Enclose(n.Kind, firsts), tree.Enclose(n.Kind, seconds)
}

// withReferences spells n, whose strings are as the .cfg has them, with our references.
// It also returns what those resolve to, as spellValue would write it.
func (d *document) withReferences(from *section, n *tree.Node) (spelt, means string) {
	return spellTree(n, func(leaf *tree.Node) (string, string) {
		if leaf.Kind != tree.String {
			return tree.Literal(leaf.Value), tree.Literal(leaf.Value)
		}
		var template, result, pending strings.Builder
		var values []*tree.Node
		fits := true // Text can hold each value, and no "$" runs into a reference.
		err := d.scan(from, leaf.Text(), func(s string) { pending.WriteString(s) }, func(t target) error {
			value := textNode(sectionMark + t.path())
			if t.option != nil {
				value = cmp.Or(t.option.value, &tree.Node{})
			}
			fits = fits && value.Value != nil && !strings.HasSuffix(pending.String(), "$")
			template.WriteString(tree.Escape(pending.String()) + reference(t.path()))
			result.WriteString(pending.String() + tree.ScalarText(value.Value))
			values = append(values, value)
			pending.Reset()
			return nil
		})
		spelt := wording.Quote(template.String() + tree.Escape(pending.String()))
		switch {
		case err != nil:
		case len(values) == 1 && strings.HasPrefix(leaf.Text(), "${") && pending.Len() == 0:
			return spelt, spellValue(values[0])
		case fits:
			return spelt, tree.Literal(result.String() + pending.String())
		}
		return "", "nothing"
	})
}
