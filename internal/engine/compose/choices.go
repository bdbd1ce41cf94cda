package compose

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file applies what a command asks for. A use, an override or a trial's setting whose path is a group's name is a choice.

// Request is all that a command adds to the files of a config. Of two choices for one group, the one that is listed later wins.
type Request struct {
	Uses      []string
	Overrides []Override
	// Settings are those of a trial. Only the choices among them are applied.
	Settings []Setting
	// Parts are chosen in whichever groups have their folders.
	Parts []Part
}

// Apply chooses the parts of the groups, and then applies the uses and the overrides.
func (c *Composed) Apply(r Request, defaults *typed.Preview) {
	if c.Root == nil {
		return
	}
	c.choose(r)
	isChoice := func(text string) bool { return c.choiceIn(text, nil) != nil }
	c.use(slices.DeleteFunc(slices.Clone(r.Uses), isChoice), defaults)
	c.override(slices.DeleteFunc(slices.Clone(r.Overrides), func(o Override) bool {
		// Removing a group also removes what the files have written in its table.
		a, _ := ParseOverride(o.Text)
		return isChoice(o.Text) && (!a.Removes || c.Root.Find(a.Path) == nil)
	}), defaults)
}

// IsGroup reports whether a key path is the name of a group.
func (c *Composed) IsGroup(path []string) bool {
	return slices.ContainsFunc(c.Groups, func(g Group) bool { return slices.Equal(g.Path, path) })
}

// Chooses reports whether a trial's setting is a choice. A table replaces the group's table, as it would any other.
func (c *Composed) Chooses(s Setting) bool {
	return c.IsGroup(s.Segments) && s.Value.Kind != tree.Table
}

// choiceIn returns the names that a use or an override chooses, or nil if it is no choice. Source, which may be nil, has its text.
func (c *Composed) choiceIn(text string, source *tree.Source) *tree.Node {
	if len(c.Groups) == 0 {
		return nil
	}
	a, err := ParseOverride(text)
	if err != nil || !c.IsGroup(a.Path) || strings.HasPrefix(a.Value, "{") {
		return nil
	}
	items, isArray := splitArray(a.Value)
	if !isArray && !a.Removes {
		items = []string{a.Value}
	}
	choice := &tree.Node{Kind: tree.Array}
	for _, item := range items {
		value, _ := tomlread.Value(&tree.Source{Text: item}, 0)
		switch {
		case value != nil && value.Kind == tree.String:
			item = value.Text()
		case strings.EqualFold(item, "null") || item == "None":
			item = null
		}
		choice.Add(tree.NewScalar(item))
	}
	if source != nil {
		origin := tree.Origin{Source: source, Value: tree.SpanOf(0, len(text))}
		choice.SetOrigin(origin)
	}
	return choice
}

// requested returns what the request chooses for a group, or nil. IsUse tells that a name may be the path of any file.
func (ch *chooser) requested(g Group) (choice *tree.Node, isUse bool) {
	names := func(text string) bool {
		a, err := ParseOverride(text)
		return err == nil && slices.Equal(a.Path, g.Path) && ch.choiceIn(text, nil) != nil
	}
	for _, part := range ch.request.Parts {
		if part.Folder == g.Folder {
			return &tree.Node{Kind: tree.String, Value: part.Name, Origin: tree.Origin{Source: ch.Top}}, false
		}
	}
	for _, s := range ch.request.Settings {
		if slices.Equal(s.Segments, g.Path) && ch.Chooses(s) {
			return s.Value, false
		}
	}
	for _, o := range slices.Backward(ch.request.Overrides) {
		if names(o.Text) {
			return ch.choiceIn(o.Text, ch.sourceOf("--set", o.Text)), false
		}
	}
	for _, use := range slices.Backward(ch.request.Uses) {
		if names(use) {
			return ch.choiceIn(use, ch.sourceOf("--use", use)), true
		}
	}
	return nil, false
}

// namingsOfUses returns the groups that are named by the files which the uses lay over the config.
func (c *Composed) namingsOfUses(uses []string) (namings []Naming) {
	for _, use := range uses {
		if a, err := ParseOverride(use); err != nil || a.Removes {
			scratch := overrider{loader: newLoader(c.Clone())} // The use itself reports the file's mistakes.
			source := scratch.sourceOf("--use", use)
			if body := scratch.usedBody(use, source, tree.Origin{Source: source}); body != nil {
				namings = append(namings, NamingsIn(body, nil)...)
			}
		}
	}
	return namings
}
