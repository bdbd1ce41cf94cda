package plainschema_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/syntax/diag"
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

func TestEveryViolationLandsOnTheLineOfItsKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const defs = `"$defs": {"tree": {"properties": {"a": {"$ref": "#/$defs/tree"}}, "maximum": 1}}`
	for range 300 {
		part := randomSchema(random, 3)
		schema := compile(t, filesOf("s.json", `{`+defs+`, "properties": {"x": `+part+`}}`), "s.json")
		opposite := compile(t, filesOf("s.json", `{`+defs+`, "properties": {"x": {"not": `+part+`}}}`), "s.json")
		for _, value := range tomlValues {
			text := "before = 1\nx = " + value + "\nafter = 1"
			problems := check(t, schema, text)
			// A value breaks either a part or its opposite, so no error of the library can get lost unnoticed.
			require.NotEqual(t, len(problems) == 0, len(check(t, opposite, text)) == 0, "%s against %s", value, part)
			require.Equal(t, show(problems), show(check(t, schema, text)), "%s against %s", value, part)
			for _, problem := range problems {
				require.Regexp(t, `^2 [a-z-]+: (the key )?x`, show(diag.List{problem}), "%s against %s", value, part)
				require.NotContains(t, problem.Message, "does not fit the schema", "%s against %s", value, part)
			}
		}
	}
}
