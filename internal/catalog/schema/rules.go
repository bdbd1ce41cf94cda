package schema

import (
	"strconv"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// numberKeywords maps the name of a validation rule to the keyword that bounds a number in the same way.
var numberKeywords = map[string]string{
	"gte": "minimum",
	"min": "minimum",
	"gt":  "exclusiveMinimum",
	"lte": "maximum",
	"max": "maximum",
	"lt":  "exclusiveMaximum",
	"eq":  "const",
}

// constrain adds to schema those rules that a JSON Schema can state.
func constrain(schema object, t *catalog.Type, rules *catalog.Rules) {
	if rules == nil || rules.OmitEmpty {
		return
	}
	for _, rule := range rules.Own {
		switch {
		case rule.Choices() != nil:
			schema["enum"] = choices(rule, t)
		case rule.Tag == "whole":
			schema["type"] = "integer"
		default:
			addBound(schema, t, rule)
		}
	}
}

// addBound adds a rule that compares a number, or the length of a string or a list, with a constant.
func addBound(schema object, t *catalog.Type, rule catalog.Rule) {
	bound, isNumber := tree.ParseNumber(rule.Param)
	if !isNumber {
		return
	}
	length, _ := bound.(int64)
	switch t.Kind {
	case catalog.Int, catalog.Float:
		if keyword, ok := numberKeywords[rule.Name]; ok {
			schema[keyword] = bound
		}
	case catalog.String:
		addLength(schema, rule, length, "minLength", "maxLength")
	case catalog.List:
		addLength(schema, rule, length, "minItems", "maxItems")
	}
}

func addLength(schema object, rule catalog.Rule, length int64, minKeyword, maxKeyword string) {
	switch rule.Name {
	case "len":
		schema[minKeyword] = length
		schema[maxKeyword] = length
	case "gte", "min":
		schema[minKeyword] = length
	case "lte", "max":
		schema[maxKeyword] = length
	}
}

// choices returns the values that a rule allows, as numbers if t is an integer.
func choices(rule catalog.Rule, t *catalog.Type) (values []any) {
	for _, choice := range rule.Choices() {
		if i, err := strconv.ParseInt(choice, 10, 64); err == nil && t.Kind == catalog.Int {
			values = append(values, i)
		} else {
			values = append(values, choice)
		}
	}
	return values
}
