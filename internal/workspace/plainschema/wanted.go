package plainschema

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// types has TOML's name and a plain value for each type of JSON Schema, but for null, which a TOML file cannot hold.
var types = map[string]struct{ words, value string }{
	"boolean": {"a boolean", "false"},
	"integer": {"an integer", "1"},
	"number":  {"a number", "1.0"},
	"string":  {"a string", `""`},
	"array":   {"an array", "[]"},
	"object":  {"a table", "{}"},
}

// target follows a part that stands for another one. Pydantic 1 wraps such a reference in an allOf.
func target(part *jsonschema.Schema) *jsonschema.Schema {
	for range tree.MaxChain {
		switch {
		case part.Types != nil || part.Properties != nil || part.Const != nil || part.Enum != nil:
			return part
		case part.Ref != nil && part.Ref.Location == "": // limitWork has put this between the two.
			part = part.Ref.Extensions[0].(remembered).target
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

// choicesOf returns the values that a part lists, or nil.
func choicesOf(part *jsonschema.Schema) []any {
	if part == nil {
		return nil
	}
	switch part = target(part); {
	case part.Const != nil:
		return []any{*part.Const}
	case part.Enum != nil:
		return part.Enum.Values
	}
	return nil
}

// offers describes each thing that a part or the members of its union take, and has TOML for one value of each.
func offers(part *jsonschema.Schema) (wanted, values []string) {
	if part == nil {
		return nil, nil
	}
	part = target(part)
	for _, member := range slices.Concat([]*jsonschema.Schema{part}, part.AnyOf, part.OneOf) {
		if choices := spellAll(choicesOf(member)); choices != nil {
			wanted, values = append(wanted, choices...), append(values, choices...)
		} else if names := target(member).Types; names != nil {
			for _, name := range names.ToStrings() {
				if known, ok := types[name]; ok {
					wanted, values = append(wanted, known.words), append(values, known.value)
				}
			}
		}
		if member == part && wanted != nil {
			break
		}
	}
	return wanted, values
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

// alternatives joins what is wanted. Nothing is wanted where the schema takes only null.
func alternatives(wanted []string) string {
	if len(wanted) == 0 {
		return "left out"
	}
	return wording.List(unique(wanted), "or")
}

// unique drops repeats in linear time, also among values of JSON, which Go cannot all compare.
func unique[T any](values []T) []T {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool {
		text := fmt.Sprintf("%T %[1]v", value)
		isRepeat := seen[text]
		seen[text] = true
		return isRepeat
	})
}
