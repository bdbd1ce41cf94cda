package mend

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Rename returns the fix that gives n another key, wherever its file spells the old one.
// It returns nil if the table has the new key in that file already.
func Rename(n *tree.Node, key string) *diag.Fix {
	own, o := asWritten(n)
	if own == nil || len(o.Keys[own]) == 0 || own.Parent.Get(key) != nil {
		return nil
	}
	return diag.Replace(n.Origin.Source, tree.FormatKey(key), o.Keys[own]...)
}

// Misspelt is [Rename] for a key that its table may not have. The fix is safe if, of the known keys, only one can be meant.
func Misspelt(n *tree.Node, meant string, known []string) *diag.Fix {
	fix := Rename(n, meant)
	return fix.SafeIf(fix != nil && suggest.IsSure(n.Key, meant, known) && !hasRival(n, meant, known))
}

// UnknownKey is [Misspelt] for the known key that the key of n is most like, if it is like any.
func UnknownKey(n *tree.Node, known []string) *diag.Fix {
	meant, ok := suggest.Nearest(n.Key, known)
	if !ok {
		return nil
	}
	return Misspelt(n, meant, known)
}

// hasRival reports whether a second unknown key beside n, in the same file, may stand for meant too.
func hasRival(n *tree.Node, meant string, known []string) bool {
	const mostCompared = 1000 // Comparing all the pairs of a larger table would be slow.
	own, _ := asWritten(n)
	siblings := own.Parent.Items
	return len(siblings) > mostCompared || slices.ContainsFunc(siblings, func(other *tree.Node) bool {
		return other != own && !other.IsMarker() && suggest.IsSlip(other.Key, meant) && !slices.Contains(known, other.Key)
	})
}

// Add returns the fix that writes one more key into a table. It returns nil unless the value is valid TOML.
//
// The key goes into the last file that has the table, or else beside the block's "@" key.
// A table that only stands in for an absent one gets a dotted key in the table around it.
func Add(table *tree.Node, key, value string) *diag.Fix {
	if read(value) == nil {
		return nil
	}
	path := []string{key}
	table = table.Def()
	for table.IsDefault && table.Marker() == nil && table.Parent != nil {
		path = slices.Insert(path, 0, table.Key)
		table = table.Parent
	}
	own, o := asWritten(table)
	if fix := o.add(table.Origin.Source, own, path, value); fix != nil {
		return fix
	}
	marker := table.Marker()
	if marker == nil || marker.Origin.Source == table.Origin.Source {
		return nil
	}
	if own, o := asWritten(marker); own != nil {
		return o.add(marker.Origin.Source, own.Parent, path, value)
	}
	return nil
}

// add writes a value at a path in one of the outline's tables, which may be nil.
func (o *outline) add(source *tree.Source, table *tree.Node, path []string, value string) *diag.Fix {
	if table == nil || table.Get(path[0]) != nil {
		return nil
	}
	tail, hasTail := o.Tails[table]
	if !hasTail {
		return nil
	}
	line := tree.FormatPath(path) + " = " + value
	edit := Insertion(source, tail, o.newline, line)
	return (&diag.Fix{Edits: []diag.Edit{edit}}).Titled("add " + line)
}

// Insertion returns the edit that adds lines, each a "key = value", at the tail of a table.
func Insertion(source *tree.Source, tail tomlread.Tail, newline string, lines ...string) diag.Edit {
	offset := tail.Offset
	separator := ", "
	if !tail.InBraces {
		restOfLine, _, _ := strings.Cut(source.Text[offset:], "\n")
		offset += len(strings.TrimSuffix(restOfLine, "\r"))
		separator = newline
	}
	text := ""
	for _, line := range lines {
		text += separator + tail.Prefix + line
	}
	if tail.Empty {
		text = strings.TrimPrefix(text, ",") + " "
	}
	return diag.Edit{Source: source, Span: tree.SpanOf(offset, offset), NewText: text}
}

// ArrayOfTables returns the fix that turns the header [a] of a table into [[a]].
func ArrayOfTables(table *tree.Node) *diag.Fix {
	own, _ := asWritten(table)
	if own == nil || own.Form != tree.Header || own.Parent == nil || own.Parent.Kind != tree.Table {
		return nil
	}
	source := table.Origin.Source
	return diag.Replace(source, "["+source.Slice(own.Origin.Key)+"]", own.Origin.Key)
}
