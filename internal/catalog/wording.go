package catalog

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

var comparisons = map[string]string{
	"gt": "greater than", "gte": "at least", "min": "at least",
	"lt": "less than", "lte": "at most", "max": "at most",
	"eq": "exactly", "len": "exactly", "ne": "other than",
}

// requirement is what a rule wants, in words. A message has "must", the verb and then
// what; a list of constraints has only what. The verb is empty where what has its own.
type requirement struct{ verb, what string }

var requirements = map[string]requirement{
	"finite":     {"be", "finite"},
	"whole":      {"be", "a whole number"},
	"unique":     {"have", "no repeats"},
	"required":   {"", "not be empty or zero"},
	"startswith": {"", "start with"},
	"endswith":   {"", "end with"},
	"contains":   {"", "contain"},
	"excludes":   {"", "not contain"},
	"lowercase":  {"be", "in lower case"},
	"uppercase":  {"be", "in upper case"},
}

// Demand says what the rule wants of a value of type t, in words that follow "must".
func (r Rule) Demand(t *Type) string {
	wanted := r.requirement(t)
	return strings.TrimSpace(wanted.verb + " " + wanted.what)
}

func (r Rule) requirement(t *Type) requirement {
	if tags := strings.Split(r.Tag, "|"); len(tags) > 1 {
		return anyOf(tags, t)
	}
	isText := t.IsTextual() && t.Kind != Duration
	if choices := r.Choices(); choices != nil {
		if isText {
			for i, choice := range choices {
				choices[i] = wording.Quote(choice)
			}
		}
		return requirement{"be", wording.List(choices, "or")}
	}
	comparison, compares := comparisons[r.Name]
	wanted, known := requirements[r.Name]
	switch {
	case compares && (t.Kind == List || t.Kind == Map):
		return requirement{"have", comparison + " " + wording.Count(r.Param, "item")}
	case compares && isText && r.Name != "eq" && r.Name != "ne":
		return requirement{"have", comparison + " " + wording.Count(r.Param, "character")}
	case r.Name == "multiple_of":
		return requirement{"be", "a multiple of " + r.Param}
	case r.Name == "pattern":
		pattern, _ := url.QueryUnescape(r.Param)
		return requirement{"", "match the pattern " + wording.Printable(pattern)}
	case compares:
		return requirement{"be", comparison + " " + r.Param}
	case known && r.Param != "":
		return requirement{wanted.verb, wanted.what + " " + wording.Quote(r.Param)}
	case known:
		return wanted
	}
	format := strings.ReplaceAll(r.Name, "_", " ")
	return requirement{"be", strings.TrimSpace(fmt.Sprintf("a valid %s %s", format, r.Param))}
}

// anyOf words the alternatives of a rule such as "eq=0|gte=10".
func anyOf(tags []string, t *Type) requirement {
	first := newRule(tags[0]).requirement(t)
	alternatives := []string{first.what}
	for _, tag := range tags[1:] {
		alternatives = append(alternatives, newRule(tag).Demand(t))
	}
	return requirement{first.verb, wording.List(alternatives, "or")}
}

// Comparison returns the words of a rule among [Rules.Siblings], such as "at most".
func (r Rule) Comparison() string { return comparisons[strings.TrimSuffix(r.Name, "field")] }

// Summary says in words all that a field's rules want, or "" if it has none.
func (f *Field) Summary(owner *Type) string {
	var parts []string
	prefix := ""
	t := f.Type
	for rules := f.Rules; rules != nil; rules = rules.Items {
		t = t.Target()
		for _, rule := range rules.Own {
			if rule.Name != "finite" {
				parts = append(parts, prefix+rule.requirement(t).what)
			}
		}
		for _, rule := range rules.Siblings {
			parts = append(parts, rule.Comparison()+" "+owner.Fields[rule.Sibling].Key)
		}
		t = t.Elem
		prefix = "each "
	}
	return strings.Join(parts, ", ")
}
