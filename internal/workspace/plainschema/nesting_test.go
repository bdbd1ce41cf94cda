package plainschema_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// doubling returns the keywords of a schema in which 2^60 routes lead from the key a to the type integer.
// Each N in the form of a level stands for a reference to the next level.
func doubling(form string) string {
	var levels strings.Builder
	for i := range 60 {
		next := fmt.Sprintf(`{"$ref": "#/$defs/%d"}`, i+1)
		fmt.Fprintf(&levels, `"%d": %s, `, i, strings.ReplaceAll(form, "N", next))
	}
	return `"properties": {"a": {"$ref": "#/$defs/0"}}, "$defs": {` + levels.String() + `"60": {"type": "integer"}}`
}

func TestNestedUnionsAreAnsweredOrRefused(t *testing.T) {
	const (
		answer  = "1 wrong-type: a must be an integer, but is true"
		refusal = "1 limit: the top level cannot be checked, since the schema has too many ways to match it " +
			`(nest fewer of "anyOf", "oneOf" and "allOf" in the schema)`
	)
	for _, c := range []struct{ keywords, text, want string }{
		{doubling(`{"anyOf": [N, N]}`), "a = true", answer},
		{doubling(`{"anyOf": [N, N]}`), "a = 1", ""},
		{doubling(`{"oneOf": [N, N]}`), "a = true", answer},
		{doubling(`{"allOf": [N, N]}`), "a = true", answer},
		{doubling(`{"allOf": [N, N]}`), "a = 1", ""},
		{doubling(`{"anyOf": [{"allOf": [N, N]}, {"oneOf": [N, N]}]}`), "a = true", answer},
		{doubling(`{"if": N, "else": N}`), "a = true", answer},
		{doubling(`{"anyOf": [N, N]}`) + `, "unevaluatedProperties": false`, "a = true", refusal},
		{doubling(`{"anyOf": [N, N]}`) + `, "unevaluatedProperties": false`, "a = 1", ""},
	} {
		schema := compile(t, filesOf("s.json", "{"+c.keywords+"}"), "s.json")
		assert.Equal(t, c.want, show(check(t, schema, c.text)), c.keywords[:150])
		assert.Empty(t, show(check(t, schema, "")), "a refusal does not outlast its file")
	}
}

// layers returns a schema such as pydantic writes for a tagged union of 30 classes that can hold each other.
func layers(union string) string {
	var members, classes []string
	for i := range 30 {
		members = append(members, fmt.Sprintf(`{"$ref": "#/$defs/Layer%d"}`, i))
	}
	layer := fmt.Sprintf(`{%q: [%s]}`, union, strings.Join(members, ", "))
	for i := range members {
		classes = append(classes, fmt.Sprintf(`"Layer%d": {"type": "object", "additionalProperties": false, "properties":
			{"type": {"const": "t%[1]d"}, "width": {"type": "integer"}, "inner": {"items": %s}}}`, i, layer))
	}
	return fmt.Sprintf(`{"properties": {"inner": {"items": %s}}, "$defs": {%s}}`, layer, strings.Join(classes, ", "))
}

func TestARecursiveUnionIsAnsweredForDeepAndLongFiles(t *testing.T) {
	var deep string
	for depth := range 20 {
		deep += "[[inner" + strings.Repeat(".inner", depth) + "]]\ntype = 't7'\n"
	}
	long := strings.Repeat("[[inner]]\ntype = 't29'\nwidth = 1\n", 1000)
	for _, union := range []string{"anyOf", "oneOf"} {
		schema := compile(t, filesOf("s.json", layers(union)), "s.json")
		var checks sync.WaitGroup
		checks.Go(func() { assert.Empty(t, show(check(t, schema, deep))) })
		checks.Go(func() { assert.Empty(t, show(check(t, schema, long))) })
		checks.Go(func() {
			assert.Regexp(t, `^41 unknown-parameter: \S+ is not a known key \(did you mean width\?\)$`,
				show(check(t, schema, deep+"widht = 1")))
		})
		checks.Wait()
	}
}
