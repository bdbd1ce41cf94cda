package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// suggestions returns the schema from which Taplo's language server takes its completions and hovers.
//
// That server does not look inside "if", "then" or "else", and it takes every branch of an "anyOf" whatever the
// table holds. So it cannot be told which component a block is. Instead every table gets all the markers and
// the parameters of all components, and a parameter's description names the components that take it.
//
// When the server completes a value, it also offers the values of all "properties" that could lie below it.
// So "properties" has only the keys, and their values are under "patternProperties", which it does not list.
func suggestions(set *catalog.Set) object {
	keys := object{tree.ExtendsKey: keyAlone(extendsDoc)}
	values := object{"^[^@]": ref("suggestions")}
	for _, registry := range set.RegistryNames() {
		keys["@"+registry] = keyAlone(set.Registry(registry).Doc)
		var names, descriptions []string
		for _, e := range set.EntriesIn(registry) {
			names = append(names, e.Name)
			descriptions = append(descriptions, describeEntry(e))
		}
		if len(names) > 0 {
			values[exactly("@"+registry)] = object{"enum": names, "x-taplo": object{"docs": object{"enumValues": descriptions}}}
		}
	}
	for key, p := range parametersByKey(set) {
		keys[key] = keyAlone(p.description())
		if len(p.values) > 0 {
			values[exactly(key)] = object{"enum": p.values}
		}
	}
	return object{"properties": keys, "patternProperties": values, "items": ref("suggestions")}
}

// keyAlone describes a key. Its type is one for which the server offers no value.
func keyAlone(description string) object { return object{"description": description, "type": "null"} }

func exactly(key string) string { return "^" + regexp.QuoteMeta(key) + "$" }

// parameter is what one key means in all the components that take it.
type parameter struct {
	meanings   []string            // the distinct descriptions
	components map[string][]string // the components that have each meaning
	values     []any               // the values to offer, where a component allows only a few
}

func parametersByKey(set *catalog.Set) map[string]*parameter {
	parameters := map[string]*parameter{}
	for _, e := range set.Entries() {
		for _, f := range e.Params.Fields {
			if parameters[f.Key] == nil {
				parameters[f.Key] = &parameter{components: map[string][]string{}}
			}
			parameters[f.Key].add(e, f)
		}
	}
	return parameters
}

func (p *parameter) add(e *catalog.Entry, f *catalog.Field) {
	meaning := describeField(f, e.Params)
	if p.components[meaning] == nil {
		p.meanings = append(p.meanings, meaning)
	}
	p.components[meaning] = append(p.components[meaning], "`"+e.Name+"`")
	for _, value := range allowedValues(f) {
		if !slices.Contains(p.values, value) {
			p.values = append(p.values, value)
		}
	}
}

// description has a paragraph of Markdown for each meaning.
func (p *parameter) description() string {
	var paragraphs []string
	for _, meaning := range p.meanings {
		paragraphs = append(paragraphs, strings.Join(p.components[meaning], ", ")+": "+meaning)
	}
	return strings.Join(paragraphs, "\n\n")
}

// allowedValues returns the values of a parameter that allows only a few, and otherwise nil.
func allowedValues(f *catalog.Field) []any {
	t := f.Type.Target()
	if t.Kind == catalog.Bool {
		return []any{true, false}
	}
	constraints := object{}
	constrain(constraints, t, f.Rules)
	values, _ := constraints["enum"].([]any)
	return values
}
