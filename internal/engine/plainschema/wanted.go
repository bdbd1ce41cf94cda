package plainschema

import (
	"encoding/json"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// typeWords has TOML's name for each type of JSON Schema. Null has none, since a TOML file cannot hold it.
var typeWords = map[string]string{
	"boolean": "a boolean",
	"integer": "an integer",
	"number":  "a number",
	"string":  "a string",
	"array":   "an array",
	"object":  "a table",
}

// target follows a schema that stands for another one. Pydantic 1 wraps such a reference in an allOf.
func target(p *part) *part {
	for range tree.MaxChain {
		switch {
		case p.types != nil || p.properties != nil:
			return p
		case p.ref != nil:
			p = p.ref
		case len(p.allOf) == 1:
			p = p.allOf[0]
		default:
			return p
		}
	}
	return p
}

// choicesOf returns the values that a schema lists, or nil.
func choicesOf(p *part) []any {
	if p == nil {
		return nil
	}
	p = target(p)
	if p.choices == nil {
		return nil
	}
	return p.choices[0]
}

// wantedBy describes each thing that a schema takes, or that the members of its union take.
func wantedBy(p *part) []string {
	if p == nil {
		return nil
	}
	p = target(p)
	if wanted := wantedDirectly(p); wanted != nil {
		return wanted
	}
	var wanted []string
	for _, member := range slices.Concat(p.anyOf, p.oneOf) {
		wanted = append(wanted, wantedDirectly(target(member))...)
	}
	return wanted
}

func wantedDirectly(p *part) []string {
	if choices := choicesOf(p); choices != nil {
		return spellAll(choices)
	}
	if p.types == nil {
		return nil
	}
	var wanted []string
	for _, name := range p.types {
		if words, ok := typeWords[name]; ok {
			wanted = append(wanted, words)
		}
	}
	return wanted
}

// spellAll spells the values that a TOML file can hold.
func spellAll(values []any) []string {
	var texts []string
	for _, value := range values {
		if text, isString := value.(string); isString {
			texts = append(texts, wording.Quote(text))
		} else if encoded, err := json.Marshal(value); err == nil && value != nil {
			texts = append(texts, wording.Printable(wording.Shorten(string(encoded))))
		}
	}
	return texts
}

// alternatives joins what is wanted, without repeats. Nothing is wanted where the schema takes only null.
func alternatives(wanted []string) string {
	var unique []string
	for _, words := range wanted {
		if !slices.Contains(unique, words) {
			unique = append(unique, words)
		}
	}
	if len(unique) == 0 {
		return "left out"
	}
	return wording.List(unique, "or")
}
