// Package schema describes a set of components as a JSON Schema, for editors.
//
// A config may have a block under any key. A block is a table with a marker, which is a key such as
// "@schedules" whose value names a component. So the schema does not list a config's keys. It is made
// of these definitions, which refer to each other:
//
//	value                   anything; a table with a marker goes on to its registry
//	registry.REGISTRY       a block of that registry; the marker's value chooses the component
//	block.REGISTRY.NAME     the parameters of one component
//	table.N                 a struct among those parameters
//	reference               a string with "${" in it, which can stand for any value
//	extends                 the value of "@extends"
//	suggestions             what an editor offers in any table; it has no say in what is valid
//
// The schema requires no key, since an editor cannot know what a file inherits.
package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

type object = map[string]any

const (
	referencePattern = `\$\{`
	extendsDoc       = "The file, or files, that this table starts from. With { only = ... }, it drops what it would inherit."
)

// ref returns a schema that stands for one of the definitions.
func ref(name string) object { return object{"$ref": "#/definitions/" + name} }

// choose is if-then-else, whose errors validators explain better than those of anyOf.
func choose(condition, then, otherwise any) object {
	return object{"if": condition, "then": then, "else": otherwise}
}

func hasKey(key string) object { return object{"type": "object", "required": []string{key}} }

// Of returns a draft 7 schema of any config that uses set.
func Of(set *catalog.Set) map[string]any {
	g := generator{set: set, definitions: object{}, structs: map[*catalog.Type]string{}}
	g.definitions["reference"] = object{
		"type":        "string",
		"pattern":     referencePattern,
		"description": "A reference, such as ${training.steps}.",
	}
	files := object{"type": []string{"string", "array"}, "items": object{"type": "string"}}
	g.definitions["extends"] = object{
		"type":                 []string{"string", "array", "object"},
		"items":                files["items"],
		"properties":           object{"only": files},
		"required":             []string{"only"},
		"additionalProperties": false,
		"description":          extendsDoc,
	}
	// Each table takes one branch, so validation takes time in step with the file.
	markers := object{tree.ExtendsKey: ref("extends")}
	value := object{"properties": markers, "additionalProperties": ref("value"), "items": ref("value")}
	for _, name := range slices.Backward(set.RegistryNames()) {
		markers["@"+name] = g.registry(name)
		value = choose(hasKey("@"+name), ref("registry."+name), value)
	}
	g.definitions["value"] = value
	g.definitions["suggestions"] = suggestions(set)
	return object{
		"$schema":     "http://json-schema.org/draft-07/schema#",
		"title":       "regimen config",
		"allOf":       []any{ref("value")},
		"anyOf":       []any{true, ref("suggestions")}, // A validator stops at true, and an editor reads on.
		"definitions": g.definitions,
	}
}

// generator collects the definitions of one schema.
type generator struct {
	set         *catalog.Set
	definitions object
	structs     map[*catalog.Type]string // the name of each struct's definition
}

// registry defines the blocks of one registry, and returns the schema of their marker.
func (g *generator) registry(name string) object {
	key := "@" + name
	var names []string
	var branches []any
	for _, e := range g.set.EntriesIn(name) {
		description := describeEntry(e)
		block, properties := g.table(e.Params)
		block["title"] = e.Name
		block["description"] = description
		properties[key] = object{"description": description}

		id := "block." + name + "." + e.Name
		g.definitions[id] = block
		names = append(names, e.Name)
		namesThisBlock := object{"properties": object{key: object{"const": e.Name}}}
		branches = append(branches, object{"if": namesThisBlock, "then": ref(id)})
	}
	marker := object{"description": g.set.Registry(name).Doc, "anyOf": []any{ref("reference")}}
	definition := object{"properties": object{key: marker}}
	if len(names) > 0 {
		marker["anyOf"] = []any{object{"enum": names}, ref("reference")}
		definition["allOf"] = branches
	}
	g.definitions["registry."+name] = definition
	return marker
}

func describeEntry(e *catalog.Entry) string {
	if e.ReplacedBy != "" {
		return fmt.Sprintf("Deprecated: use %s. %s", e.ReplacedBy, e.Doc)
	}
	return e.Doc
}

func describeField(f *catalog.Field, owner *catalog.Type) string {
	description := f.Doc
	if summary := f.Summary(owner); summary != "" {
		description += fmt.Sprintf(" (%s)", summary)
	}
	return strings.TrimSpace(description)
}

// table returns the schema of a struct, and also its properties, so that the caller can add to them.
func (g *generator) table(t *catalog.Type) (table, properties object) {
	// The top of a part is the table of its group, which may be a block.
	properties = object{tree.ExtendsKey: ref("extends"), tree.GroupsKey: object{"type": "object"}}
	for _, f := range t.Fields {
		property := g.value(f.Type, f.Rules, f.Open)
		property["description"] = describeField(f, t)
		if f.Default != nil {
			property["default"] = plain(f.Default)
		}
		properties[f.Key] = property
	}
	table = object{"type": "object", "properties": properties, "additionalProperties": false}
	if t.Open {
		table["additionalProperties"] = ref("value")
	}
	if t.Others != nil {
		table["additionalProperties"] = g.value(t.Others.Type, t.Others.Rules, false)
		for _, key := range t.Given {
			properties[key] = false
		}
	}
	return table, properties
}

// value returns the schema of a value of type t, or of a reference in its place.
// With open set, a struct in the value may have keys of any name.
func (g *generator) value(t *catalog.Type, rules *catalog.Rules, open bool) object {
	t = t.Target()
	var items *catalog.Rules
	if rules != nil {
		items = rules.Items
	}
	schema := object{"type": jsonTypes[t.Kind]}
	switch {
	case t.IsUnion():
		return object{"anyOf": g.members(t)}
	case t.IsTuple():
		schema["items"] = g.members(t)
		schema["minItems"] = len(t.Members)
		schema["maxItems"] = len(t.Members)
	case t.Choices != nil:
		schema["enum"] = plain(&tree.Node{Kind: tree.Array, Items: t.Choices})
	case t.Kind == catalog.Any, t.Elem == t: // A list or a map of its own type has no end to describe.
		return object{"allOf": []any{ref("value")}}
	case t.Kind == catalog.Component:
		return g.component(t, rules)
	case t.Kind == catalog.Struct:
		schema = g.nested(t, open)
	case t.Kind == catalog.List:
		schema["items"] = g.value(t.Elem, items, open)
	case t.Kind == catalog.Map:
		schema["properties"] = object{tree.ExtendsKey: ref("extends")}
		schema["additionalProperties"] = g.value(t.Elem, items, open)
	}
	constrain(schema, t, rules)
	wouldRefuseReference := schema["enum"] != nil || schema["type"] == "string" || t.Kind == catalog.Struct
	if wouldRefuseReference {
		return object{"anyOf": []any{schema, ref("reference")}}
	}
	// No keyword so far applies to strings, and "pattern" applies to nothing else. So the value and the
	// reference can share one schema, and a validator's error then names the keyword that failed.
	schema["type"] = []any{schema["type"], "string"}
	schema["pattern"] = referencePattern
	return schema
}

// members returns the schemas of the members of a union or a tuple.
func (g *generator) members(t *catalog.Type) (schemas []any) {
	for _, member := range t.Members {
		schemas = append(schemas, g.value(member.Type, member.Rules, false))
	}
	return schemas
}

var jsonTypes = map[catalog.Kind]string{
	catalog.Bool:     "boolean",
	catalog.Int:      "integer",
	catalog.Float:    "number",
	catalog.String:   "string",
	catalog.Duration: "string",
	catalog.Time:     "string",
	catalog.Text:     "string",
	catalog.Path:     "string",
	catalog.List:     "array",
	catalog.Map:      "object",
}

// nested defines a struct once, since it may contain itself.
func (g *generator) nested(t *catalog.Type, open bool) object {
	if open {
		return object{"type": "object", "allOf": []any{ref("value")}}
	}
	if g.structs[t] == "" {
		name := fmt.Sprint("table.", len(g.structs))
		g.structs[t] = name // The name is set first, so that the struct's own fields can refer to it.
		g.definitions[name], _ = g.table(t)
	}
	return object{"allOf": []any{ref(g.structs[t])}}
}

// component returns the schema of a parameter that takes a block, or a number as shorthand for one.
// It allows a table with no marker, which may be adjusting an inherited block.
func (g *generator) component(t *catalog.Type, rules *catalog.Rules) object {
	block := []any{ref("value")}
	for _, name := range g.set.RegistryNames() {
		if !t.Accepts(g.set.Registry(name)) {
			block = append(block, object{"not": hasKey("@" + name)})
		}
	}
	other := []any{ref("reference")}
	if _, field := g.set.Shorthand(t); field != nil {
		number := object{"type": "number"}
		constrain(number, field.Type, rules)
		other = append(other, number)
	}
	return choose(object{"type": "object"}, object{"allOf": block}, object{"anyOf": other})
}

// plain returns n as values that JSON can hold.
func plain(n *tree.Node) any {
	switch n.Kind {
	case tree.Array:
		items := []any{}
		for _, item := range n.Items {
			items = append(items, plain(item))
		}
		return items
	case tree.Table:
		table := object{}
		for _, item := range n.Items {
			table[item.Key] = plain(item)
		}
		return table
	case tree.Time:
		return tree.ScalarText(n.Value)
	case tree.Float:
		if f := tree.AsFloat(n.Value); math.IsInf(f, 0) || math.IsNaN(f) {
			return tree.ScalarText(n.Value)
		}
	}
	return n.Value
}
