package plainschema_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
)

// keywordForms are keywords with their values. Each S stands for a further schema, and each N for a small number.
var keywordForms = []string{
	`"type": "integer"`, `"type": "number"`, `"type": ["string", "null"]`, `"type": "object"`, `"type": "array"`, `"type": "boolean"`,
	`"const": N`, `"const": [1, 2]`, `"const": {"a": 1}`, `"enum": [N, "a", true, null]`,
	`"minimum": N`, `"maximum": N`, `"exclusiveMinimum": N`, `"exclusiveMaximum": N`, `"multipleOf": 2`, `"multipleOf": 0.1`,
	`"minLength": N`, `"maxLength": N`, `"pattern": "^a"`, `"minItems": N`, `"maxItems": N`, `"uniqueItems": true`,
	`"items": S`, `"prefixItems": [S, S]`, `"unevaluatedItems": S`, `"contains": S`, `"minContains": N, "maxContains": N, "contains": S`,
	`"properties": {"a": S, "b": S}`, `"patternProperties": {"^a": S}`, `"additionalProperties": S`, `"unevaluatedProperties": S`,
	`"required": ["a"]`, `"propertyNames": S`, `"minProperties": N`, `"maxProperties": N`,
	`"dependentRequired": {"a": ["b"]}`, `"dependentSchemas": {"a": S}`,
	`"allOf": [S, S]`, `"anyOf": [S, S]`, `"oneOf": [S, S, S]`, `"not": S`, `"if": S, "then": S, "else": S`, `"$ref": "#/$defs/tree"`,
}

var tomlValues = []string{
	"0", "1", "2", "2.0", "0.3", "-1.25", "true", "''", "'a'", "'éb'", "'abc'",
	"[]", "[1]", "[1, 2]", "[1, 1.0]", "[1, '1', true]", "[[1], [1], 'a']", "[{a = 1, b = 2}, {b = 2, a = 1}]",
	"{}", "{a = 1}", "{b = 'a'}", "{a = 2, b = [1]}", "{ab = 0, c = true}", "{a = {a = 1}, b = {}, c = 1}",
}

func randomSchema(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(6) == 0 {
		return []string{"true", "false", `{"type": "integer"}`}[random.IntN(3)]
	}
	var keywords []string
	for range 1 + random.IntN(4) {
		keywords = append(keywords, keywordForms[random.IntN(len(keywordForms))])
	}
	var schema strings.Builder
	for word := range strings.FieldsSeq(strings.NewReplacer("[", "[ ", "]", " ]", "}", " }", ",", " ,").Replace(strings.Join(keywords, ", "))) {
		switch word {
		case "S":
			word = randomSchema(random, depth-1)
		case "N":
			word = []string{"0", "1", "2"}[random.IntN(3)]
		}
		schema.WriteString(word)
	}
	return "{" + schema.String() + "}"
}

func TestVerdictsAgreeWithALibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		text := `{"$defs": {"tree": {"properties": {"a": {"$ref": "#/$defs/tree"}}, "maximum": 1}}, "properties": {"x": ` + randomSchema(random, 3) + "}}"
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		require.NoError(t, err)
		compiler := jsonschema.NewCompiler()
		require.NoError(t, compiler.AddResource("s.json", document))
		theirs, err := compiler.Compile("s.json")
		require.NoError(t, err)
		ours := compile(t, filesOf("s.json", text), "s.json")
		for _, value := range tomlValues {
			var table map[string]any
			require.NoError(t, toml.Unmarshal([]byte("x = "+value), &table))
			encoded, err := json.Marshal(table)
			require.NoError(t, err)
			instance, err := jsonschema.UnmarshalJSON(strings.NewReader(string(encoded)))
			require.NoError(t, err)
			require.Equal(t, theirs.Validate(instance) == nil, len(check(t, ours, "x = "+value)) == 0, "%s against %s", value, text)
		}
	}
}
