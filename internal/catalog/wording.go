package catalog

import (
	"fmt"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

var comparisons = map[string]string{
	"gt": "greater than", "gte": "at least", "min": "at least",
	"lt": "less than", "lte": "at most", "max": "at most",
	"eq": "exactly", "len": "exactly", "ne": "other than",
}

var demands = map[string]string{
	"finite": "be finite", "whole": "be a whole number", "unique": "have no repeats", "required": "not be empty or zero",
	"startswith": "start with", "endswith": "end with", "contains": "contain", "excludes": "not contain",
	"lowercase": "be in lower case", "uppercase": "be in upper case",
}

// Demand says what the rule wants of a value of type t, in words that follow "must".
func (r Rule) Demand(t *Type) string {
	if alternatives := strings.Split(r.Tag, "|"); len(alternatives) > 1 {
		for i, tag := range alternatives {
			name, param, _ := strings.Cut(tag, "=")
			alternatives[i] = Rule{Tag: tag, Name: name, Param: param}.Demand(t)
		}
		return wording.List(alternatives, "or")
	}
	isText := t.IsTextual() && t.Kind != Duration
	if choices := r.Choices(); choices != nil {
		for i := 0; isText && i < len(choices); i++ {
			choices[i] = wording.Quote(choices[i])
		}
		return "be " + wording.List(choices, "or")
	}
	comparison, compares := comparisons[r.Name]
	demand, known := demands[r.Name]
	switch {
	case compares && (t.Kind == List || t.Kind == Map):
		return fmt.Sprintf("have %s %s", comparison, count(r.Param, "item"))
	case compares && isText && r.Name != "eq" && r.Name != "ne":
		return fmt.Sprintf("have %s %s", comparison, count(r.Param, "character"))
	case compares:
		return fmt.Sprintf("be %s %s", comparison, r.Param)
	case known && r.Param != "":
		return demand + " " + wording.Quote(r.Param)
	case known:
		return demand
	}
	return strings.TrimSpace(fmt.Sprintf("be a valid %s %s", strings.ReplaceAll(r.Name, "_", " "), r.Param))
}

// Comparison returns the words of a rule among [Rules.Siblings], such as "at most".
func (r Rule) Comparison() string { return comparisons[strings.TrimSuffix(r.Name, "field")] }

func count(number, noun string) string {
	if number != "1" {
		noun += "s"
	}
	return number + " " + noun
}

// Summary says in words all that a field's rules want, or "" if it has none.
func (f *Field) Summary(owner *Type) string {
	var parts []string
	prefix := ""
	for rules, t := f.Rules, f.Type.Target(); rules != nil; rules, t, prefix = rules.Items, t.Elem, "each " {
		t = t.Target()
		for _, rule := range rules.Own {
			if rule.Name != "finite" {
				parts = append(parts, prefix+strings.TrimPrefix(strings.TrimPrefix(rule.Demand(t), "be "), "have "))
			}
		}
		for _, rule := range rules.Siblings {
			parts = append(parts, rule.Comparison()+" "+owner.Fields[rule.Sibling].Key)
		}
	}
	return strings.Join(parts, ", ")
}
