package assist

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

const equalsSign = " = "

// keyCompleter offers the keys that a table could have next.
type keyCompleter struct {
	File
	spot   tomlread.Spot
	offset int
	table  site
	// own is the table as this file has it, or nil.
	own *tree.Node
}

// completeKey offers first what the table lacks, then what it inherits and may override, and last the keys that start with "@".
func (f File) completeKey(spot tomlread.Spot, offset int) []Completion {
	if slices.Contains(spot.Path, tree.ExtendsKey) {
		return nil
	}
	k := keyCompleter{File: f, spot: spot, offset: offset, table: f.siteOf(spot.Path), own: f.ownTree().Find(spot.Path)}
	switch {
	case slices.Contains(spot.Path, tree.GroupsKey):
		return k.groups()
	case spot.Role == tomlread.InHeader:
		return slices.Concat(k.parameters(), k.existingKeys())
	case !f.isConfig():
		return k.markers()
	case k.table.holdsKeyPaths():
		return k.sweptKeys()
	}
	return slices.Concat(k.parameters(), k.existingKeys(), k.markers())
}

// parameters offers the parameters that no file has set, with the required ones first.
func (k keyCompleter) parameters() []Completion {
	owner := k.table.contentType()
	if owner == nil {
		return nil
	}
	var required, optional []Completion
	for _, field := range owner.Fields {
		if k.isSet(field.Key) || (k.spot.Role == tomlread.InHeader && !takesTable(field.Type)) {
			continue
		}
		c := k.completion(field.Key, Parameter, facts(field, owner), describeField(field, owner))
		if field.Required() {
			required = append(required, c)
		} else {
			optional = append(optional, c)
		}
	}
	return append(required, optional...)
}

// isSet reports whether some file sets a key of the table, elsewhere than at the cursor.
func (k keyCompleter) isSet(key string) bool {
	value := k.table.child(key).value
	isInherited := value != nil && !value.Node.IsDefault && !value.Node.IsLost() && !k.wrote(value.Node)
	return isInherited || k.isSetHere(key)
}

// isSetHere is isSet for this file alone.
func (k keyCompleter) isSetHere(key string) bool {
	if k.own == nil || key == k.spot.Key {
		return false
	}
	n := k.own.Get(key)
	return n != nil && !n.IsLost()
}

// sweptKeys offers the key paths of the config, as keys of a table in a sweep.
func (k keyCompleter) sweptKeys() (all []Completion) {
	for s := range k.scopes() {
		for _, key := range keysBelow(s.root, nil, func(key string) (string, bool) { return tree.FormatKey(key), true }) {
			if !k.isSetHere(key.written) {
				all = append(all, k.completion(key.written, Key, label(key.value.Node), Text{}))
			}
		}
		break // The sweep's own config is the first.
	}
	return all
}

// takesTable reports whether a parameter can be written under a header of its own.
func takesTable(t *catalog.Type) bool {
	t = t.Target()
	if t.Kind == catalog.List {
		t = t.Leaf()
	}
	return t.Kind.IsContainer() || t.Kind.MayHoldBlocks()
}

// existingKeys offers the keys that the table inherits. In a header it offers tables, which may lead to one that is new.
func (k keyCompleter) existingKeys() (all []Completion) {
	if k.table.value == nil || k.table.value.Node.Kind != tree.Table {
		return nil
	}
	for _, n := range k.table.value.Node.Items {
		if n.IsLost() || n.IsDefault || n.IsMarker() || (n.Key == k.spot.Key && k.wrote(n)) {
			continue
		}
		isOffered := !k.isSetHere(n.Key)
		if k.spot.Role == tomlread.InHeader {
			isOffered = n.Kind == tree.Table || n.Form == tree.Header
		}
		if !isOffered {
			continue
		}
		c := k.completion(n.Key, Key, label(n)+", from "+k.lineOf(n), k.table.child(n.Key).doc())
		if n.Kind == tree.Table {
			c.NewText = strings.TrimSuffix(c.NewText, equalsSign) // A dot is as likely to follow as a value.
		}
		all = append(all, c)
	}
	return all
}

// markers offers "@extends", and the registries whose blocks can stand where the table does, unless this file names it already.
func (k keyCompleter) markers() (all []Completion) {
	isNamed := k.own != nil && slices.ContainsFunc(k.own.Items, func(n *tree.Node) bool { return n.IsMarker() && k.isSetHere(n.Key) })
	// A block that inherits its name is seldom meant to get another.
	inheritsName := k.table.entry() != nil && !strings.HasPrefix(k.spot.Key, "@")
	if !isNamed && !inheritsName {
		for _, name := range k.Set.RegistryNames() {
			if r := k.Set.Registry(name); admits(k.table.wanted, r) {
				all = append(all, k.completion("@"+name, Registry, "registry", describeRegistry(r)))
			}
		}
	}
	if !k.isSetHere(tree.ExtendsKey) {
		all = append(all, k.completion(tree.ExtendsKey, Registry, "files to inherit from", describeExtends()))
	}
	for _, key := range []string{tree.GroupsKey, tree.RootKey} {
		if len(k.spot.Path) == 0 && strings.HasPrefix(k.spot.Key, "@") && !k.isSetHere(key) {
			all = append(all, k.completion(key, Registry, "for groups of parts", describeGroups()))
		}
	}
	return all
}

// admits reports whether a block of r can stand where wanted is, which may be nil.
func admits(wanted *catalog.Type, r *catalog.Registry) bool {
	if wanted == nil {
		return true
	}
	wanted = wanted.Target()
	if wanted.IsUnion() {
		return slices.ContainsFunc(wanted.Members, func(member *catalog.Field) bool { return admits(member.Type, r) })
	}
	return wanted.Kind == catalog.Any || (wanted.Kind == catalog.Component && wanted.Accepts(r))
}

func (k keyCompleter) completion(key string, kind Kind, detail string, doc Text) Completion {
	c := Completion{
		Label: wording.Printable(key), Detail: wording.Printable(detail), Doc: doc, Kind: kind,
		Replace: k.spot.Token, NewText: tree.FormatKey(key), FilterText: key,
	}
	q, isQuoted := quotedAt(k.Source, k.spot.Token)
	if _, isInside := q.index(k.offset); isInside && q.isClosed && needsNoEscape(key) {
		// The closing quote stays, since some editors replace nothing after the cursor.
		c.Replace = q.span(0, len(q.text))
		c.NewText = key
		return c
	}
	if isQuoted {
		c.FilterText = q.quote + key + q.quote
	}
	if k.spot.Role == tomlread.InKey && endsStatement(k.Source.Text[k.spot.Token.End:]) {
		c.NewText += equalsSign
	}
	return c
}

// endsStatement reports whether rest, which follows a key, has no "=" or further segment for that key.
func endsStatement(rest string) bool {
	rest = strings.TrimLeft(rest, " \t")
	return !strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, ".")
}
