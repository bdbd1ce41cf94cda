package assist

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file puts components, parameters and values into words, for hovers and completions alike.

func describeExtends() (t Text) {
	t.add(code(tree.ExtendsKey), words(" names a file, or an array of files, that this table is laid over."))
	t.add(words("Tables are merged key by key. A path starts at the folder of this file."))
	return t
}

func describeRegistry(r *catalog.Registry) (t Text) {
	t.add(code("@"+r.Name), words(" names the component that this table builds."))
	t.addDoc(r.Doc)
	return t
}

func describeEntry(e *catalog.Entry) (t Text) {
	t.add(code(e.Name), words(", of "), code("@"+e.Registry.Name))
	if e.ReplacedBy != "" {
		t.add(words("Deprecated: use "), code(e.ReplacedBy), words("."))
	}
	t.addDoc(e.Doc)
	return t.then(listFields(e.Params))
}

// listFields has a short paragraph for each parameter.
func listFields(owner *catalog.Type) (t Text) {
	for _, field := range owner.Fields {
		t.add(code(field.Key), words(": "+facts(field, owner)))
	}
	return t
}

func describeField(field *catalog.Field, owner *catalog.Type) (t Text) {
	t.add(code(field.Key), words(": "+facts(field, owner)))
	t.addDoc(field.Doc)
	return t
}

// facts gives the type of a parameter, what happens if it is left out, and its range.
func facts(field *catalog.Field, owner *catalog.Type) string {
	parts := []string{field.Type.String()}
	switch {
	case field.Default != nil:
		parts = append(parts, "default "+field.Default.Inline())
	case field.Required():
		parts = append(parts, "required")
	default:
		parts = append(parts, "optional")
	}
	if summary := field.Summary(owner); summary != "" {
		parts = append(parts, summary)
	}
	return strings.Join(parts, ", ")
}

// function is one that a calculation can call.
type function struct {
	expr.FunctionDoc
	// params is nil for one of calc's own, whose arguments have no names.
	params *catalog.Type
}

// functionsOf returns the registered functions, and then calc's own.
func functionsOf(set *catalog.Set) (all []function) {
	for _, e := range set.Functions() {
		var params []string
		for _, field := range e.Params.Fields {
			if field.Required() {
				params = append(params, field.Key)
			} else {
				params = append(params, field.Key+"=…")
			}
		}
		all = append(all, function{expr.FunctionDoc{Name: e.Name, Params: strings.Join(params, ", "), Doc: e.Doc}, e.Params})
	}
	for _, doc := range expr.OwnFunctions() {
		all = append(all, function{FunctionDoc: doc})
	}
	return all
}

func (fn function) signature() string { return fn.Name + "(" + fn.Params + ")" }

func (fn function) describe() (t Text) {
	t.add(code(fn.signature()))
	t.addDoc(fn.Doc)
	if fn.params != nil {
		return t.then(listFields(fn.params))
	}
	return t
}

// spell returns a value as a config would write it, cut short if it is long. It gives a block by its name, and
// in place of whatever depends on an environment variable it gives the reference to that variable.
func spell(n *tree.Node) string {
	const mostItems = 12
	itemsLeft := mostItems
	return spellWithin(n, &itemsLeft)
}

func spellWithin(n *tree.Node, itemsLeft *int) string {
	switch {
	case n.Masked() != "":
		return wording.Brief(n.Masked())
	case n.Marker() != nil:
		return "{ " + wording.Brief(n.Marker().Key) + " = " + spellWithin(n.Marker(), itemsLeft) + ", … }"
	case n.Kind == tree.Invalid:
		return "?"
	case n.Kind == tree.Null:
		return "null"
	case !n.IsContainer():
		return n.Describe()
	}
	var items []string
	for _, item := range n.Items {
		if item.IsLost() {
			continue
		}
		if *itemsLeft == 0 {
			items = append(items, "…")
			break
		}
		*itemsLeft--
		spelt := spellWithin(item, itemsLeft)
		if n.Kind == tree.Table {
			spelt = wording.Shorten(tree.FormatKey(item.Key)) + " = " + spelt
		}
		items = append(items, spelt)
	}
	return tree.Enclose(n.Kind, items)
}

// describeValue gives the value of the key at a path, and says where it came from.
func (f File) describeValue(path []string, n *tree.Node) (t Text) {
	t.add(code(tree.FormatPath(path) + " = " + spell(n)))
	if n.Masked() != "" {
		t.add(words("The value depends on an environment variable, and is not shown."))
	}
	if n.IsDefault {
		t.add(words("It is the default, in the block at "), code(f.lineOf(n)), words("."))
		return t
	}
	origin := []piece{words("Set at "), code(f.lineOf(n))}
	if n.Ref != nil && n.Masked() == "" {
		origin = append(origin, words(" to "), code(wording.Shorten(n.Ref.Written)))
	}
	if def := n.Def(); def.IsDefault {
		origin = append(origin, words(", which leads to the default of "), code(def.Path()))
	} else if def != n {
		origin = append(origin, words(", which leads to "), code(def.Path()), words(" at "), code(f.lineOf(def)))
	}
	t.add(append(origin, words("."))...)
	return t
}

// lineOf returns "FILE:LINE" for the key of n, with a path that starts at the folder of f.
func (f File) lineOf(n *tree.Node) string {
	source := n.Origin.Source
	if source == nil || source.IsOverride {
		return n.Origin.String()
	}
	name, err := filepath.Rel(f.Source.Dir(), source.ID())
	if err != nil {
		name = source.Name
	}
	line, _ := source.Position(n.Origin.Key.Start)
	return fmt.Sprintf("%s:%d", filepath.ToSlash(name), line)
}
