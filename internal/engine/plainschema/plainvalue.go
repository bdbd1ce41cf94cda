package plainschema

import "slices"

// plainValues has TOML for a value of each type of JSON Schema.
var plainValues = map[string]string{
	"boolean": "false",
	"integer": "1",
	"number":  "1.0",
	"string":  `""`,
	"array":   "[]",
	"object":  "{}",
}

// plainValue returns TOML with which a fix can add a missing key that has the schema p, or "" if p tells no type.
func plainValue(p *part) string {
	if p == nil {
		return ""
	}
	p = target(p)
	for _, member := range slices.Concat([]*part{p}, p.anyOf, p.oneOf) {
		if choices := spellAll(choicesOf(member)); len(choices) > 0 {
			return choices[0]
		}
		for _, name := range target(member).types {
			if value, ok := plainValues[name]; ok {
				return value
			}
		}
	}
	return ""
}
