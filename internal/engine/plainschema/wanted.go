package plainschema

import (
	"encoding/json"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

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
func target(part *jsonschema.Schema) *jsonschema.Schema {
	for range tree.MaxChain {
		switch {
		case part.Types != nil || part.Properties != nil:
			return part
		case part.Ref != nil:
			part = part.Ref
		case len(part.AllOf) == 1:
			part = part.AllOf[0]
		default:
			return part
		}
	}
	return part
}

// choicesOf returns the values that a schema lists, or nil.
func choicesOf(part *jsonschema.Schema) []any {
	if part == nil {
		return nil
	}
	part = target(part)
	switch {
	case part.Const != nil:
		return []any{*part.Const}
	case part.Enum != nil:
		return part.Enum.Values
	}
	return nil
}

// wantedBy describes each thing that a schema takes, or that the members of its union take.
func wantedBy(part *jsonschema.Schema) []string {
	if part == nil {
		return nil
	}
	part = target(part)
	if wanted := wantedDirectly(part); wanted != nil {
		return wanted
	}
	var wanted []string
	for _, member := range slices.Concat(part.AnyOf, part.OneOf) {
		wanted = append(wanted, wantedDirectly(target(member))...)
	}
	return wanted
}

func wantedDirectly(part *jsonschema.Schema) []string {
	if choices := choicesOf(part); choices != nil {
		return spellAll(choices)
	}
	if part.Types == nil {
		return nil
	}
	var wanted []string
	for _, name := range part.Types.ToStrings() {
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

func isTimeFormat(format string) bool {
	return format == "date-time" || format == "date" || format == "time"
}
