package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Fill returns the text of top with the defaults that its tables lack. Root is the
// composed config, so that a default is never written over an inherited value.
func Fill(top *tree.Source, root *tree.Node, set *catalog.Set) string {
	own, tails, _ := tomlread.Tails(&tree.Source{Text: top.Text}) // It has been read without fault once.
	f := filler{top: top, set: set, tails: tails, newline: "\n"}
	if strings.Contains(top.Text, "\r\n") {
		f.newline = "\r\n"
	}
	f.walk(own, root, nil)
	slices.SortStableFunc(f.insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var out strings.Builder
	copied := 0
	for _, in := range f.insertions {
		out.WriteString(top.Text[copied:in.offset])
		out.WriteString(in.text)
		copied = in.offset
	}
	return out.String() + top.Text[copied:]
}

type filler struct {
	top        *tree.Source
	set        *catalog.Set
	tails      map[*tree.Node]tomlread.Tail
	newline    string
	insertions []insertion
}

type insertion struct {
	offset int
	text   string
}

// walk takes a node of the file alone, the same place in the composed config, and its type if it has one.
func (f *filler) walk(own, composed *tree.Node, t *catalog.Type) {
	if composed == nil || !own.IsContainer() || composed.Kind != own.Kind || composed.Origin.Source.IsOverride {
		return
	}
	if marker := composed.Marker(); marker != nil {
		t = nil
		// A name that can differ from run to run has no defaults that would hold for all.
		if entry := f.set.EntryOf(composed); entry != nil && marker.Ref == nil && !marker.Origin.Source.IsOverride {
			t = entry.Params
		}
	}
	for i, item := range own.Items {
		if own.Kind == tree.Array {
			f.walk(item, composed.Items[i], t.Child(""))
		} else {
			f.walk(item, composed.Get(item.Key), t.Child(item.Key))
		}
	}
	if t != nil {
		f.insert(own, f.missing(composed, t.Target(), ""))
	}
}

// missing returns a "key = value" for each default that table lacks.
func (f *filler) missing(table *tree.Node, t *catalog.Type, prefix string) (lines []string) {
	for _, field := range t.Fields {
		standIn, key := field.StandIn(table), prefix+tree.FormatKey(field.Key)
		// A default is in the tree if a reference leads to it, and has a Ref if it stands for a null.
		switch have := table.Get(field.Key); {
		case standIn == nil || have != nil && (!have.IsDefault || have.Ref != nil):
		case field.Default == nil:
			lines = append(lines, f.missing(standIn, field.Type, key+".")...)
		case field.Type.Leaf().Kind == catalog.Path && standIn.Origin.Source.Dir != f.top.Dir:
			// The default starts at the folder of the file that names the component.
		default:
			lines = append(lines, key+" = "+field.Default.Inline())
		}
	}
	return lines
}

func (f *filler) insert(table *tree.Node, lines []string) {
	tail, written := f.tails[table]
	if !written || len(lines) == 0 {
		return
	}
	in, separator := insertion{offset: tail.Offset}, ", "
	if !tail.InBraces {
		rest, _, _ := strings.Cut(f.top.Text[tail.Offset:], "\n")
		in.offset, separator = in.offset+len(strings.TrimSuffix(rest, "\r")), f.newline
	}
	for _, line := range lines {
		in.text += separator + tail.Prefix + line
	}
	if tail.Empty {
		in.text = strings.TrimPrefix(in.text, ",") + " "
	}
	f.insertions = append(f.insertions, in)
}
