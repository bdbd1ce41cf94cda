package compose

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file reads the value of an override. A shell takes the quotes off text, so what is no TOML has to pass for text.
// But "no" is true in Python and "1k" is no number, so such bare text may not replace just any value.

// readValue returns the value of an override, or nil if it is past a limit, or is exact and no TOML.
func (o *overrider) readValue(origin tree.Origin, t target, exact bool) *tree.Node {
	value, problem := tomlread.Value(origin.Source, int(origin.Value.Start))
	if problem != nil && (exact || problem.Code == diag.Limit) {
		o.Problems.Add(problem)
		return nil
	}
	if !exact {
		t.wasText = !t.hasType() && o.replacedKind(t) == tree.String
		value = typedIn(origin.Source.Slice(origin.Value), value, t, origin, 0)
	}
	if o.replacedKind(t) == tree.Bool && !t.hasType() {
		value = keepingBool(value)
	}
	value.Origin = origin
	value = o.withBases(value)
	if o.tooLarge {
		return nil
	}
	return value.Clone()
}

var plainVariable = regexp.MustCompile(`^\$\{\s*env:\s*([\pL\d_]+)\s*\}$`)

// keepingBool returns a value that replaces a boolean. A variable is then read as one, since "false" is true in Python.
func keepingBool(value *tree.Node) *tree.Node {
	if !plainVariable.MatchString(value.Text()) || value.IsPlain() {
		return value
	}
	typed := *value
	typed.Value = plainVariable.ReplaceAllString(value.Text(), "$${env:${1}:bool}")
	return &typed
}

// typedIn returns what a user means by some text. AsTOML is its value in TOML, or nil if it has none.
func typedIn(text string, asTOML *tree.Node, t target, origin tree.Origin, depth int) *tree.Node {
	items, isArray := splitArray(text)
	item := target{node: &tree.Node{}, wanted: t.wanted.Child("0")}
	switch python := tree.PythonValue(text); {
	case strings.EqualFold(text, "null"):
		return tree.NewScalar(null)
	case t.wantsText() && (asTOML == nil || asTOML.Kind != tree.String), t.wasText && asTOML == nil:
		// It is text, whatever else it looks like.
	case isArray && depth < tree.MaxDepth && (asTOML == nil || item.wantsText()):
		array := &tree.Node{Kind: tree.Array}
		for _, itemText := range items {
			asTOML, _ := tomlread.Value(&tree.Source{Text: itemText}, 0)
			value := typedIn(itemText, asTOML, item, origin, depth+1)
			if value.Text() == itemText && strings.IndexAny(itemText, "[{(") == 0 {
				return tree.NewScalar(text) // The item is a table or a tuple of another language, so the whole is refused.
			}
			array.Add(value)
		}
		array.SetOrigin(origin)
		return array
	case asTOML != nil:
		return asTOML
	case python != nil && python.Kind == tree.Null:
		return tree.NewScalar(null)
	case python != nil:
		return python
	}
	if isQuoted(text) { // It is no TOML string, as "C:\data" is not.
		text = text[1 : len(text)-1]
	}
	return tree.NewScalar(text)
}

var (
	quoted     = regexp.MustCompile(`^("[^"]*"|'[^']*')$`)
	arrayToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|[][{},]`)
	// word is what may replace a number, such as auto, bf16 or 16-mixed. It cannot be a number with a slip or a unit.
	word    = regexp.MustCompile(`^(\d+-)?\pL[\pL\d_.-]*$`)
	notWord = regexp.MustCompile(`^(?i)(inf|infinity|nan|e-?\d+)$`)
)

func isQuoted(text string) bool { return quoted.MatchString(text) }

// splitArray returns the items of text such as [a, [b, c]]. It fails if the brackets do not match, or an item is empty.
func splitArray(text string) (items []string, ok bool) {
	depth, start := 0, len("[")
	if !strings.HasPrefix(text, "[") {
		return nil, false
	}
	for _, at := range arrayToken.FindAllStringIndex(text, -1) {
		token := text[at[0]]
		switch token {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth > 1 || depth == 1 && token != ',' {
			continue
		}
		item := strings.TrimSpace(text[start:at[0]])
		if start = at[1]; item != "" {
			items = append(items, item)
		}
		if depth == 0 || item == "" {
			return items, token == ']' && at[1] == len(text)
		}
	}
	return nil, false
}

// replacedKind returns the kind of the value that an override replaces. It is Invalid
// if the key is new or null, or if only resolving would tell. A reference has the kind of its target.
func (o *overrider) replacedKind(t target) tree.Kind {
	if t.branch != nil && !t.node.IsDefault {
		return tree.Invalid
	}
	if n := expr.Foresee(t.node, o.Root, (*tree.Node).Child); n != nil && n.Kind != tree.Null {
		return n.Kind
	}
	return tree.Invalid
}

// kindWords has what a message calls each kind of value that is no text, and how to write one.
var kindWords = map[tree.Kind]struct{ name, spelling string }{
	tree.Bool:  {"a boolean", "a boolean is true or false"},
	tree.Int:   {"a number", "give one number, such as 1000 or 3e-4"},
	tree.Float: {"a number", "give one number, such as 1000 or 3e-4"},
	tree.Time:  {"a date or a time", "a date is written 2024-05-27, and a time 07:32:00"},
	tree.Array: {"an array", "write an array as [a, b]"},
	tree.Table: {"a table", `write a table as { key = "text" }, or choose a file with --use KEY=FILE.toml`},
}

// allowsText refuses text where something else must have been meant, and warns of quoted text that changes a type.
// Where the parameter has a type, checking judges the value instead.
func (o *overrider) allowsText(a Assignment, t target, value *tree.Node) bool {
	if value.Kind != tree.String || isReference(value) || t.wantsText() {
		return true
	}
	origin, text, key := value.Origin, value.Text(), tree.FormatPath(a.Path)
	isBare := origin.Source.Slice(origin.Value) == text
	kind := o.replacedKind(t)
	was, wasNoText := kindWords[kind]
	problem := diag.In(origin.Source, origin.Value, diag.BadOverride, "is %s, and cannot become the text %s", was.name, value.Describe())
	problem.Path, problem.Hint = key, was.spelling
	forText := fmt.Sprintf(`; for text, keep its quotes from the shell, as in '%s="..."'`, key)
	part := path.Join(path.Dir(o.Top.ID()), path.Join(a.Path...), text+tomlSuffix)
	switch {
	case (kind == tree.Table || isBare && expr.IsRequired(t.node)) && o.files.Exists(part):
		problem.Message = fmt.Sprintf("cannot become the text %s, which names a file", value.Describe())
		problem.Hint = fmt.Sprintf("to choose that file, write --use %s=%s", key, text)
	case t.hasType():
		return true
	case kind == tree.Table:
	case isBare && kind == tree.Invalid && (strings.Contains(text, ",") || strings.IndexAny(text, "[{") == 0):
		problem.Message = fmt.Sprintf("cannot be %s, which is not one value", value.Describe())
		problem.Hint = "write an array as [a, b] and a table as { key = 1 }, or try several values in a sweep" + forText
	case !wasNoText, isBare && was.name == "a number" && word.MatchString(text) && !notWord.MatchString(text):
		return true
	case isBare:
		problem.Hint += forText
	default:
		problem.Code, problem.Warning = diag.TypeChanged, true
		problem.Message = fmt.Sprintf("was %s, and becomes the text %s", was.name, value.Describe())
	}
	if wasNoText {
		problem.WithRelated(t.node, "the value that is replaced")
	}
	return o.Problems.Add(problem).About(key).Warning
}
