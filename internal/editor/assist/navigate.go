package assist

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Definition returns the key that the reference at an offset leads to, in whichever file set it last.
// At an "@extends" or the choice for a group, it returns the start of the files that are named.
func (f File) Definition(offset int) []Place {
	c, ok := f.cursorAt(offset)
	switch {
	case !ok:
		return nil
	case slices.Contains(c.path, tree.ExtendsKey):
		return f.filesAt(f.ownTree().Find(c.path), f.locate)
	case slices.Contains(c.path, tree.GroupsKey):
		group, _ := f.groupAt(c.path)
		return f.filesAt(f.ownTree().Find(c.path), func(name string) string { return compose.Part{Folder: group.Folder, Name: name}.ID() })
	case c.mention.Kind != expr.OfKey:
		return nil
	}
	key, _ := f.referentOf(c.mention, c.path)
	if key.value == nil {
		return nil
	}
	return placeOfKey(key.value.Node)
}

// placeOfKey returns where the key of n is written, if a file has it. For a default, that is the name of its block.
func placeOfKey(n *tree.Node) []Place {
	source := n.Origin.Source
	if source == nil || source.IsOverride {
		return nil
	}
	return []Place{{Source: source, Span: n.Origin.Key}}
}

// filesAt returns the files that the strings in n name, as far as they exist.
func (f File) filesAt(n *tree.Node, locate func(name string) string) (places []Place) {
	if n == nil {
		return nil
	}
	for _, item := range n.Items {
		places = append(places, f.filesAt(item, locate)...)
	}
	name := locate(n.Text())
	if n.Text() != "" && f.isFile(name) {
		places = append(places, Place{Source: &tree.Source{Name: name, FindDir: func() string { return filepath.Dir(name) }}})
	}
	return places
}

// isFile reports whether an editor can show what is at a path: an open text, or a regular file.
func (f File) isFile(path string) bool {
	if slices.Contains(f.Open, compose.Files{}.ID(path)) {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// locate returns the file or folder that a path in f means.
func (f File) locate(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.Source.Dir(), name)
}

// References returns the references that lead to the key at an offset, or into it, in all the views.
// At a reference, it returns those of the key that the reference leads to.
func (f File) References(offset int, withDefinition bool) (places []Place) {
	c, ok := f.cursorAt(offset)
	if !ok || (c.mention.Kind != 0 && c.mention.Kind != expr.OfKey) {
		return nil
	}
	for s := range f.scopes() {
		path, ok := s.inFile(c.path), true
		if c.mention.Kind == expr.OfKey {
			path, ok = c.mention.From(path)
		}
		key := s.at(path).value
		if !ok || key == nil {
			continue
		}
		if withDefinition && s.top != nil {
			places = append(places, placeOfKey(key.Node)...)
		}
		places = append(places, s.usesOf(key.Node)...)
	}
	seen := map[placeID]bool{}
	return slices.DeleteFunc(places, func(place Place) bool {
		id := placeID{place.Source.ID(), place.Span}
		isRepeated := seen[id]
		seen[id] = true
		return isRepeated
	})
}

// usesOf returns each mention whose path passes through key.
func (s scope) usesOf(key *tree.Node) (uses []Place) {
	for _, holder := range referringStrings(s.root.Node) {
		q, _ := quotedAt(holder.Origin.Source, holder.Origin.Value)
		for _, m := range expr.Mentions(q.text) {
			if path, ok := m.From(holder.Segments()); ok && m.Kind == expr.OfKey && passesThrough(s.root, path, key) {
				uses = append(uses, Place{Source: holder.Origin.Source, Span: q.span(m.Start, m.End)})
			}
		}
	}
	return uses
}

func passesThrough(from *typed.Value, path []string, key *tree.Node) bool {
	for _, segment := range path {
		from = from.Child(segment)
		if from == nil {
			return false
		}
		if from.Node == key {
			return true
		}
	}
	return false
}

// referringStrings returns the nodes below n that a file has written as strings with references, resolved or not.
func referringStrings(n *tree.Node) (found []*tree.Node) {
	source := n.Origin.Source
	if source == nil || source.IsOverride || n.IsDefault {
		return nil
	}
	// The table that a dotted key makes has that key for its value, and the key may be quoted.
	isDotted := n.Form == tree.Dotted && n.Ref == nil
	if q, isString := quotedAt(source, n.Origin.Value); isString && !isDotted {
		// The items of a string are those of the table that it refers to, which is walked where it is written.
		if source.IsPlain || !expr.HasReference(q.text) {
			return nil
		}
		return []*tree.Node{n}
	}
	for _, item := range n.Items {
		found = append(found, referringStrings(item)...)
	}
	return found
}
