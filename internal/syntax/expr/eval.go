package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Scope is what a template can see. If a scope lacks a value, it reports the fault itself and returns an Invalid node.
type Scope interface {
	// Key returns the resolved value at a path.
	Key(path []string, written string) *tree.Node
	// Lacks reports whether there is no key at a path, or one that is left blank, which is no fault.
	Lacks(path []string) bool
	// Wanted tells what the key that holds the template takes.
	Wanted() Wanted
	// Root returns the tree, in which some references are still to be resolved.
	Root() *tree.Node
	// Env returns a variable's value, and whether it is set. A variable that is needed and unset is a fault.
	Env(name string, needed bool) (string, bool)
	// Job returns the job that the config is loaded for.
	Job() Job
	// Spend returns an error if so many more bytes of text would pass the limit.
	Spend(bytes int) error
	// Call returns the result of a function that calc does not have itself.
	Call(name string, args []Argument) (*tree.Node, error)
}

// Need is a key that evaluating a template will ask for.
type Need struct {
	Path []string
	// Whole is set for the argument of a registered function, which needs all that the key holds.
	Whole bool
	// Otherwise has the needs of the default, which count only if there is no such key.
	Otherwise []Need
}

// Needs returns the keys that evaluating t will ask for, so that those can be resolved first.
func (t Template) Needs(scope Scope) []Need {
	var needs []Need
	calls := 0 // how many registered calls enclose the part in hand
	var visit func(parts ...part)
	visit = func(parts ...part) {
		for _, p := range parts {
			switch p := p.(type) {
			case *keyRef:
				need := Need{Path: p.path, Whole: calls > 0}
				if p.fallback != nil {
					before := len(needs)
					visit(p.fallback.text...)
					need.Otherwise = slices.Clone(needs[before:])
					needs = needs[:before]
				}
				needs = append(needs, need)
			case *envRef:
				if value, _ := scope.Env(p.name, false); value == "" {
					visit(p.fallback...)
				}
			case *calcRef:
				visit(p.body)
			case *operand:
				visit(p.ref)
			case *operation:
				visit(p.operands...)
			case *registeredCall:
				calls++
				visit(p.args...)
				calls--
			}
		}
	}
	visit(t...)
	return needs
}

// Eval returns the value of a template that was parsed from n, and how it came about.
// The value is Invalid, with no error, if the scope lacked something.
// A table or an array that has no parent is a default, and the references inside it are not resolved yet.
func (t Template) Eval(scope Scope, n *tree.Node) (*tree.Node, *tree.Ref, error) {
	value, err := t.eval(&evaluation{scope: scope, wanted: wantsAsKey})
	if err != nil {
		return nil, nil, err
	}
	ref := value.RefOfAlias()
	ref.Written = n.Text()
	if ref.Masked == unspellable {
		ref.Masked = portableText(n)
	}
	return value, ref, nil
}

type evaluation struct {
	scope Scope
	// wanted says how to read the default of a key at this point of the template.
	wanted Wanted
	// usesEnv is set once the calculation in hand has read a variable.
	usesEnv bool
	// usesSecret is set if such a variable had a value, so that its default was not used.
	usesSecret bool
}

// unspellable stands for a mask that has no short spelling, so that the string must be shown as written.
const unspellable = "\x00"

// invalid is the value of anything that depends on a value which the scope lacks.
var invalid = &tree.Node{Kind: tree.Invalid}

func (t Template) eval(e *evaluation) (*tree.Node, error) {
	if t.IsWhole() {
		return t[0].eval(e)
	}
	defer e.want(WantsText)()
	values := make([]*tree.Node, len(t))
	complete := true
	size := 0
	for i, p := range t {
		value, err := p.eval(e)
		if err != nil {
			return nil, err
		}
		if value = textForNull(p, value); value.Kind == tree.Null || value.IsContainer() {
			return nil, notInText(p, value)
		}
		values[i] = value
		size += len(value.Text())
		if value.Kind == tree.Invalid {
			complete = false // Go on, so that each missing key is reported.
		}
	}
	if !complete {
		return invalid, nil
	}
	if err := e.scope.Spend(size); err != nil {
		return nil, err
	}
	return join(values, size), nil
}

func notInText(p part, value *tree.Node) error {
	subject := "${null}"
	if ref, ok := p.(*keyRef); ok {
		subject = fmt.Sprintf("%s, which is %s,", ref.written, value.Describe())
	}
	return &Error{Message: subject + " cannot be put inside text"}
}

// join returns the string that values make together. Size is a guess at its length.
func join(values []*tree.Node, size int) *tree.Node {
	var text strings.Builder
	text.Grow(size)
	ref := &tree.Ref{}
	anyMasked := false
	for _, value := range values {
		if value.Masked() != "" {
			anyMasked = true
			ref.Secret = ref.Secret || value.IsSecret()
			ref.Folder = cmp.Or(ref.Folder, value.Ref.Folder)
			startsText := text.Len() == 0
			if startsText && value.Ref.FromWorkDir {
				ref.FromWorkDir = true
			}
		}
		text.WriteString(tree.ScalarText(value.Value))
	}
	if anyMasked {
		ref.Masked = joinMasks(values)
	}
	return &tree.Node{Kind: tree.String, Value: text.String(), Ref: ref}
}

// joinMasks spells values as one string, with keys put in and variables left as references.
func joinMasks(values []*tree.Node) string {
	const longest = 4096 // Masks can double with each link of a chain, even if the values are empty.
	var mask string
	var plain string // the text since the last variable, which has yet to be escaped
	for _, value := range values {
		masked := value.Masked()
		switch {
		case masked == "":
			plain += tree.ScalarText(value.Value)
		case masked == unspellable || strings.HasSuffix(mask+plain, "$"): // A "$" would escape the reference after it.
			return unspellable
		default:
			mask += tree.Escape(plain) + masked
			plain = ""
		}
		if len(mask)+len(plain) > longest {
			return unspellable
		}
	}
	return mask + tree.Escape(plain)
}

func (l literal) eval(*evaluation) (*tree.Node, error) { return tree.NewScalar(string(l)), nil }

func (c constant) eval(*evaluation) (*tree.Node, error) { return tree.NewScalar(c.value), nil }

func (r required) eval(*evaluation) (*tree.Node, error) {
	message := "is required"
	if r.question != "" {
		message += ": " + wording.Printable(r.question)
	}
	return nil, &Error{Message: message, Code: diag.MissingParameter, Incomplete: true}
}
