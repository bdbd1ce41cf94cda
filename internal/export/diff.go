package export

import (
	"cmp"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Change is a key at which two configs differ. A side that lacks the key has "".
type Change struct{ Path, Old, New string }

// Diff returns what differs between two configs: nothing, exactly if their fingerprints are the same.
func Diff(a, b *Value) []Change {
	d := differ{partners: [2]map[*Value]string{{}, {}}, compared: map[[2]*Value]bool{}}
	d.compare("", a, b)
	// A block's changes belong at its definition, so references wait until those are done.
	for i := 0; i < len(d.references); i++ {
		d.compareBlocks(d.references[i].path, d.references[i].sides[0], d.references[i].sides[1])
	}
	return d.changes
}

type differ struct {
	changes    []Change
	references []use
	partners   [2]map[*Value]string // for each side, the path at which a block was first met
	compared   map[[2]*Value]bool
}

// use is a place at which both configs have a block.
type use struct {
	path  string
	sides [2]*Value
}

func shown(v *Value) string {
	if v == nil {
		return ""
	}
	return v.compared().inline(Style{KeepEnv: true})
}

func (d *differ) report(path string, a, b *Value) {
	change := Change{Path: path, Old: shown(a), New: shown(b)}
	// One reference on both sides would say nothing. Unless a variable is set, the values that it led to are no secret.
	if change.Old == change.New && !isSecret(a) && !isSecret(b) {
		change.Old = a.compared().inline(Style{})
		change.New = b.compared().inline(Style{})
	}
	d.changes = append(d.changes, change)
}

func isSecret(v *Value) bool {
	_, secret := v.Node.DependsOnEnv()
	return secret
}

func (d *differ) compare(path string, a, b *Value) {
	if a == nil || b == nil {
		d.onlyOneHas(path, a, b)
		return
	}
	a, b = a.compared(), b.compared()
	switch {
	case !a.isContainer() && !b.isContainer():
		if token(a.Scalar) != token(b.Scalar) {
			d.report(path, a, b)
		}
	case a.Kind != b.Kind, a.Kind == tree.Array && len(a.Items) != len(b.Items):
		d.report(path, a, b)
	case a.block == nil || b.block == nil:
		d.compareItems(path, a, b)
	case a.isReference() || b.isReference():
		d.references = append(d.references, use{path, [2]*Value{a, b}})
	default:
		d.compareBlocks(path, a, b)
	}
}

// onlyOneHas reports a table key by key, and anything else whole.
func (d *differ) onlyOneHas(path string, a, b *Value) {
	present := cmp.Or(a, b).compared()
	empty := &Value{Kind: tree.Table}
	switch {
	case !present.isOwnTable() || len(present.comparedItems()) == 0:
		d.report(path, a, b)
	case a == nil:
		d.compareItems(path, empty, present)
	default:
		d.compareItems(path, present, empty)
	}
}

// compareBlocks compares two blocks by their keys and, if those agree, by whether each is shared with the same other keys.
func (d *differ) compareBlocks(path string, a, b *Value) {
	pair := [2]*Value{a.block, b.block}
	if d.compared[pair] {
		return
	}
	d.compared[pair] = true
	before := len(d.changes)
	d.compareItems(path, a, b)
	for side, block := range pair {
		first, met := d.partners[side][block]
		switch {
		case !met:
			d.partners[side][block] = path
		case block.identity && len(d.changes) == before:
			texts := [2]string{"a block of its own", "a block of its own"}
			texts[side] = "the same object as " + first
			d.changes = append(d.changes, Change{Path: path, Old: texts[0], New: texts[1]})
		}
	}
}

func (d *differ) compareItems(path string, a, b *Value) {
	if a.Kind == tree.Array {
		for i := range a.Items {
			d.compare(a.pathTo(path, i), a.Items[i], b.Items[i])
		}
		return
	}
	unmatched := make(map[string]*Value, len(b.Items))
	for _, item := range b.comparedItems() {
		unmatched[item.comparedKey()] = item
	}
	for _, item := range a.comparedItems() {
		d.compare(tree.JoinPath(path, item.Key), item, unmatched[item.comparedKey()])
		delete(unmatched, item.comparedKey())
	}
	for _, item := range b.Items {
		if unmatched[item.comparedKey()] != nil {
			d.compare(tree.JoinPath(path, item.Key), nil, item)
		}
	}
}
