package plainschema

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"

	"github.com/regimen/regimen/internal/wording"
)

// part is a schema or a subschema. Most of its fields are named after their keywords.
type part struct {
	// isFalse marks the schema that nothing fits.
	isFalse     bool
	description string
	types       []string
	// choices has the values of const and those of enum, each as one list.
	choices [][]any
	bounds  []bound
	// counts has the keywords that limit a length, such as minItems.
	counts  map[string]int
	pattern *regexp.Regexp

	properties map[string]*part
	patterns   []patternProperty
	required   []string
	// needs has the keys that a key needs beside it, and dependents has the schema that a key lays on its table.
	needs                                       map[string][]string
	dependents                                  map[string]*part
	additional, unevaluatedProperties, keyNames *part

	prefixItems                       []*part
	items, unevaluatedItems, contains *part
	uniqueItems                       bool

	allOf, anyOf, oneOf                  []*part
	ref, not, condition, then, otherwise *part
}

// bound is a keyword that compares a number, such as minimum.
type bound struct {
	keyword string
	limit   *big.Rat
}

// patternProperty is the schema of the keys that match a pattern.
type patternProperty struct {
	pattern *regexp.Regexp
	schema  *part
}

// readKeyword compiles one keyword into p. As JSON Schema prescribes, it passes over annotations and unknown keywords.
func (c *compiler) readKeyword(p *part, keyword string, at place) {
	subschemas := map[string]**part{
		"additionalProperties": &p.additional, "unevaluatedProperties": &p.unevaluatedProperties, "propertyNames": &p.keyNames,
		"unevaluatedItems": &p.unevaluatedItems, "contains": &p.contains,
		"not": &p.not, "if": &p.condition, "then": &p.then, "else": &p.otherwise,
	}
	lists := map[string]*[]*part{"allOf": &p.allOf, "anyOf": &p.anyOf, "oneOf": &p.oneOf, "prefixItems": &p.prefixItems}
	switch {
	case subschemas[keyword] != nil:
		*subschemas[keyword] = c.part(at)
	case lists[keyword] != nil:
		*lists[keyword] = c.list(at)
	default:
		c.readCoreKeyword(p, keyword, at)
		c.readValueKeyword(p, keyword, at)
		c.readContainerKeyword(p, keyword, at)
	}
}

func (c *compiler) readCoreKeyword(p *part, keyword string, at place) {
	switch keyword {
	case "$ref":
		p.ref = c.follow(at)
	case "$schema":
		if address := expect[string](c, at, "a string"); !isKnownDraft(address) {
			c.unsupported(at, "the dialect "+wording.Quote(address))
		}
	case "$id":
		if len(at.path) > 1 && hasReference(at.parent.value) {
			c.unsupported(at, `references under an inner "$id"`)
		}
	case "$dynamicRef", "$recursiveRef":
		c.unsupported(at, wording.Quote(keyword))
	case "description":
		p.description, _ = at.value.(string)
	}
}

func (c *compiler) readValueKeyword(p *part, keyword string, at place) {
	switch keyword {
	case "type":
		p.types = c.types(at)
	case "const":
		p.choices = append(p.choices, []any{at.value})
	case "enum":
		p.choices = append(p.choices, expect[[]any](c, at, "an array"))
	case "pattern":
		p.pattern = c.pattern(at, expect[string](c, at, "a string"))
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		switch limit := exactNumber(at.value); {
		case limit == nil:
			c.invalid(at, "be a number")
		case keyword == "multipleOf" && limit.Sign() <= 0:
			c.invalid(at, "be greater than 0")
		default:
			p.bounds = append(p.bounds, bound{keyword, limit})
		}
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		count := exactNumber(at.value)
		if count == nil || !count.IsInt() || count.Sign() < 0 || !count.Num().IsInt64() {
			c.invalid(at, "be an integer that is at least 0")
			return
		}
		p.counts[keyword] = int(count.Num().Int64())
	}
}

func (c *compiler) readContainerKeyword(p *part, keyword string, at place) {
	switch keyword {
	case "properties":
		p.properties = map[string]*part{}
		for _, member := range c.members(at) {
			p.properties[member.key()] = c.part(member)
		}
	case "patternProperties":
		for _, member := range c.members(at) {
			// Here a pattern decides which keys are known, so it cannot go unchecked.
			if looksAround(member.key()) {
				c.unsupported(member, "a pattern of keys that looks ahead or behind")
			}
			p.patterns = append(p.patterns, patternProperty{c.pattern(member, member.key()), c.part(member)})
		}
	case "required":
		p.required = c.strings(at)
	case "dependentRequired", "dependentSchemas", "dependencies":
		c.readDependencies(p, at)
	case "uniqueItems":
		p.uniqueItems = expect[bool](c, at, "a boolean")
	case "items":
		if _, isTuple := at.value.([]any); !isTuple {
			p.items = c.part(at)
			return
		}
		// This is how drafts before 2020-12 spell prefixItems.
		p.prefixItems = c.list(at)
		if rest := at.parent.child("additionalItems"); rest.value != nil {
			p.items = c.part(rest)
		}
	}
}

func (c *compiler) readDependencies(p *part, at place) {
	if p.dependents == nil {
		p.dependents = map[string]*part{}
	}
	for _, member := range c.members(at) {
		if _, listsKeys := member.value.([]any); listsKeys {
			p.needs[member.key()] = c.strings(member)
		} else {
			p.dependents[member.key()] = c.part(member)
		}
	}
}

// expect returns the value at a place, and reports it if it is not of the wanted type.
func expect[T any](c *compiler, at place, wanted string) T {
	value, ok := at.value.(T)
	if !ok {
		c.invalid(at, "be "+wanted)
	}
	return value
}

func (c *compiler) members(at place) []place {
	if expect[map[string]any](c, at, "an object") == nil {
		return nil
	}
	return at.children()
}

func (c *compiler) list(at place) (parts []*part) {
	if items, _ := at.value.([]any); len(items) == 0 {
		c.invalid(at, "be an array of one or more schemas")
		return nil
	}
	for _, item := range at.children() {
		parts = append(parts, c.part(item))
	}
	return parts
}

func (c *compiler) strings(at place) (texts []string) {
	if expect[[]any](c, at, "an array of strings") == nil {
		return nil
	}
	for _, item := range at.children() {
		texts = append(texts, expect[string](c, item, "a string"))
	}
	return texts
}

func (c *compiler) types(at place) []string {
	var names []string
	if name, isOne := at.value.(string); isOne {
		names = []string{name}
	} else {
		names = c.strings(at)
	}
	if slices.ContainsFunc(names, func(name string) bool { return typeWords[name] == "" && name != "null" }) {
		c.invalid(at, "name types of JSON Schema, such as \"integer\"")
	}
	return names
}

// exactNumber returns nil for a JSON value that is no number.
func exactNumber(value any) *big.Rat {
	text, _ := value.(json.Number)
	number, _ := new(big.Rat).SetString(string(text))
	return number
}

func hasReference(value any) bool {
	encoded, err := json.Marshal(value)
	return err == nil && regexp.MustCompile(`"\$ref":`).Match(encoded)
}
