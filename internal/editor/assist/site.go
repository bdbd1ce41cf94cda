package assist

import (
	"cmp"
	"iter"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// scope is a view, with its types and defaults.
type scope struct {
	root  *typed.Value
	mount []string
	// top is the top file of the view, or nil in the scope that belongs to no view.
	top *tree.Source
}

// scopes yields the scope of each view, and last that of the file's text alone, with no base and no reference resolved.
// The last one serves for what no view has, such as the block of a sweep.
func (f File) scopes() iter.Seq[scope] {
	return func(yield func(scope) bool) {
		for view := range f.Views {
			if !yield(scope{root: &view.Config.Typed().Root, mount: view.Mount, top: view.Config.Top}) {
				return
			}
		}
		yield(scope{root: &typed.Of(f.ownTree(), f.Set).Root})
	}
}

// ownTree returns what can be read of the file's text.
func (f File) ownTree() *tree.Node {
	// The reader notes things in its source, which other goroutines may be using.
	source := &tree.Source{Name: f.Source.Name, Text: f.Source.Text, FindDir: f.Source.FindDir}
	root, _ := tomlread.Recover(source)
	return cmp.Or(root, tree.NewInvalid())
}

// inFile returns the path from the scope's root that a key path in the file has.
func (s scope) inFile(path []string) []string { return slices.Concat(s.mount, path) }

// site is the end of a key path. Any of its fields may be nil.
type site struct {
	// value is what the config has there.
	value *typed.Value
	// wanted and rules say what may stand there.
	wanted *catalog.Type
	rules  *catalog.Rules
	// field is the parameter that the site is, or is an item of, and owner is the struct that has the field.
	field *catalog.Field
	owner *catalog.Type
	// inSweep is set among the parameters of a sweep.
	inSweep bool
}

// at follows a path from the root. Where the config ends, it goes on by the types.
func (s scope) at(path []string) site {
	reached := site{value: s.root}
	for _, segment := range path {
		inSweep := reached.inSweep
		if entry := reached.entry(); entry != nil {
			inSweep = engine.IsSweepRegistry(entry.Registry)
		}
		reached = reached.child(segment)
		reached.inSweep = inSweep
	}
	return reached
}

func (s site) child(segment string) site {
	var next site
	if s.value != nil {
		next.value = s.value.Child(segment)
	}
	holder := s.contentType()
	if holder == nil {
		return next
	}
	if field := holder.Field(segment); field != nil {
		return site{value: next.value, wanted: field.Type, rules: field.Rules, field: field, owner: holder}
	}
	next.wanted = holder.Child(segment)
	if holder.Kind != catalog.Struct {
		next.field = s.field
		next.owner = s.owner
	}
	if s.rules != nil {
		next.rules = s.rules.Items
	}
	if i, isIndex := tree.ParseIndex(segment); isIndex && holder.IsTuple() && i < len(holder.Members) {
		next.wanted = holder.Members[i].Type
		next.rules = holder.Members[i].Rules
	}
	return next
}

// contentType returns the type that says which keys or items the site has, or nil. For a block, that is its parameters.
func (s site) contentType() *catalog.Type {
	switch {
	case s.entry() != nil:
		return s.entry().Params
	case s.marker() != nil:
		return nil
	case s.value != nil && s.value.Type != nil:
		return s.value.Type // Of a union, this is the member that suits the value.
	case s.wanted != nil:
		return s.wanted.Target()
	}
	return nil
}

// holdsKeyPaths reports whether the keys of the site are key paths of the config, as those of a sweep's axes are.
func (s site) holdsKeyPaths() bool {
	return s.inSweep && s.contentType() != nil && s.contentType().Kind == catalog.Map
}

// marker returns the "@" key of the block at the site, or nil.
func (s site) marker() *tree.Node {
	if s.value == nil {
		return nil
	}
	return s.value.Node.Marker()
}

// entry returns the component of the block at the site, or nil. A name that a variable gave is not given away.
func (s site) entry() *catalog.Entry {
	if s.marker() == nil || s.marker().IsSecret() {
		return nil
	}
	return s.value.Block.Entry
}

// doc describes the parameter at the site, if it is one.
func (s site) doc() Text {
	if s.field == nil {
		return Text{}
	}
	return describeField(s.field, s.owner)
}

// node returns the value at the site if it is known, or nil.
func (s site) node() *tree.Node {
	if s.value == nil || s.value.Node.Kind == tree.Invalid {
		return nil
	}
	n := s.value.Node
	if isUnresolved := n.Ref == nil && !n.IsDefault && expr.HasReference(n.Text()); isUnresolved {
		return nil
	}
	return n
}

// siteOf returns the site of a key path in the file. A file may leave it to a config that extends it
// to name a block, so the first scope that knows a type or a name for the site is the one that counts.
func (f File) siteOf(path []string) site {
	var first site
	for s := range f.scopes() {
		found := s.at(s.inFile(path))
		if found.wanted != nil || found.marker() != nil {
			return found
		}
		if first.value == nil {
			first = found
		}
	}
	return first
}

// referentOf returns the key that a mention in the string at holder names, and its path,
// from the first scope that has it.
func (f File) referentOf(m expr.Mention, holder []string) (site, []string) {
	for s := range f.scopes() {
		path, ok := m.From(s.inFile(holder))
		if found := s.at(path); ok && found.value != nil {
			return found, path
		}
	}
	return site{}, nil
}
