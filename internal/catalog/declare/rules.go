package declare

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
)

// This file chooses the rules of a plugin's parameter that mean the same without the plugin's Go types.

// declarableRules returns the tags of a field's rules. They name other fields by key, and not as Go does.
func declarableRules(field *catalog.Field, owner *catalog.Type) []string {
	tags := ownTags(field.Type, field.Rules)
	if field.Rules != nil {
		for _, rule := range field.Rules.Siblings {
			if sibling := owner.Fields[rule.Sibling]; sibling.Type.Target().Kind.IsPrimitive() {
				tags = append(tags, rule.Name+"="+sibling.Key)
			}
		}
	}
	return append(tags, diveTags(field.Type, field.Rules)...)
}

// ownTags returns the rules for a value as a whole. Rules may be nil.
func ownTags(t *catalog.Type, rules *catalog.Rules) (tags []string) {
	t = t.Target()
	rules = cmp.Or(rules, &catalog.Rules{})
	hasFixedLength := t.Kind == catalog.List && t.Go.Kind() == reflect.Array
	if hasFixedLength {
		tags = append(tags, fmt.Sprint("len=", t.Go.Len()))
	}
	switch {
	case t.Kind == catalog.Text && t.Go.Kind() != reflect.Struct:
		return nil // The rules judge what the plugin's code makes of the text.
	case rules.OmitEmpty && (hasFixedLength || t.Kind == catalog.Text):
		return tags // Only the Go type knows when it is empty.
	case rules.OmitEmpty:
		tags = append(tags, "omitempty")
	}
	for _, rule := range rules.Own {
		if rule.Name == "unique" {
			tags = append(tags, uniqueTag(rule, t.Elem.Target())...)
		} else {
			tags = append(tags, rule.Tag)
		}
	}
	return tags
}

// diveTags returns the rules for the keys and the items of a value, if it has any.
func diveTags(t *catalog.Type, rules *catalog.Rules) []string {
	t = t.Target()
	if t.Elem == nil || holdsOnlyItself(t) {
		return nil
	}
	rules = cmp.Or(rules, &catalog.Rules{})
	var tags []string
	if keys := ownTags(scalarType("string"), rules.Keys); len(keys) > 0 {
		tags = slices.Concat([]string{"keys"}, keys, []string{"endkeys"})
	}
	tags = slices.Concat(tags, ownTags(t.Elem, rules.Items), diveTags(t.Elem, rules.Items))
	if len(tags) == 0 {
		return nil
	}
	return slices.Insert(tags, 0, "dive")
}

// uniqueTag returns the rule that items differ, or nothing if a declaration could take different items for equal.
func uniqueTag(rule catalog.Rule, item *catalog.Type) []string {
	tag := rule.Tag
	compared := item
	if rule.Param != "" {
		i := slices.IndexFunc(item.Fields, func(f *catalog.Field) bool { return f.GoName == rule.Param })
		if i < 0 {
			return nil
		}
		tag = rule.Name + "=" + item.Fields[i].Key
		compared = item.Fields[i].Type
	}
	if hasPointers(compared, nil) {
		return nil
	}
	return []string{tag}
}

// hasPointers reports whether values of t may differ by an address or by a nil, which a declared value does not have.
func hasPointers(t *catalog.Type, within []*catalog.Type) bool {
	if slices.Contains(within, t) {
		return false
	}
	within = append(within, t)
	switch {
	case t.Kind == catalog.Pointer, t.Kind == catalog.Text && t.Go.Kind() == reflect.Struct:
		return true
	case t.Elem != nil:
		return hasPointers(t.Elem, within)
	}
	return slices.ContainsFunc(t.Fields, func(f *catalog.Field) bool { return hasPointers(f.Type, within) })
}
