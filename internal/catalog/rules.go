package catalog

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-playground/validator/v10"
)

// Rules is a validate tag, taken apart. Each rule is run alone on one leaf, because
// validator.Struct would descend into built children and fault a parent for its child.
type Rules struct {
	Own         []Rule
	Siblings    []Rule // ltefield and its kin
	OmitEmpty   bool
	Keys, Items *Rules // what follows dive
}

// Rule is one of validator's tags, such as gte=0.
type Rule struct {
	Tag         string // the whole of it
	Name, Param string
	Sibling     int // the position of the field that a rule among Siblings names
}

func newRule(tag string) Rule {
	name, param, _ := strings.Cut(tag, "=")
	return Rule{Tag: tag, Name: name, Param: param}
}

var validate = sync.OnceValue(func() *validator.Validate {
	v := validator.New()
	for name, rule := range ownRules {
		if err := v.RegisterValidation(name, rule); err != nil {
			panic(err) // Only a reserved name is refused.
		}
	}
	return v
})

// Holds reports whether value passes the rule. A value that the rule cannot judge, so that it panics, does not.
func (r Rule) Holds(value any) (holds bool) {
	defer func() {
		if recover() != nil {
			holds = false
		}
	}()
	return validate().Var(value, r.Tag) == nil
}

// HoldsAgainst reports whether value passes a rule that compares it with a sibling.
func (r Rule) HoldsAgainst(value, sibling any) bool {
	return validate().VarWithValue(value, sibling, r.Name) == nil
}

// ParseRules sets f.Rules from f.Validate. Owner is the struct that has f, with all its fields.
func (f *Field) ParseRules(owner *Type) (err error) {
	if f.Validate == "" {
		return nil
	}
	tags := strings.Split(f.Validate, ",")
	// To validator "required" means non-zero. Here it means present, so that zero stays legal.
	if i := slices.Index(tags, "required"); i >= 0 && !slices.Contains(tags[:i], "dive") {
		f.Optional = false
		tags = slices.Delete(tags, i, i+1)
	}
	f.Rules, err = parseRules(tags, f.Type.Target(), owner)
	if err != nil {
		return fmt.Errorf("validate %q: %w", f.Validate, err)
	}
	return nil
}

var (
	siblingRule = regexp.MustCompile(`^(eq|ne|gt|gte|lt|lte)field$`)
	structRule  = regexp.MustCompile(`(^|\|)(required_|excluded_|skip_unless|\w*field\w*=)`)
)

func parseRules(tags []string, t, owner *Type) (*Rules, error) {
	rules := &Rules{}
	for i, tag := range tags {
		rule := newRule(tag)
		switch {
		case tag == "dive":
			return rules, rules.parseDive(tags[i+1:], t)
		case tag == "omitempty", tag == "omitzero":
			rules.OmitEmpty = true
		case tag == "omitnil":
		case siblingRule.MatchString(rule.Name) && owner != nil:
			rule.Sibling = slices.IndexFunc(owner.Fields, func(f *Field) bool { return f.GoName == rule.Param || f.Key == rule.Param })
			sameKind := rule.Sibling >= 0 && owner.Fields[rule.Sibling].Type.Target().Go.Kind() == t.Go.Kind()
			if !sameKind || !t.Kind.IsPrimitive() {
				return nil, fmt.Errorf("%s must name another field of the same scalar type", tag)
			}
			rules.Siblings = append(rules.Siblings, rule)
		case structRule.MatchString(tag):
			return nil, fmt.Errorf("%s needs the whole struct; check it in a Validate method", rule.Name)
		default:
			if err := tryRule(rule, t); err != nil {
				return nil, err
			}
			rules.Own = append(rules.Own, rule)
		}
	}
	return rules, nil
}

func (r *Rules) parseDive(tags []string, t *Type) (err error) {
	if t.Kind != List && t.Kind != Map {
		return errors.New("dive needs an array or a table")
	}
	if end := slices.Index(tags, "endkeys"); end > 0 && tags[0] == "keys" && t.Kind == Map {
		r.Keys, err = parseRules(tags[1:end], &Type{Kind: String, Go: t.Go.Key()}, nil)
		if err != nil {
			return err
		}
		tags = tags[end+1:]
	}
	if kind := t.Elem.Target().Kind; kind == Component || kind == Struct {
		tags = slices.DeleteFunc(tags, func(tag string) bool { return tag == "required" })
	}
	r.Items, err = parseRules(tags, t.Elem.Target(), nil)
	return err
}

// tryRule runs a rule once, since validator reports a bad one by panicking when it is first used.
func tryRule(rule Rule, t *Type) (err error) {
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("%q is no rule for %s", rule.Tag, t.Wanted())
		}
	}()
	sample := reflect.Zero(t.Go).Interface()
	switch {
	case t.Kind == Component: // The rule is for a number that stands for a component.
		sample = 0.0
	case t.Kind == Path, t.Kind == Text && t.Go.Kind() == reflect.Struct:
		sample = ""
	case t.Kind == Struct, t.Kind == Any, rule.Tag == "":
		return fmt.Errorf("%q is no rule for %s", rule.Tag, t.Wanted())
	}
	// Of alternatives, validator runs only those up to the first that holds.
	for alternative := range strings.SplitSeq(rule.Tag, "|") {
		_ = validate().Var(sample, alternative) // Only a panic matters.
	}
	return nil
}

var choice = regexp.MustCompile(`'[^']*'|\S+`)

// Choices returns the values that a oneof rule allows.
func (r Rule) Choices() []string {
	if r.Name != "oneof" || strings.Contains(r.Param, "|") {
		return nil
	}
	choices := choice.FindAllString(r.Param, -1)
	for i := range choices {
		choices[i] = strings.Trim(choices[i], "'")
	}
	return choices
}
