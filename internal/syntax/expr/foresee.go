package expr

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file tells what a reference will give, as far as that shows before anything is resolved.

// mostLinks bounds the references that one look follows, since they may form a cycle.
const mostLinks = 100

// Foresee returns the key that n leads to through whole references, which is n itself if it is none. For a value that
// has to be worked out it returns a stand-in: a float for a calculation, and an invalid node for an unknown kind.
// It returns nil if a key is missing. The function child finds the item of a table or an array.
func Foresee(n, root *tree.Node, child func(parent *tree.Node, segment string) *tree.Node) *tree.Node {
	return foresight{root: root, child: child, linksLeft: new(mostLinks)}.ofNode(n)
}

type foresight struct {
	root      *tree.Node
	child     func(parent *tree.Node, segment string) *tree.Node
	linksLeft *int
}

func (f foresight) ofNode(n *tree.Node) *tree.Node {
	if n == nil || n.Ref != nil || !HasReference(n.Text()) || n.IsPlain() {
		return n
	}
	template, err := Parse(n)
	if *f.linksLeft--; err != nil || *f.linksLeft < 0 {
		return nil
	}
	return f.ofTemplate(template)
}

func (f foresight) ofTemplate(t Template) *tree.Node {
	if !t.IsWhole() {
		return tree.NewScalar("")
	}
	return f.ofPart(t[0])
}

func (f foresight) ofPart(p part) *tree.Node {
	switch ref := p.(type) {
	case outputRef:
		return tree.NewScalar("")
	case *calcRef, trialRef:
		return tree.NewScalar(0.0)
	case *envRef:
		if ref.isBool || f.isBool(ref.fallback) {
			return tree.NewScalar(false)
		}
	case *keyRef:
		key := f.root
		for _, segment := range ref.path {
			if key != nil {
				key = f.ofNode(f.child(key, segment))
			}
		}
		switch {
		case key != nil || ref.fallback == nil:
			return key
		case ref.fallback.value != nil:
			return ref.fallback.value
		}
		return f.ofTemplate(ref.fallback.text)
	}
	return tree.NewInvalid()
}

// isBool reports whether the default of a variable is a boolean.
func (f foresight) isBool(t Template) bool {
	if len(t) != 1 {
		return false
	}
	value := f.ofTemplate(t)
	if word, isText := t[0].(literal); isText {
		value = tree.PythonValue(strings.TrimSpace(string(word)))
	}
	return value != nil && value.Kind == tree.Bool
}

// MayBeContainer reports whether n is a whole reference to a key, which may hold a table or an array.
func MayBeContainer(n *tree.Node) bool { return isWhole[*keyRef](n) }

// IsRequired reports whether n stands for a value that is still to be given.
func IsRequired(n *tree.Node) bool { return isWhole[required](n) }

// isWhole reports whether the text of n is one reference of a kind.
func isWhole[Kind part](n *tree.Node) bool {
	if !HasReference(n.Text()) || n.IsPlain() {
		return false
	}
	// The node may not be in its place yet, so the text is read apart from any tree.
	template, err := Parse(tree.NewScalar(n.Text()))
	if err != nil || !template.IsWhole() {
		return false
	}
	_, isKind := template[0].(Kind)
	return isKind
}

// Moved returns a copy of a table or an array for another place. A relative
// reference that stays inside it follows the copy, and one that leaves it keeps its target.
func Moved(container *tree.Node) *tree.Node {
	moved := container.Clone() // It still has the old place.
	var respell func(n *tree.Node, depth int)
	respell = func(n *tree.Node, depth int) {
		if strings.Contains(n.Text(), "${") && !n.IsPlain() {
			text := n.Text()
			for _, m := range slices.Backward(Mentions(text)) {
				if path, ok := m.From(n.Segments()); ok && m.Levels > depth {
					text = text[:m.Start] + spellPath(path) + text[m.End:]
				}
			}
			n.Value = text
		}
		for _, item := range n.Items {
			respell(item, depth+1)
		}
	}
	respell(moved, 0)
	return moved
}
