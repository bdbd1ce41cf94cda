package thinccfg

import (
	"cmp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// spelling is one way to write a value as TOML.
type spelling struct {
	// text may have references in it.
	text string
	// means is the value that text resolves to, as [spellValue] would write it.
	means string
}

// noSpelling is for a string that our references cannot express. Its meaning is not TOML, so it matches no value.
var noSpelling = spelling{means: "nothing"}

// spell returns an option's value as TOML. It keeps the references if they mean the same in our language.
func (d *document) spell(o *option) string {
	want := spellValue(o.value)
	if !strings.Contains(o.raw, "${") {
		return want
	}
	// The text may be JSON with references in it, or one string.
	reader := jsonReader{rest: o.raw, bareReferences: true}
	asJSON, _ := reader.read()
	for _, candidate := range []*tree.Node{asJSON, textNode(o.raw)} {
		if candidate == nil {
			continue
		}
		if spelt := d.withReferences(o.section, candidate); spelt.means == want {
			return spelt.text
		}
	}
	return want + " # was " + wording.Printable(wording.Shorten(o.raw))
}

// spellValue returns a value as TOML, in which only sections are references.
func spellValue(n *tree.Node) string {
	spelt := spellTree(n, func(leaf *tree.Node) spelling {
		if path, isSection := strings.CutPrefix(leaf.Text(), sectionMark); isSection {
			return spelling{text: wording.Quote(reference(path))}
		}
		return spelling{text: tree.Literal(leaf.Value)}
	})
	return spelt.text
}

// reference returns our reference to a key path. A key named null needs quotes, since ${null} means no value.
func reference(path string) string {
	if path == "null" {
		return `${"null"}`
	}
	return "${" + path + "}"
}

// spellTree spells n, and calls spellLeaf for each scalar in it.
func spellTree(n *tree.Node, spellLeaf func(*tree.Node) spelling) spelling {
	if !n.IsContainer() {
		return spellLeaf(n)
	}
	texts := make([]string, len(n.Items))
	meanings := make([]string, len(n.Items))
	for i, item := range n.Items {
		prefix := ""
		if n.Kind == tree.Table {
			prefix = tree.FormatKey(item.Key) + " = "
		}
		spelt := spellTree(item, spellLeaf)
		texts[i] = prefix + spelt.text
		meanings[i] = prefix + spelt.means
	}
	return spelling{text: tree.Enclose(n.Kind, texts), means: tree.Enclose(n.Kind, meanings)}
}

// withReferences spells n with our references. The strings in n are as the .cfg file has them.
func (d *document) withReferences(from *section, n *tree.Node) spelling {
	return spellTree(n, func(leaf *tree.Node) spelling {
		if leaf.Kind == tree.String {
			return d.spellString(from, leaf.Text())
		}
		literal := tree.Literal(leaf.Value)
		return spelling{text: literal, means: literal}
	})
}

// spellString rewrites the references in one string of the .cfg file as ours.
func (d *document) spellString(from *section, text string) spelling {
	var (
		template strings.Builder // the string in our language
		resolved strings.Builder // what the template resolves to
		pending  strings.Builder // the literal text since the last reference, which is in neither of those yet
		values   []*tree.Node    // of the references
	)
	worksAsText := true
	onLiteral := func(piece string) { pending.WriteString(piece) }
	onReference := func(t target) error {
		value := textNode(sectionMark + t.path())
		if t.option != nil {
			value = cmp.Or(t.option.value, &tree.Node{})
		}
		// Text cannot hold a null, a list or a table, and a "$" would escape the reference after it.
		if value.Value == nil || strings.HasSuffix(pending.String(), "$") {
			worksAsText = false
		}
		template.WriteString(tree.Escape(pending.String()) + reference(t.path()))
		resolved.WriteString(pending.String() + tree.ScalarText(value.Value))
		values = append(values, value)
		pending.Reset()
		return nil
	}
	if err := d.scan(from, text, onLiteral, onReference); err != nil {
		return noSpelling
	}
	quoted := wording.Quote(template.String() + tree.Escape(pending.String()))
	isWholeReference := len(values) == 1 && strings.HasPrefix(text, "${") && pending.Len() == 0
	switch {
	case isWholeReference:
		return spelling{text: quoted, means: spellValue(values[0])}
	case worksAsText:
		return spelling{text: quoted, means: tree.Literal(resolved.String() + pending.String())}
	}
	return noSpelling
}
