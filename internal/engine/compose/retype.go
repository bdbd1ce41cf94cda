package compose

import (
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file keeps an override from turning a number or a boolean into text unnoticed.
// The text "False" is true in Python, so such a change would reverse what the user asked for.

// pythonValue reads a boolean, a number or None as Python spells it. It returns nil for any other text.
func pythonValue(text string) *tree.Node {
	value := tree.PythonValue(text)
	if value != nil && value.Kind == tree.Null {
		return nullReference()
	}
	return value
}

func nullReference() *tree.Node { return tree.NewScalar("${null}") }

// replacedKind returns the kind of the value that an override replaces. It is Invalid
// if the key is new, or if only resolving would tell. A reference to a key has that key's kind, or else its default's.
func (o *overrider) replacedKind(t target) tree.Kind {
	const mostLinks = 100 // A longer chain may be a cycle.
	if t.branch != nil && !t.node.IsDefault {
		return tree.Invalid
	}
	n := t.node
	for range mostLinks {
		template, err := expr.Parse(n)
		if err != nil || !template.IsWhole() {
			return n.Kind
		}
		key, kind := template.Foresee(o.Root)
		switch {
		case kind == tree.Null:
			return tree.Invalid
		case key == nil:
			return kind
		}
		n = key
	}
	return tree.Invalid
}

// wantsNumberOrBool reports whether the parameter's type, or else the value that is replaced, is a number or a boolean.
func (o *overrider) wantsNumberOrBool(t target) bool {
	if t.hasType() {
		return typed.TakesNumberOrBool(t.wanted)
	}
	kind := o.replacedKind(t)
	return kind == tree.Bool || kind == tree.Int || kind == tree.Float
}

// kindWords has what a message calls each kind of value that is no text, and how to write one.
var kindWords = map[tree.Kind]struct{ name, spelling string }{
	tree.Bool:  {"a boolean", "a boolean is true or false"},
	tree.Int:   {"a number", "give one number, such as 1000 or 3e-4"},
	tree.Float: {"a number", "give one number, such as 1000 or 3e-4"},
	tree.Time:  {"a date or a time", "a date is written 2024-05-27, and a time 07:32:00"},
	tree.Array: {"an array", `write an array as TOML does, with its text in quotes: ["a", "b"]`},
	tree.Table: {"a table", `write a table as TOML does: { key = "text" }`},
}

// warnOfText warns of text that replaces what was no text. Where the parameter has a type, checking reports an error instead.
func (o *overrider) warnOfText(a Assignment, t target, value *tree.Node) {
	if value.Kind != tree.String || isReference(value) || t.hasType() {
		return
	}
	kind := o.replacedKind(t)
	origin := value.Origin
	var problem *diag.Diagnostic
	switch was, wasNoText := kindWords[kind]; {
	case wasNoText:
		problem = diag.In(origin.Source, origin.Value, diag.TypeChanged, "was %s, and becomes the text %s", was.name, value.Describe())
		problem.WithHint(was.spelling).WithRelated(t.node, "the value that is replaced")
	case kind == tree.Invalid && pythonValue(origin.Source.Slice(origin.Value)) != nil:
		// Nothing tells what is wanted here, but whoever writes False without quotes seldom means text.
		problem = diag.In(origin.Source, origin.Value, diag.TypeChanged, "becomes the text %s", value.Describe())
		problem.WithHint("write true, false, null or 0.5 as TOML does; for text, add quotes")
	default:
		return
	}
	problem.Path = tree.FormatPath(a.Path)
	o.Problems.Add(problem).About(problem.Path).AsWarning()
}
