package thinccfg

import (
	"cmp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// spelling is one way to write a scalar as TOML.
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
	asJSON, _ := readJSON(o.raw, true)
	for _, candidate := range []*tree.Node{asJSON, tree.NewScalar(o.raw)} {
		if candidate == nil {
			continue
		}
		means := candidate.InlineWith(func(leaf *tree.Node) string { return d.withReferences(o.section, leaf).means })
		if means == want {
			return candidate.InlineWith(func(leaf *tree.Node) string { return d.withReferences(o.section, leaf).text })
		}
	}
	return want + " # was " + wording.Printable(wording.Shorten(o.raw))
}

// spellValue returns a value as TOML, in which only sections are references.
func spellValue(n *tree.Node) string {
	return n.InlineWith(func(leaf *tree.Node) string {
		if path, isSection := strings.CutPrefix(leaf.Text(), sectionMark); isSection {
			return wording.Quote(tree.Reference(path))
		}
		return tree.Literal(leaf.Value)
	})
}

// withReferences rewrites the references in one scalar of the .cfg file as ours.
func (d *document) withReferences(from *section, leaf *tree.Node) spelling {
	if leaf.Kind != tree.String {
		return spelling{text: leaf.Inline(), means: leaf.Inline()}
	}
	text := leaf.Text()
	var (
		template strings.Builder // the string in our language
		resolved strings.Builder // what the template resolves to
		pending  strings.Builder // the literal text since the last reference, which is in neither of those yet
		values   []*tree.Node    // of the references
	)
	worksAsText := true
	onLiteral := func(piece string) { pending.WriteString(piece) }
	onReference := func(t target) error {
		value := tree.NewScalar(sectionMark + t.path())
		if t.option != nil {
			value = cmp.Or(t.option.value, &tree.Node{})
		}
		// Text cannot hold a null, a list or a table, and a "$" would escape the reference after it.
		if value.Value == nil || strings.HasSuffix(pending.String(), "$") {
			worksAsText = false
		}
		template.WriteString(tree.Escape(pending.String()) + tree.Reference(t.path()))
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
