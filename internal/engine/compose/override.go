package compose

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Assignment is an override, taken apart.
type Assignment struct {
	Path  []string
	Adds  bool // it starts with "+"
	Value string
}

// ParseOverride reads path=value or +path=value.
func ParseOverride(text string) (Assignment, error) {
	rest, adds := strings.CutPrefix(text, "+")
	path, rest, err := tree.CutPath(strings.TrimLeft(rest, " "), tree.IsPathByte)
	value, assigns := strings.CutPrefix(strings.TrimLeft(rest, " "), "=")
	switch {
	case err != nil:
		return Assignment{}, fmt.Errorf("the override %s is not path=value: %w", wording.Brief(text), err)
	case !assigns || !utf8.ValidString(text):
		return Assignment{}, fmt.Errorf("the override %s is not path=value, such as training.steps=100", wording.Brief(text))
	}
	if strings.HasPrefix(rest, " ") { // It is spaced as TOML is.
		value = strings.TrimLeft(value, " ")
	}
	return Assignment{path, adds, value}, nil
}

// Override applies one override to a composed tree.
func (l *Loader) Override(root *tree.Node, text string, set *catalog.Set) {
	l.sources++
	source := &tree.Source{Name: "--set " + wording.Shorten(text), Text: text, Order: l.sources - 1, IsOverride: true}
	a, err := ParseOverride(text)
	if err != nil {
		code := diag.BadOverride
		if errors.Is(err, tree.ErrLongPath) {
			code = diag.Limit
		}
		l.Problems.Add(diag.In(source, tree.SpanOf(0, len(text)), code, "%v", err))
		return
	}
	if slices.Contains(a.Path, tree.ExtendsKey) {
		l.Problems.Add(diag.In(source, tree.SpanOf(0, len(text)), diag.BadOverride, `cannot override "@extends": files are merged before overrides apply`)).
			WithHint(`replace the table: KEY={"@extends" = "FILE"}`).Path = tree.FormatPath(a.Path)
		return
	}
	valueStart := len(text) - len(a.Value)
	origin := tree.Origin{Source: source, Key: tree.SpanOf(0, strings.LastIndex(text[:valueStart], "=")), Value: tree.SpanOf(valueStart, len(text))}
	target, wanted, attach, problem := a.find(root, set, origin)
	if problem != nil {
		problem.Path, problem.Incomplete = tree.FormatPath(a.Path), true
		l.Problems.Add(problem)
		return
	}
	value := l.overrideValue(origin, wantsText(target, wanted))
	if value == nil {
		return
	}
	attach()
	if block := target.Parent; target.IsMarker() && target.Value != value.Value {
		block.Become(&tree.Node{Kind: tree.Table, Form: block.Form}) // The old component's parameters must not leak in.
		block.Add(target)
	}
	target.Replace(value)
	target.IsDefault = false // It may lie in a default table.
}

// find returns the node that the assignment sets, and its type if it is in a block's parameters.
// Where that node is new, attach puts it in the tree.
func (a Assignment) find(root *tree.Node, set *catalog.Set, origin tree.Origin) (n *tree.Node, t *catalog.Type, attach func(), _ *diag.Problem) {
	n, attach = root, func() {}
	detached, namedLater := false, false
	for i, segment := range a.Path {
		if entry := set.EntryOf(n); entry != nil {
			t = entry.Params
		}
		// The parameters of a block that a reference names are not known yet. A wrong one is found when it is checked.
		if marker := n.Marker(); marker != nil {
			namedLater = expr.HasReference(marker.Text())
		}
		parent, child := n, n.Child(segment)
		if child == nil {
			appends := n.Kind == tree.Array && a.Adds && segment == strconv.Itoa(len(n.Items))
			if !appends && (n.Kind != tree.Table || !a.Adds && !namedLater && t.Child(segment) == nil) {
				return nil, nil, nil, a.refuse(n, t, i, origin)
			}
			child = newChild(n, t, segment, origin)
			if detached {
				n.Add(child)
			} else {
				attach, detached = func() { parent.Add(child) }, true
			}
		}
		n, t = child, t.Child(segment)
	}
	return n, t, attach, nil
}

func newChild(parent *tree.Node, t *catalog.Type, key string, origin tree.Origin) *tree.Node {
	if t != nil {
		if f := t.Target().Field(key); f != nil && f.Default != nil && f.Default.IsContainer() {
			return f.StandIn(parent)
		}
	}
	if parent.Kind == tree.Array {
		key = ""
	}
	return &tree.Node{Kind: tree.Table, Key: key, Form: tree.Header, Parent: parent, Origin: origin}
}

// refuse explains why segment i of the path is not in n.
func (a Assignment) refuse(n *tree.Node, t *catalog.Type, i int, origin tree.Origin) *diag.Problem {
	path := tree.FormatPath(a.Path)
	problem := diag.In(origin.Source, origin.Key, diag.BadOverride, "cannot override %s: %s has no %s", path, n.Label(), tree.FormatKey(a.Path[i]))
	switch {
	case isReference(n):
		return problem.WithHint(fmt.Sprintf("%s is the reference %s; override the key that it leads to", n.Path(), n.Describe()))
	case n.Kind != tree.Table:
		return problem.WithHint(fmt.Sprintf("%s is %s", n.Path(), n.Describe()))
	}
	keys := n.Keys()
	if t != nil {
		keys = append(keys, t.Target().Keys()...)
	}
	if nearest, ok := suggest.Nearest(a.Path[i], keys); ok {
		problem.Hint = fmt.Sprintf("did you mean %s? ", tree.FormatPath(slices.Concat(a.Path[:i], []string{nearest}, a.Path[i+1:])))
	}
	problem.Hint += fmt.Sprintf("+%s=... adds a key", path)
	return problem
}

func isReference(n *tree.Node) bool {
	template, err := expr.Parse(n.Text())
	return err == nil && template.IsWhole()
}

// wantsText reports whether a bare value is text even where it is also TOML, as the commit 12e34 is.
func wantsText(replaced *tree.Node, wanted *catalog.Type) bool {
	if wanted != nil && wanted.Target().Kind != catalog.Any {
		return wanted.IsTextual()
	}
	return replaced.Kind == tree.String && !isReference(replaced)
}

func (l *Loader) overrideValue(origin tree.Origin, asText bool) *tree.Node {
	text := origin.Source.Slice(origin.Value)
	value, problem := tomlread.Value(origin.Source, int(origin.Value.Start))
	switch {
	case text == "null":
		value = &tree.Node{Kind: tree.String, Value: "${null}"}
	case problem != nil && problem.Code == diag.Limit:
		l.Problems.Add(problem)
		return nil
	case problem != nil || asText && value.Kind != tree.String:
		if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
			text = text[1:last]
		}
		value = &tree.Node{Kind: tree.String, Value: text}
	}
	value.Origin = origin
	if bases := l.expand(value); bases != nil {
		value = l.merge(bases, value, value)
	}
	if l.tooLarge {
		return nil
	}
	return value.Clone()
}
