package export

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Fill returns the text of top with the defaults that its tables lack. Root is the
// whole config, so that a default is never written over an inherited value.
func Fill(top *tree.Source, root *typed.Value) string {
	layout := tomlread.LayoutOf(top.Text)
	f := filler{top: top, tails: layout.Tails, newline: mend.Newline(top.Text)}
	f.walk(layout.Root, root, false)
	return diag.Apply(top.Text, f.insertions)
}

type filler struct {
	top        *tree.Source
	tails      map[*tree.Node]tomlread.Tail
	newline    string
	insertions []diag.Edit
}

// walk takes a node of the file alone, and the same place in the whole config.
// Fixed tells whether the enclosing block is the same component in every run.
func (f *filler) walk(own *tree.Node, whole *typed.Value, fixed bool) {
	if whole == nil || !own.IsContainer() {
		return
	}
	isOverridden := whole.Node.Kind != own.Kind || whole.Node.IsDefault || whole.Node.Origin.Source.IsOverride
	if isOverridden || isRearranged(whole.Node) {
		return
	}
	if whole.IsBlock() {
		// A name that can differ from run to run has no defaults that would hold for all.
		marker := whole.Node.Marker()
		fixed = marker.Ref == nil && !marker.Origin.Source.IsOverride && !marker.Origin.Source.IsUsed
	}
	whole = whole.Contents()
	for i, item := range own.Items {
		if own.Kind == tree.Array {
			f.walk(item, &whole.Items[i], fixed)
		} else {
			f.walk(item, whole.Child(item.Key), fixed)
		}
	}
	// A key that an override removed is not missing from the files.
	if tail, hasTail := f.tails[own]; hasTail && fixed && whole.Type != nil && !whole.Node.Pruned {
		if lines := f.missing(whole, ""); len(lines) > 0 {
			f.insertions = append(f.insertions, mend.Insertion(f.top, tail, f.newline, lines...))
		}
	}
}

// isRearranged reports whether a use has replaced n, or a removal has moved its items, so that n is not what the file wrote.
func isRearranged(n *tree.Node) bool {
	if n.Kind == tree.Array {
		return n.Pruned || n.Origin.Source.IsUsed
	}
	return n.Only && n.Origin.Source.IsUsed
}

// missing returns a "key = value" for each default of a table that no file has, with a prefix before each key.
func (f *filler) missing(table *typed.Value, prefix string) (lines []string) {
	for _, field := range table.Type.Fields {
		item := table.Item(field.Key)
		if item == nil || !item.Node.IsDefault || isWrittenAsNull(table.Node.Get(field.Key)) {
			continue
		}
		key := prefix + tree.FormatKey(field.Key)
		switch {
		case field.Default == nil: // It is a nested table, whose own keys may have defaults.
			lines = append(lines, f.missing(item, key+".")...)
		case field.Type.Leaf().Kind == catalog.Path && item.Node.Origin.Source.Dir() != f.top.Dir():
			// The default starts at the folder of the file that names the component, and would not from here.
		default:
			lines = append(lines, key+" = "+field.Default.Inline())
		}
	}
	return lines
}

// isWrittenAsNull takes the node, or nil, that a table has for a parameter which is at its default.
func isWrittenAsNull(n *tree.Node) bool { return n != nil && n.Ref != nil }
