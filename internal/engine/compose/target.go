package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// target is the node that an override sets.
type target struct {
	node *tree.Node
	// wanted is the node's type, if it is among a block's parameters.
	wanted *catalog.Type
	// branch is the first node on the way that the tree lacks. It is added only once the value has been read.
	branch *tree.Node
	// wasText is set if the node is text, or a reference to text.
	wasText bool
}

// find follows the path of an assignment, and makes the tables that are missing on the way. It reports a wrong path.
func (o *overrider) find(a Assignment, origin tree.Origin) (t target, found bool) {
	t = target{node: o.Root}
	// The parameters of a block that a reference names are not known yet. A wrong one is found when it is checked.
	namedLater := false
	for i, segment := range a.Path {
		parent := t.node
		if marker := parent.Marker(); marker != nil {
			t.wanted = cmp.Or(o.defaults.TypeOf(parent), t.wanted)
			namedLater = expr.HasReference(marker.Text())
		}
		if a.Adds && expr.IsRequired(parent) {
			parent.Become(&tree.Node{Kind: tree.Table, Form: tree.Header})
		}
		child := parent.Child(segment)
		if child == nil {
			mayBeParameter := namedLater || t.wanted.Child(segment) != nil
			if !a.mayAdd(parent, segment, mayBeParameter) {
				o.reportWrongPath(a.Path, a.refuse(t, i, origin))
				return target{}, false
			}
			child = o.newChild(t, segment, origin)
			if t.branch == nil {
				t.branch = child
			} else {
				parent.Add(child)
			}
		}
		t.node = child
		t.wanted = t.wanted.Child(segment)
	}
	return t, true
}

// mayAdd reports whether the assignment may add a segment that parent lacks.
func (a Assignment) mayAdd(parent *tree.Node, segment string, mayBeParameter bool) bool {
	if parent.Kind == tree.Array {
		return a.Adds && segment == strconv.Itoa(len(parent.Items))
	}
	return parent.Kind == tree.Table && (a.Adds || mayBeParameter)
}

// newChild returns the node for a key that parent lacks. It starts from the default, so that setting one key of that keeps the rest.
func (o *overrider) newChild(parent target, key string, origin tree.Origin) *tree.Node {
	if container := o.defaults.Container(parent.node, parent.wanted, key); container != nil {
		return container
	}
	if parent.node.Kind == tree.Array {
		key = ""
	}
	return &tree.Node{Kind: tree.Table, Key: key, Form: tree.Header, Parent: parent.node, Origin: origin}
}

// refuse explains why segment i of the path is not in parent.
func (a Assignment) refuse(parent target, i int, origin tree.Origin) *diag.Diagnostic {
	n := parent.node
	path := tree.FormatPath(a.Path)
	problem := diag.In(origin.Source, origin.Key, diag.BadOverride,
		"cannot override %s: %s has no %s", path, n.Label(), tree.FormatKey(a.Path[i]))
	switch {
	case isReference(n):
		return problem.WithHint(fmt.Sprintf("%s is the reference %s, which leads to no table", n.Path(), n.Describe()))
	case n.Kind != tree.Table:
		return problem.WithHint(fmt.Sprintf("%s is %s", n.Path(), n.Describe()))
	}
	keys := n.Keys()
	if parent.wanted != nil {
		keys = append(keys, parent.wanted.Target().Keys()...)
	}
	if nearest, ok := suggest.Nearest(a.Path[i], keys); ok {
		meant := slices.Clone(a.Path)
		meant[i] = nearest
		problem.Hint = fmt.Sprintf("did you mean %s? ", tree.FormatPath(meant))
		// A sweep writes the whole path as one key.
		written := &tree.Node{Key: path, Origin: origin}
		problem.Fix = mend.Rename(written, tree.FormatPath(meant)).SafeIf(suggest.IsSure(a.Path[i], nearest, keys))
	}
	if a.inSweep {
		problem.Hint += "a sweep sets only keys that the config has, and parameters"
		return problem
	}
	problem.Hint += fmt.Sprintf("+%s=... adds a key", path)
	return problem
}

func isReference(n *tree.Node) bool {
	// The node may not be in its place yet, so the text is read apart from any tree.
	template, err := expr.Parse(tree.NewScalar(n.Text()))
	return err == nil && template.IsWhole()
}

// hasType reports whether the target is a parameter that does not take just any value.
func (t target) hasType() bool {
	isAny := func(member *catalog.Type) bool { return member.Kind == catalog.Any }
	return t.wanted != nil && !slices.ContainsFunc(t.wanted.Alternatives(), isAny)
}

// wantsText reports whether a bare value is text even where it is also TOML, as the commit 12e34 is.
func (t target) wantsText() bool {
	if t.hasType() {
		return !slices.ContainsFunc(t.wanted.Alternatives(), func(member *catalog.Type) bool { return !member.IsTextual() })
	}
	return t.node.Kind == tree.String && !isReference(t.node)
}

func (t target) set(value *tree.Node) {
	if t.branch != nil {
		t.branch.Parent.Add(t.branch)
	}
	if t.node.IsMarker() && t.node.Value != value.Value {
		// The block becomes another component, into which the old one's parameters must not leak.
		block := t.node.Parent
		block.Become(&tree.Node{Kind: tree.Table, Form: block.Form})
		block.Add(t.node)
	}
	t.node.Replace(value)
	t.node.IsDefault = false // It may lie in a default table.
}

// reportWrongPath records the problem of a path that leads nowhere, unless a syntax error may have taken its key.
func (o *overrider) reportWrongPath(path []string, problem *diag.Diagnostic) {
	if reached, _ := o.Root.Follow(path); reached.Kind != tree.Invalid && !reached.HasLost() {
		problem.Path = tree.FormatPath(path)
		problem.Incomplete = true
		o.Problems.Add(problem)
	}
}
