package assist

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Hover explains a span of a file.
type Hover struct {
	Span tree.Span
	Text Text
}

// cursor is the key or the value that a question is about.
type cursor struct {
	tomlread.Spot
	// path leads to the value that is written there, or that the key is the key of.
	path []string
	// mention is the name in a reference that the cursor is at, or the key path that a sweep names there. Its kind is zero if there is none.
	mention expr.Mention
}

// cursorAt returns what is written at an offset, with the token narrowed to a mention if there is one.
func (f File) cursorAt(offset int) (cursor, bool) {
	spot, ok := tomlread.SpotAt(f.Source.Text, offset)
	if !ok || spot.Token.Start == spot.Token.End || !f.isConfig() {
		return cursor{}, false
	}
	if spot.Role != tomlread.InValue {
		c := cursor{Spot: spot, path: slices.Concat(spot.Path, []string{spot.Key})}
		if swept, _ := tree.ParsePath(spot.Key); swept != nil && f.siteOf(spot.Path).holdsKeyPaths() {
			c.mention = expr.Mention{Kind: expr.OfKey, Path: swept}
		}
		return c, true
	}
	c := cursor{Spot: spot, path: spot.Path}
	if q, isString := quotedAt(f.Source, spot.Token); isString && f.hasReferences() {
		if m, found := q.mentionAt(offset); found {
			c.mention = m
			c.Token = q.span(m.Start, m.End)
		}
	}
	return c, true
}

// Hover explains the component, the parameter or the reference at an offset.
func (f File) Hover(offset int) (Hover, bool) {
	c, ok := f.cursorAt(offset)
	if !ok {
		return Hover{}, false
	}
	text := f.explain(c)
	return Hover{Span: c.Token, Text: text}, !text.IsZero()
}

func (f File) explain(c cursor) Text {
	switch {
	case c.mention.Kind != 0:
		return f.explainMention(c)
	case slices.Contains(c.path, tree.ExtendsKey):
		return describeExtends()
	case slices.Contains(c.path, tree.GroupsKey), slices.Contains(c.path, tree.RootKey):
		return describeGroups()
	}
	table, key := split(c.path)
	registry, isMarker := strings.CutPrefix(key, "@")
	if !isMarker {
		return f.explainKey(c)
	}
	var text Text
	if r := f.Set.Registry(registry); r != nil && c.Role != tomlread.InValue {
		text = describeRegistry(r)
	}
	if entry := f.siteOf(table).entry(); entry != nil {
		text = text.then(describeEntry(entry))
	}
	return text
}

// explainKey tells what a key's references give, which parameter the key is, and which component its block builds.
func (f File) explainKey(c cursor) (text Text) {
	at := f.siteOf(c.path)
	text = f.explainResult(c.path).then(at.doc())
	if at.entry() != nil {
		text = text.then(describeEntry(at.entry()))
	}
	return text
}

// explainResult gives the value of the string at a path, if that string has references.
func (f File) explainResult(path []string) Text {
	result := f.resultAt(path)
	if result == nil {
		return Text{}
	}
	return f.describeValue(result.Segments(), result)
}

// resultAt returns the string with references at a path, from the first scope in which it has a value, or nil.
func (f File) resultAt(path []string) *tree.Node {
	for s := range f.scopes() {
		if n := s.at(s.inFile(path)).node(); n != nil && f.wrote(n) {
			if n.Ref == nil {
				return nil
			}
			return n
		}
	}
	return nil
}

// explainMention explains the name at the cursor and then, unless that is all there is to it, the whole string.
func (f File) explainMention(c cursor) (text Text) {
	m := c.mention
	name := strings.Join(m.Path, ".")
	switch m.Kind {
	case expr.OfVariable:
		text.add(code(name), words(" is an environment variable. Its value is not shown."))
		return text
	case expr.OfFunction:
		if fn, known := f.function(name); known {
			text = fn.describe()
		}
	case expr.OfArgument:
		if fn, _ := f.function(m.Call); fn.params != nil && fn.params.Field(name) != nil {
			text = describeField(fn.params.Field(name), fn.params)
		}
	case expr.OfKey:
		key, path := f.referentOf(m, c.path)
		if key.node() == nil {
			break
		}
		text = f.describeValue(path, key.node())
		if result := f.resultAt(c.path); result != nil && result.IsAlias() {
			return text
		}
	}
	return text.then(f.explainResult(c.path))
}

func (f File) function(name string) (function, bool) {
	for _, fn := range functionsOf(f.Set) {
		if fn.Name == name {
			return fn, true
		}
	}
	return function{}, false
}

// split returns the last segment of a path that is not empty, and the path before it.
func split(path []string) (table []string, key string) {
	last := len(path) - 1
	return path[:last], path[last]
}
