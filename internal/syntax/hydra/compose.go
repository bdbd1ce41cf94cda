package hydra

import (
	"path"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file composes a config by the rules of Hydra's defaults_list.py and OmegaConf's merge.

// slot is a group at one package. Hydra chooses for each by itself.
type slot struct{ folder, table string }

// layer is a file's own keys at their package, or else the place of a group that the TOML has too.
type layer struct {
	file  *file
	table []string
	slot  slot
}

// mostLayers ends a defaults list that names itself again, or that doubles at each level.
const mostLayers = 2000

type composition struct {
	*converter
	// overrides has the choices that replace those of the entries, and unused has the slots that no entry has asked for yet.
	overrides map[slot]*entry
	unused    map[slot]bool
	// layers are in the reverse of the order of merging, in which Hydra visits them.
	layers []layer
	visits int
	// lacking is a group that needs a choice. With one, or if it is broken, Hydra gives no config.
	lacking  *slot
	isBroken bool
	// lacksFile is set if a file is absent or faulty. That has been reported, and the rest can still be compared.
	lacksFile bool
	// copies are the tables that were merged into a reference.
	copies []*tree.Node
}

func (c *converter) compose(top *file, choices map[slot]string) *composition {
	m := &composition{converter: c, overrides: map[slot]*entry{}, unused: map[slot]bool{}}
	for s, name := range choices {
		m.overrides[s] = &entry{choices: []string{name}}
	}
	m.visit(top, "", top.header)
	m.isBroken = m.isBroken || len(m.unused) > 0
	slices.Reverse(m.layers)
	return m
}

// visit adds a file whose relative entries start at dir, and whose keys go to table.
func (m *composition) visit(f *file, dir string, table []string) {
	if m.visits++; f.body == nil || m.visits > mostLayers {
		m.isBroken = true
		return
	}
	m.write(f)
	slotOf := func(e *entry) slot { return slot{e.from(dir), tree.FormatPath(e.packageIn(table))} }
	for _, e := range f.entries {
		if s := slotOf(e); e.isOverride && !e.isLost && m.overrides[s] == nil {
			m.overrides[s], m.unused[s] = e, true
		}
	}
	for _, e := range slices.Backward(f.entries) {
		switch {
		case e.isLost || e.isOverride:
		case e.isSelf:
			m.layers = append(m.layers, layer{file: f, table: table})
		case e.isGroup:
			m.visitGroup(e, slotOf(e), dir, table)
		default:
			m.include(e, e.from(dir), dirOf(e.from(dir)), table)
		}
	}
}

func (m *composition) visitGroup(e *entry, s slot, dir string, outer []string) {
	chosen := e
	if override := m.overrides[s]; override != nil {
		chosen = override
		delete(m.unused, s)
	}
	for _, choice := range slices.Backward(chosen.choices) {
		switch name := path.Join(s.folder, choice); {
		case choice == missing:
			m.lacking = &s
		case chosen.isList:
			m.include(e.asFile(choice), name, dirOf(e.asFile(choice).from(dir)), outer)
		default:
			m.include(e, name, s.folder, outer)
		}
	}
	if e.group != nil {
		m.layers = append(m.layers, layer{slot: s, table: e.packageIn(outer)})
	}
}

func (m *composition) include(e *entry, name, dir string, outer []string) {
	switch f := m.file(name); {
	case f == nil || f.body == nil:
		m.lacksFile = m.lacksFile || f != nil || !e.isOptional
	case f.header != nil && e.pkg == "":
		m.visit(f, dir, f.header)
	default:
		m.visit(f, dir, e.packageIn(outer))
	}
}

func (m *composition) merged() *tree.Node {
	root := &tree.Node{Kind: tree.Table}
	for _, l := range m.layers {
		if l.file != nil {
			placed := &tree.Node{Kind: tree.Table}
			table := tableAt(placed, l.table, l.file.start())
			for _, item := range l.file.body.Items {
				table.Add(item.Clone())
			}
			m.merge(root, placed)
		}
	}
	return root
}

func (m *composition) merge(table, over *tree.Node) {
	for _, item := range over.Items {
		switch old := table.Get(item.Key); {
		case old == nil:
			table.Add(item)
		case old.Kind == tree.Table && item.Kind == tree.Table:
			m.merge(old, item)
		case item.Text() != missing:
			if item.Kind == tree.Table && expr.MayBeContainer(old) {
				m.copies = append(m.copies, old)
			}
			old.Replace(item)
		}
	}
}

// parts returns the names that a group can choose. It leaves out the folders of other groups.
func (c *converter) parts(folder string) (names []string) {
	if known, ok := c.partsOf[folder]; ok {
		return known
	}
	all := c.namesIn(folder, nil)
	for _, name := range all {
		c.file(name)
	}
	for _, f := range c.loaded() {
		for _, e := range f.entries {
			if !e.isGroup {
				continue
			}
			if inner := c.locate(f, e); strings.HasPrefix(inner, folder+"/") {
				all = slices.DeleteFunc(all, func(name string) bool { return strings.HasPrefix(name, inner+"/") })
			}
		}
	}
	for _, name := range all {
		names = append(names, strings.TrimPrefix(name, folder+"/"))
	}
	c.partsOf[folder] = names
	return names
}
