// Package schema describes a set of components as a JSON Schema, for editors.
//
// The schema requires no key, since an editor cannot know what a file inherits.
package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

type object = map[string]any

const referencePattern = `\$\{`

func ref(name string) object { return object{"$ref": "#/definitions/" + name} }

// choose is if-then-else, whose errors validators explain better than those of anyOf.
func choose(condition, then, otherwise any) object {
	return object{"if": condition, "then": then, "else": otherwise}
}

func hasKey(key string) object { return object{"type": "object", "required": []string{key}} }

// Of returns a draft 7 schema of any config that uses set.
func Of(set *catalog.Set) map[string]any {
	g := generator{set: set, definitions: object{
		"reference": object{"type": "string", "pattern": referencePattern, "description": "A reference, such as ${training.steps}."},
		"extends": object{
			"type": []string{"string", "array"}, "items": object{"type": "string"},
			"description": "The file, or files, that this table starts from.",
		},
	}, structs: map[*catalog.Type]string{}}
	// Each table takes one branch, so validation takes time in step with the file.
	markers := object{tree.ExtendsKey: ref("extends")}
	value := object{"properties": markers, "additionalProperties": ref("value"), "items": ref("value")}
	for _, name := range slices.Backward(set.RegistryNames()) {
		markers["@"+name] = g.registry(name)
		value = choose(hasKey("@"+name), ref("registry."+name), value)
	}
	g.definitions["value"] = value
	return object{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "regimen config",
		"allOf": []any{ref("value")}, "definitions": g.definitions,
	}
}

type generator struct {
	set         *catalog.Set
	definitions object
	structs     map[*catalog.Type]string
}

// registry defines the blocks of one registry, and returns the schema of their "@" key.
func (g *generator) registry(name string) object {
	key := "@" + name
	names, branches := []string{}, []any{}
	for _, e := range g.set.Entries() {
		if e.Registry.Name != name {
			continue
		}
		id := name + "." + e.Name
		block := g.table(e.Params, false)
		block["title"], block["description"] = e.Name, e.Doc
		if e.ReplacedBy != "" {
			block["description"] = fmt.Sprintf("Deprecated: use %s. %s", e.ReplacedBy, e.Doc)
		}
		block["properties"].(object)[key] = object{"description": block["description"]}
		g.definitions["block."+id] = block
		names = append(names, e.Name)
		branches = append(branches, object{"if": object{"properties": object{key: object{"const": e.Name}}}, "then": ref("block." + id)})
	}
	marker := object{"description": g.set.Registry(name).Doc, "anyOf": []any{ref("reference")}}
	definition := object{"properties": object{key: marker}}
	if len(names) > 0 {
		marker["anyOf"], definition["allOf"] = []any{object{"enum": names}, ref("reference")}, branches
	}
	g.definitions["registry."+name] = definition
	return marker
}

func (g *generator) table(t *catalog.Type, open bool) object {
	properties := object{tree.ExtendsKey: ref("extends")}
	for _, f := range t.Fields {
		property := g.value(f.Type, f.Rules, f.Open)
		description := f.Doc
		if summary := f.Summary(t); summary != "" {
			description += fmt.Sprintf(" (%s)", summary)
		}
		property["description"] = strings.TrimSpace(description)
		if f.Default != nil {
			property["default"] = plain(f.Default)
		}
		properties[f.Key] = property
	}
	table := object{"type": "object", "properties": properties, "additionalProperties": false}
	if open || t.Open {
		table["additionalProperties"] = ref("value")
	}
	return table
}

// value returns the schema of a value of type t, or of a reference in its place.
func (g *generator) value(t *catalog.Type, rules *catalog.Rules, open bool) object {
	t = t.Target()
	var items *catalog.Rules
	if rules != nil {
		items = rules.Items
	}
	schema := object{"type": jsonTypes[t.Kind]}
	switch {
	case t.Kind == catalog.Any, t.Elem == t:
		return object{"allOf": []any{ref("value")}}
	case t.Kind == catalog.Component:
		return g.component(t, rules)
	case t.Kind == catalog.Struct:
		schema = g.nested(t, open)
	case t.Kind == catalog.List:
		schema["items"] = g.value(t.Elem, items, open)
	case t.Kind == catalog.Map:
		schema["properties"], schema["additionalProperties"] = object{tree.ExtendsKey: ref("extends")}, g.value(t.Elem, items, open)
	}
	if constrain(schema, t, rules); schema["enum"] != nil || schema["type"] == "string" || t.Kind == catalog.Struct {
		return object{"anyOf": []any{schema, ref("reference")}}
	}
	// Each keyword applies to one type only, so the two can share a schema, and an error names the keyword that failed.
	schema["type"], schema["pattern"] = []any{schema["type"], "string"}, referencePattern
	return schema
}

var jsonTypes = map[catalog.Kind]string{
	catalog.Bool: "boolean", catalog.Int: "integer", catalog.Float: "number", catalog.String: "string", catalog.Duration: "string",
	catalog.Time: "string", catalog.Text: "string", catalog.Path: "string", catalog.List: "array", catalog.Map: "object",
}

// nested defines a struct once, since it may contain itself.
func (g *generator) nested(t *catalog.Type, open bool) object {
	if open {
		return object{"type": "object", "allOf": []any{ref("value")}}
	}
	if g.structs[t] == "" {
		g.structs[t] = fmt.Sprint("table.", len(g.structs))
		g.definitions[g.structs[t]] = g.table(t, false)
	}
	return object{"allOf": []any{ref(g.structs[t])}}
}

// component allows a table with no "@" key, which may be adjusting an inherited block.
func (g *generator) component(t *catalog.Type, rules *catalog.Rules) object {
	block := []any{ref("value")}
	for _, name := range g.set.RegistryNames() {
		if !t.Accepts(g.set.Registry(name)) {
			block = append(block, object{"not": hasKey("@" + name)})
		}
	}
	other := []any{ref("reference")}
	if _, field := g.set.Shorthand(t); field != nil {
		other = append(other, constrain(object{"type": "number"}, field.Type, rules))
	}
	return choose(object{"type": "object"}, object{"allOf": block}, object{"anyOf": other})
}

var numberKeywords = map[string]string{
	"gte": "minimum", "min": "minimum", "gt": "exclusiveMinimum", "lte": "maximum", "max": "maximum", "lt": "exclusiveMaximum", "eq": "const",
}

var lengthNouns = map[catalog.Kind]string{catalog.String: "Length", catalog.List: "Items"}

// constrain adds the rules that a schema can state.
func constrain(schema object, t *catalog.Type, rules *catalog.Rules) object {
	if rules == nil || rules.OmitEmpty {
		return schema
	}
	for _, rule := range rules.Own {
		bound, isNumber := tree.ParseNumber(rule.Param)
		length, _ := bound.(int64)
		noun := lengthNouns[t.Kind]
		switch keyword := numberKeywords[rule.Name]; {
		case rule.Choices() != nil:
			schema["enum"] = choices(rule, t)
		case rule.Tag == "whole":
			schema["type"] = "integer"
		case !isNumber:
		case keyword != "" && (t.Kind == catalog.Int || t.Kind == catalog.Float):
			schema[keyword] = bound
		case noun == "":
		case rule.Name == "len":
			schema["min"+noun], schema["max"+noun] = length, length
		case keyword == "minimum", keyword == "maximum":
			schema[keyword[:len("min")]+noun] = length
		}
	}
	return schema
}

func choices(rule catalog.Rule, t *catalog.Type) (values []any) {
	for _, choice := range rule.Choices() {
		if i, err := strconv.ParseInt(choice, 10, 64); err == nil && t.Kind == catalog.Int {
			values = append(values, i)
		} else {
			values = append(values, choice)
		}
	}
	return values
}

// plain returns n as values that JSON can hold.
func plain(n *tree.Node) any {
	switch text := tree.ScalarText(n.Value); {
	case n.Kind == tree.Array:
		items := []any{}
		for _, item := range n.Items {
			items = append(items, plain(item))
		}
		return items
	case n.Kind == tree.Table:
		table := object{}
		for _, item := range n.Items {
			table[item.Key] = plain(item)
		}
		return table
	case n.Kind == tree.Time, n.Kind == tree.Float && strings.Contains(text, "n"): // inf and nan
		return text
	}
	return n.Value
}
